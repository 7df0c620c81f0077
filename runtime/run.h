// The state of a run under heddle, and how a hook enters and leaves the runtime.
//
// Invariant: one thread holds the turn, and only it runs instrumented code or touches the runtime's
// state. The few fields that others touch are atomic.
#pragma once

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "runtime/system.h"
#include "runtime/wire.h"

#define NEVER UINT64_MAX

struct Thread;

// What a thread is about to do.
typedef struct {
    uint8_t kind, flags;
    bool compares;   // An atomic update that happens only if the memory holds `expected`.
    bool ends_early; // Its time is up, whatever the clock says.
    bool has_blocked;
    bool is_patient; // Its deadline is no timeout of the program's, and never comes early.
    // Whether a try would now find that it has to wait. NULL if that can't be told.
    bool (*must_wait)(const struct Thread *thread);
    uintptr_t object, pc;
    size_t size;
    uint64_t expected;
    uint64_t deadline; // On the virtual clock, while the thread is blocked.
    const struct pollfd *descriptors;
    size_t descriptor_count;
} Operation;

typedef enum {
    THREAD_RUNNABLE,
    THREAD_BLOCKED,
    THREAD_OUTSIDE, // It lost the turn in code that has no hooks, and may still be there.
    THREAD_ENDED,
} ThreadState;

// The handshake by which the watchdog takes the turn from its holder.
typedef enum {
    THEFT_NONE,
    THEFT_ASKED,
    THEFT_DONE,
    THEFT_NOTICED, // The thread has come back, and waits for the turn.
} Theft;

typedef struct {
    uintptr_t lock, pc;
    bool shared;
    bool is_robust; // Its holder may end with it.
} Held;

typedef struct {
    void *(*routine)(void *);
    void *argument;
    bool returns_int; // It is really a C11 thread function.
} ThreadStart;

enum {
    SPIN_MEMORY = 8,
    MOST_HELD = 4096,
};

// What runtime/explore keeps of a thread.
typedef struct {
    uint64_t last_turn, gives_way_since; // In turns of the run, from 1.
    uint64_t rank;
    uint64_t cause; // See Entry. It is for the thread's next operation; once it has ended, its end.
    uint64_t stack_hash;
    uint64_t pauses[4]; // Hashes of its stack at the last few.
    uint32_t yields, streak, timeouts;
    uint32_t faults[CHOICE_KINDS];
    bool is_ready; // It could have this turn, though that may be unfair.
} Explored;

// What the hook of a plain access needs to know of its thread, without entering the runtime.
typedef struct {
    _Atomic uint64_t open_until; // A tick. It is 0 wherever the thread may not touch the shadow.
    uint8_t owner_mark;
} Gate;

// Of a thread that runtime/sched/steer.h keeps waiting.
typedef struct {
    struct Post *post; // NULL if it is not held.
    uint64_t arrival, tick, serial;
    uint64_t since, patience; // On the real clock.
    unsigned choices, early_wakes;
} Hold;

typedef struct Thread {
    volatile bool busy; // Inside the runtime, where hooks do nothing.
    uint8_t owner_mark; // Stands for it in the shadow. Never 0, but threads far apart share one.
    _Atomic int theft;
    _Atomic uint64_t pending_signals; // Bit n-1 for signal n.
    _Atomic int doorbell;             // The futex on which it waits for the turn.

    Gate *gate;

    uint32_t number, children, process;
    uint8_t parent_mark;
    uint64_t birth_tick;
    uint64_t name;
    pthread_t handle;
    pid_t kernel_id;
    ThreadStart start;
    ThreadState state;
    Operation operation;
    uint64_t sync_count;
    uint64_t blocked_since; // On the virtual clock.
    // While it runs, `run.tick` minus its accesses since it last synchronised.
    uint64_t ordinal_base;
    uint64_t parked_ordinal;
    uint64_t uses; // Of EVENT_USE since it last synchronised, with the one that it stands before.
    uintptr_t stack_top;
    Explored explored;

    uint64_t chances[CHOICE_KINDS]; // To make each kind of choice, so far.
    uint64_t priority;
    uint64_t postponed_until; // In choices of the scheduler.
    Hold hold;
    unsigned ignored[2];   // For reads and writes: how many annotations say to ignore them.
    WireOrder order;       // As the trace last gave it.
    uintptr_t deleting_pc; // Of the `delete` that it is in, or 0.
    struct {
        uintptr_t seen[SPIN_MEMORY];
        uint64_t stacks[SPIN_MEMORY]; // In an explored run: a hash from when each was last seen.
        unsigned next, repeats, streak;
    } spin;

    uintptr_t waiting_on; // A condition variable or barrier.
    uint64_t waiting_since, woken_by;
    bool cancel_requested, cancels_anywhere, is_unwinding, closes_stream;
    unsigned handler_depth, handlers_run;
    bool restarts_calls; // The last handler to run has SA_RESTART.
    uint64_t killed_by;
    const void *network_call; // That it waits to make.
    const struct Thread *joiner;
    bool is_idle; // At a deadlock: it only waits for new work.

    struct Thread *older; // All threads, from the newest.
    uint32_t held_count;
    Held held[MOST_HELD];
    siginfo_t signal_details[NSIG];
} Thread;

typedef struct {
    uint64_t tick;           // Plain accesses so far.
    uint64_t attention_tick; // From this tick on, the scheduler wants to see each access.
    uint64_t serial;         // Synchronisation operations so far.
    WireHeader *header;      // NULL outside heddle.
    bool active;             // This process is the one that is scheduled.
    bool is_forked;          // It is a child that will be, once it starts a thread.
    bool is_explored;        // It writes a journal, and no trace.
    Thread *_Atomic holder;
    Thread *newest;
    Thread **live; // Those that have not ended, oldest first.
    _Atomic uint32_t live_count;
    bool touched_outside; // It has started a process or made a connection.
    _Atomic bool foreign_signal;
} Run;

extern Run run;
extern _Thread_local Thread *current_thread __attribute__((tls_model("initial-exec")));

extern _Thread_local Gate thread_gate __attribute__((tls_model("local-exec")));

// `pc` is in the first module that `heddle cc` compiled, or 0.
void run_start(uintptr_t pc);
// In a child of `fork`, which is about to start a thread: gives it a trace and a scheduler.
void run_start_again(void);
// Adds a runnable thread that stands before its EVENT_START.
Thread *run_add_thread(Thread *parent);
void run_remove_thread(const Thread *thread);
// The thread with that handle, unless it has been joined.
Thread *run_find_thread(pthread_t handle);

void run_notice_theft(Thread *self);
void run_raise_pending_signals(Thread *self);

static inline void run_reenter(Thread *self) {
    atomic_store_explicit(&thread_gate.open_until, 0, memory_order_relaxed);
    self->busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    if (__builtin_expect(atomic_load_explicit(&self->theft, memory_order_relaxed), 0)) {
        run_notice_theft(self);
    }
}

// Returns the calling thread, which then holds the turn; or NULL if the hook should stand aside.
static inline Thread *run_enter(void) {
    Thread *self = current_thread;
    if (!self || self->busy) {
        return NULL;
    }
    run_reenter(self);
    return self;
}

static inline void run_leave(Thread *self) {
    atomic_store_explicit(&thread_gate.open_until,
                          self->ignored[0] | self->ignored[1] ? 0 : run.attention_tick,
                          memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    self->busy = false;
    atomic_signal_fence(memory_order_seq_cst);
    if (__builtin_expect(atomic_load_explicit(&self->pending_signals, memory_order_relaxed), 0)) {
        run_raise_pending_signals(self);
    }
}

static inline void run_note_gap(unsigned gap) {
    if (!(run.header->gaps & gap)) {
        __sync_fetch_and_or(&run.header->gaps, gap);
    }
}

// Any thread may call this, outside heddle too.
static inline void run_note_fact(unsigned fact) {
    if (run.header && !(run.header->facts & fact)) {
        __sync_fetch_and_or(&run.header->facts, fact);
    }
}

// Whether a hook would be scheduled here.
static inline bool run_is_scheduled(void) {
    return current_thread && !current_thread->busy;
}

// What `size` bytes hold, if they fit a record's value.
static inline uint64_t memory_value(uintptr_t address, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size && i < sizeof value; i++) {
        value |= (uint64_t)((const volatile uint8_t *)address)[i] << 8 * i;
    }
    return value;
}

// C lets a handler share a `volatile sig_atomic_t`, which can't be told from an int.
static inline bool thread_may_race(const Thread *thread) {
    return wire_touches_memory(thread->operation.kind) &&
           !(thread->handler_depth && thread->operation.size == sizeof(sig_atomic_t));
}

// Runs its body with `thread` set to each live thread in turn.
// NOLINTBEGIN(bugprone-macro-parentheses): `thread` is a name being declared.
#define each_live(thread) for (Thread **slot = run.live, *thread; (thread = *slot); slot++)
// NOLINTEND(bugprone-macro-parentheses)
