#include "runtime/hooks/network.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/explore/live_cache.h"
#include "runtime/explore/server.h"
#include "runtime/hooks/hooks.h"
#include "runtime/record/fault.h"
#include "runtime/record/log.h"
#include "runtime/sched/choices.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/deadlock.h"
#include "runtime/sched/misuse.h"
#include "runtime/sched/plan.h"
#include "runtime/sched/scheduler.h"

enum {
    KEEPING_ROOM = 1 << 30,
    EXPLORED_KEEPING_ROOM = 64 << 20,
    EXPLORED_FRUITLESS_CALLS = 100,
    FRUITLESS_CALLS = 5000, // In a row, after which the program only polls for new work.
    MOST_WAITERS = 256,
};

typedef struct {
    Operation operation;
    uint32_t thread;
} Closing;

static struct {
    NetState state;
    Net net;
    const uint8_t *cache;
    size_t cache_size;
    uint8_t *kept; // Each string follows its size.
    size_t kept_size, keeping_room;
    uint64_t described, fruitless;
    Closing closings[NET_PROCESSES][NET_DESCRIPTORS];
} network;

static _Thread_local uintptr_t caller;

static Kept keep(const void *bytes, size_t size) {
    size_t start = network.kept_size + sizeof size;
    if (!size) {
        return 0;
    }
    if (size > network.keeping_room - start) {
        system_give_up("the modelled network has carried too much");
    }
    memcpy(network.kept + network.kept_size, &size, sizeof size);
    memcpy(network.kept + start, bytes, size);
    network.kept_size = start + size;
    return (Kept)start;
}

static const void *bytes_of(Kept kept, size_t *size) {
    memcpy(size, network.kept + kept - sizeof *size, sizeof *size);
    return network.kept + kept;
}

static void note_payload(WireKind kind, int64_t address, size_t size) {
    access_range(current_thread, (Operation){.kind = (uint8_t)kind,
                                             .object = (uintptr_t)address,
                                             .size = size,
                                             .pc = caller});
}

static const void *view(int64_t address, size_t size, bool is_payload) {
    if (is_payload) {
        note_payload(EVENT_READ, address, size);
    }
    return (const void *)address; // NOLINT(performance-no-int-to-ptr)
}

static void put(int64_t address, const void *bytes, size_t size, bool is_payload) {
    if (is_payload && size) {
        note_payload(EVENT_WRITE, address, size);
    }
    memcpy((void *)address, bytes, size); // NOLINT(performance-no-int-to-ptr)
}

static const uint8_t *ask(const void *question, size_t *size) {
    return live_cache_is_connected()
               ? live_cache_ask(question, size)
               : net_cache_find(network.cache, network.cache_size, question, size);
}

static void reserve_room(size_t size) {
    network.keeping_room = size;
    network.kept = system_reserve(size);
}

void network_prepare(void) {
    reserve_room(EXPLORED_KEEPING_ROOM);
    live_cache_connect();
}

// The plan says which faults happen, so any may.
void network_start(const WireStep *step) {
    static const NetHost host = {keep, bytes_of, view, put, ask};
    network.cache_size = step->count;
    if (!network.kept) {
        reserve_room(KEEPING_ROOM);
    }
    network.cache = (const uint8_t *)run.header + run.header->records_start - step->count;
    network.net = (Net){&network.state,
                        &host,
                        {UINT8_MAX, UINT8_MAX, UINT8_MAX, (uint8_t)step->sync, step->count > 0,
                         (step->kind & NETWORK_IS_SHARED) != 0,
                         .must_end = (step->kind & NETWORK_MUST_END) != 0}};
    if (run.is_explored) {
        NetSettings *settings = &network.net.settings;
        settings->faults = board->orders.network_faults;
        settings->most_faults = board->orders.most_faults;
        settings->most_splits = board->orders.most_splits;
        settings->must_end |= board->orders.must_end;
        settings->has_peers |= live_cache_is_connected();
    }
}

Net *network_get(void) {
    return network.net.state ? &network.net : NULL;
}

void network_end_process(unsigned process) {
    net_end_process(&network.net, process);
    scheduler_wake((uintptr_t)&network);
}

void network_excuse_idlers(void) {
    NetWaiter waiters[MOST_WAITERS];
    size_t count = run.live_count < MOST_WAITERS ? run.live_count : MOST_WAITERS;
    for (size_t i = 0; i < count; i++) {
        const Thread *thread = run.live[i];
        waiters[i] = (NetWaiter){thread->network_call,
                                 thread->process,
                                 wire_is_acquire(thread->operation.kind),
                                 -1,
                                 thread->number == 0,
                                 thread->operation.kind == EVENT_JOIN};
        const Thread *holder =
            waiters[i].wants_lock
                ? deadlock_find_holder(thread->operation.object, thread->operation.kind)
                : NULL;
        for (size_t place = 0; place < count; place++) {
            waiters[i].holder =
                holder && run.live[place] == holder ? (int)place : waiters[i].holder;
        }
    }
    if (net_find_idle(&network.net, waiters, count)) {
        fault_end_run(0);
    }
    for (size_t i = 0; i < count; i++) {
        run.live[i]->is_idle = waiters[i].is_idle;
    }
}

// Once it has blocked, `expected` holds the readiness from which its deadline came.
static bool is_call_kept_waiting(const Thread *thread) {
    const Operation *next = &thread->operation;
    return net_readiness(&network.net, thread->network_call) ==
           (next->has_blocked ? next->expected : NET_BLOCKED);
}

// A plan knows when a connection is refused; without one, it waits a second for a listener.
static void await_call(Thread *self, const NetCall *call) {
    Net *net = &network.net;
    int64_t timeout = net_timeout(net, call);
    uint64_t start = clock_now();
    for (NetReadiness readiness; (readiness = net_readiness(net, call)) != NET_READY;) {
        uint64_t deadline = readiness == NET_BLOCKED ? NEVER
                            : readiness == NET_TIMED ? start + (uint64_t)timeout
                                                     : start + (plan_is_following() ? 0 : SECOND);
        self->operation.expected = readiness;
        self->operation.is_patient = readiness == NET_PATIENT;
        thread_test_cancel(self);
        if (sync_block(self, deadline) == BLOCK_TIMED_OUT) {
            break;
        }
    }
    self->network_call = NULL;
}

static uint32_t choose_way(const NetCall *call) {
    uint32_t ways[NET_MOST_WAYS];
    uint64_t planned = 0;
    choices_take(CHOICE_NETWORK, ways, run.is_explored ? net_ways(&network.net, call, ways) : 0,
                 &planned);
    for (unsigned i = planned ? net_ways(&network.net, call, ways) : 0; i--;) {
        if (ways[i] == planned) {
            return ways[i];
        }
    }
    return NET_WAY(WAY_USUAL, 0);
}

static bool sigpipe_kills(void) {
    struct sigaction action;
    sigset_t blocked;
    REAL(sigaction)(SIGPIPE, NULL, &action);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return action.sa_handler == SIG_DFL && !sigismember(&blocked, SIGPIPE);
}

// Going on without the peer's answer could only show faults that are not real.
static void judge_call(Thread *self, const NetCall *call) {
    bool only_closes = call->function == NET_close || call->function == NET_shutdown;
    if (call->fault == NET_CLOSED && misuse_is_expected(FAULT_TYPESTATE)) {
        const Closing *closing = &network.closings[call->process][call->descriptor];
        self->operation.size = (size_t)call->descriptor;
        fault_halt_after(FAULT_TYPESTATE, self, closing->thread, &closing->operation);
    } else if (call->fault == NET_BROKEN_PIPE && sigpipe_kills()) {
        fault_report_own(self, FAULT_CRASH, SIGPIPE, "");
        fault_end_run(WIRE_HALT_STATUS);
    } else if (call->fault >= NET_UNMODELLED && !only_closes) {
        plan_abandon(DIVERGED_NETWORK);
        fault_end_run(WIRE_HALT_STATUS);
    }
    if (call->function == NET_close && !call->error) {
        network.closings[call->process][call->descriptor] =
            (Closing){self->operation, self->number};
    }
    network.fruitless = call->has_waited && !plan_is_following() ? network.fruitless + 1 : 0;
    if (network.fruitless > (run.is_explored ? EXPLORED_FRUITLESS_CALLS : FRUITLESS_CALLS)) {
        fault_end_run(0);
    }
}

static NetCall attempt_call(Thread *self, NetCall call, uintptr_t pc) {
    self->network_call = &call;
    sync_begin(self, (Operation){.kind = EVENT_INPUT,
                                 .must_wait = is_call_kept_waiting,
                                 .object = (uintptr_t)&network,
                                 .pc = pc});
    await_call(self, &call);
    net_apply(&network.net, &call, choose_way(&call));
    if (NET_WAY_KIND(call.way) == WAY_LATE && call.has_waited) {
        clock_jump_to(clock_now() + (uint64_t)call.timeout);
    }
    judge_call(self, &call);
    char words[NET_DESCRIPTION_SIZE];
    words[0] = '\0';
    if (!run.is_explored) {
        net_describe(&network.net, &call, words);
    }
    if (words[0]) {
        log_text(NOTE_WORDS, 0, 0, words);
    }
    sync_end(self, words[0] ? ++network.described : 0);
    scheduler_wake((uintptr_t)&network);
    return call;
}

static long make_call(NetFunction function, const int64_t arguments[6], uintptr_t pc) {
    Thread *self = network_get() ? run_enter() : NULL;
    if (!self) {
        errno = ENETDOWN;
        return -1;
    }
    caller = pc;
    int saved_errno = errno;
    NetCall waiting = net_prepare(&network.net, function, self->process, arguments);
    NetCall call = {0};
    while (!call.is_done) {
        call = attempt_call(self, waiting, pc);
    }
    long result = net_finish(&network.net, &call);
    bool prints = (function == NET_write || function == NET_writev) && result > 0 &&
                  !call.traffic && call.descriptor <= STDERR_FILENO;
    if (prints) {
        size_t size = 0;
        const void *text = bytes_of(call.data, &size);
        system_call(SYS_write, call.descriptor, (long)text, (long)size);
    }
    run_leave(self);
    errno = call.error ? call.error : saved_errno;
    return result;
}

#define STAND_FOR(name, function)                                                                 \
    EXPORTED long heddle_net_##name(long first, long second, long third, long fourth, long fifth, \
                                    long sixth);                                                  \
    long heddle_net_##name(long first, long second, long third, long fourth, long fifth,          \
                           long sixth) {                                                          \
        return make_call(function, (int64_t[]){first, second, third, fourth, fifth, sixth},       \
                         CALLER);                                                                 \
    }
#define STAND_FOR_ITSELF(name) STAND_FOR(name, NET_##name)

NET_FUNCTIONS(STAND_FOR_ITSELF)
STAND_FOR(fcntl64, NET_fcntl)

EXPORTED int heddle_net_dprintf(int descriptor, const char *format, ...);

int heddle_net_dprintf(int descriptor, const char *format, ...) {
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int size = vasprintf(&text, format, values);
    va_end(values);
    if (size >= 0) {
        size = (int)make_call(NET_write, (int64_t[6]){descriptor, (int64_t)text, size}, CALLER);
        free(text);
    }
    return size;
}

EXPORTED int heddle_net_getaddrinfo(const char *host, const char *service,
                                    const struct addrinfo *hints, struct addrinfo **result);

// The result is one block, as glibc's freeaddrinfo expects.
int heddle_net_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                           struct addrinfo **result) {
    Thread *self = run_enter();
    NetName name;
    int failure = net_resolve(host, service, hints, &name);
    NetName *block = failure ? NULL : malloc(sizeof name);
    if (block) {
        *block = name;
        block->info.ai_addr = (struct sockaddr *)&block->address;
        *result = &block->info;
    }
    if (self) {
        run_leave(self);
    }
    return failure || block ? failure : EAI_MEMORY;
}

EXPORTED void heddle_net_freeaddrinfo(struct addrinfo *result);

void heddle_net_freeaddrinfo(struct addrinfo *result) {
    Thread *self = run_enter();
    if (!self || !misuse_keep_freed(self, result, sizeof(NetName), CALLER)) {
        free(result);
    }
    if (self) {
        run_leave(self);
    }
}

EXPORTED int heddle_net_gethostname(char *name, size_t size);

int heddle_net_gethostname(char *name, size_t size) {
    return snprintf(name, size, "localhost") < (int)size ? 0 : -1;
}
