#include "runtime/record/fault.h"

#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

#include "runtime/explore/berths.h"
#include "runtime/explore/journal.h"
#include "runtime/explore/snapshot.h"
#include "runtime/record/log.h"
#include "runtime/record/sites.h"
#include "runtime/sched/misuse.h"
#include "runtime/sched/scheduler.h"

enum {
    MOST_FRAMES = 64,
    MOST_SIDES = 64,
    MOST_LOCKS_SHOWN = 16,
};

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static _Thread_local void *crash_stack;
static bool reported, traps;

void fault_trap_to_debugger(void) {
    traps = true;
}

static _Noreturn void end_explored_run(WireFault fault, uint64_t signature) {
    journal_note_fault(fault, signature);
    server_end_run(ENDING_FAULT);
}

static uint64_t hash_place(const Operation *operation) {
    return wire_child_name(site_key(site_find(operation->pc)), operation->kind);
}

// However many threads stand at each.
static uint64_t hash_places(Thread *const *sides, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (sides[first]->operation.pc != sides[i]->operation.pc) {
            first++;
        }
        hash += first == i ? hash_place(&sides[i]->operation) : 0;
    }
    return hash;
}

typedef struct {
    uint64_t hash;
    unsigned frames;
} StackHash;

static _Unwind_Reason_Code hash_frame(struct _Unwind_Context *context, void *state) {
    StackHash *stack = state;
    stack->hash = wire_child_name(stack->hash, site_key(site_find(_Unwind_GetIP(context))));
    return ++stack->frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static _Unwind_Reason_Code log_frame(struct _Unwind_Context *context, void *frames) {
    int is_exact = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &is_exact);
    // A site is a return address, but a frame that a signal interrupted points at its instruction.
    uint32_t site = site_number(site_find(pc + (is_exact != 0)));
    if (site) {
        log_note(NOTE_FRAME, site, 0, 0, 0);
    }
    return ++*(unsigned *)frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void describe_operation(uint32_t thread, const Operation *operation) {
    log_record(&(WireRecord){NOTE_SIDE, operation->flags, site_number(site_find(operation->pc)),
                             run.tick, operation->object, operation->size,
                             (uint64_t)thread << 8 | operation->kind});
}

static void describe_position(const Thread *thread) {
    describe_operation(thread->number, &thread->operation);
    uint32_t count = thread->held_count;
    for (uint32_t i = count > MOST_LOCKS_SHOWN ? count - MOST_LOCKS_SHOWN : 0; i < count; i++) {
        const Held *held = &thread->held[i];
        log_note(NOTE_HELD, site_number(site_find(held->pc)), held->lock, 0, held->shared);
    }
}

void fault_describe_self(Thread *self) {
    describe_position(self);
    unsigned frames = 0;
    _Unwind_Backtrace(log_frame, &frames);
}

// The rest of a test suite may still hold the fault that the run is about.
static void announce(WireFault fault) {
    if (fault == FAULT_RACE || (misuse_is_expected(fault) && run.newest->number)) {
        log_announce_halt();
    }
}

void fault_end_run(int status) {
    if (run.is_explored) {
        server_end_run(status ? ENDING_UNANSWERED : ENDING_IDLE);
    }
    fflush_unlocked(stdout);
    if (traps && status) {
        system_call(SYS_tgkill, getpid(), gettid(), SIGTRAP);
    }
    _exit(status);
}

void fault_halt_after(WireFault fault, Thread *self, uint32_t thread, const Operation *cause) {
    if (run.is_explored) {
        end_explored_run(fault, hash_place(&self->operation) + hash_place(cause));
    }
    log_use_reserve(true);
    log_text(NOTE_FAULT, fault, 0, "");
    fault_describe_self(self);
    describe_operation(thread, cause);
    announce(fault);
    fault_end_run(WIRE_HALT_STATUS);
}

static void describe_sides(Thread *const *sides, size_t count) {
    for (size_t i = 0; i < count && i < MOST_SIDES; i++) {
        if (sides[i]->state == THREAD_ENDED) {
            describe_position(sides[i]);
        } else if (sides[i] == current_thread) {
            fault_describe_self(sides[i]);
        } else {
            scheduler_ask_description(sides[i]);
        }
    }
}

void fault_halt(WireFault fault, Thread *const *sides, size_t count) {
    if (run.is_explored) {
        end_explored_run(fault, hash_places(sides, count));
    }
    log_use_reserve(true);
    log_text(NOTE_FAULT, fault, 0, "");
    describe_sides(sides, count);
    announce(fault);
    fault_end_run(WIRE_HALT_STATUS);
}

void fault_describe_sighting(uint64_t post, Thread *held, Thread *self) {
    log_use_reserve(true);
    log_note(NOTE_SIGHTING, 0, post, 0, held->hold.arrival);
    describe_sides((Thread *const[]){held, self}, 2);
    log_use_reserve(false);
}

void fault_report_own(Thread *self, WireFault fault, int signal_number, const char *text) {
    if (run.is_explored) {
        StackHash stack = {0};
        _Unwind_Backtrace(hash_frame, &stack);
        end_explored_run(fault, stack.hash);
    }
    if (!reported) {
        reported = true;
        log_use_reserve(true);
        log_text(NOTE_FAULT, fault, (uint64_t)signal_number, text);
        self->operation = (Operation){.kind = EVENT_END};
        fault_describe_self(self);
        announce(fault);
    }
}

static void on_crash(int number, siginfo_t *details, void *context) {
    (void)context;
    Thread *self = current_thread;
    snapshot_spoil();
    bool is_own = details->si_code > 0 || details->si_pid == getpid();
    // A hook that reads a wild pointer on the program's behalf crashes inside the runtime.
    if (self && is_own && (self->busy ? run.holder == self : run_enter() != NULL)) {
        fault_report_own(self, FAULT_CRASH, number, "");
    }
    system_call(SYS_tgkill, getpid(), gettid(), number);
}

bool fault_is_crash_signal(int number) {
    for (size_t i = 0; i < sizeof crash_signals / sizeof *crash_signals; i++) {
        if (crash_signals[i] == number) {
            return true;
        }
    }
    return false;
}

void fault_start(void) {
    struct sigaction action = {.sa_sigaction = on_crash,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | (int)SA_RESETHAND};
    for (size_t i = 0; i < sizeof crash_signals / sizeof *crash_signals; i++) {
        REAL(sigaction)(crash_signals[i], &action, NULL);
    }
}

void fault_prepare_thread(const Thread *self) {
    crash_stack = berths_crash_stack(self);
    crash_stack = crash_stack ? crash_stack : system_reserve(CRASH_STACK_SIZE);
    stack_t stack = {.ss_sp = crash_stack, .ss_size = CRASH_STACK_SIZE};
    system_call(SYS_sigaltstack, (long)&stack);
}

void fault_release_thread(const Thread *self) {
    stack_t none = {.ss_flags = SS_DISABLE};
    if (!berths_crash_stack(self) && system_call(SYS_sigaltstack, (long)&none) == 0) {
        system_call(SYS_munmap, (long)crash_stack, CRASH_STACK_SIZE);
    }
}
