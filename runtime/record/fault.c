#include "runtime/record/fault.h"

#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

#include "runtime/record/log.h"
#include "runtime/record/sites.h"
#include "runtime/sched/scheduler.h"

enum {
    MOST_FRAMES = 64,
    MOST_SIDES = 64,
    MOST_LOCKS_SHOWN = 16,
    CRASH_STACK_SIZE = 128 << 10,
};

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static _Thread_local void *crash_stack;
static bool reported;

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

void fault_end_run(int status) {
    fflush_unlocked(stdout);
    _exit(status);
}

void fault_halt_after(WireFault fault, Thread *self, uint32_t thread, const Operation *cause) {
    log_use_reserve();
    log_text(NOTE_FAULT, fault, 0, "");
    fault_describe_self(self);
    describe_operation(thread, cause);
    fault_end_run(WIRE_HALT_STATUS);
}

void fault_halt(WireFault fault, Thread *const *sides, size_t count) {
    log_use_reserve();
    log_text(NOTE_FAULT, fault, 0, "");
    for (size_t i = 0; i < count && i < MOST_SIDES; i++) {
        if (sides[i]->state == THREAD_ENDED) {
            describe_position(sides[i]);
        } else if (sides[i] == current_thread) {
            fault_describe_self(sides[i]);
        } else {
            scheduler_ask_description(sides[i]);
        }
    }
    fault_end_run(WIRE_HALT_STATUS);
}

void fault_report_own(Thread *self, WireFault fault, int signal_number, const char *text) {
    if (!reported) {
        reported = true;
        log_use_reserve();
        log_text(NOTE_FAULT, fault, (uint64_t)signal_number, text);
        self->operation = (Operation){.kind = EVENT_END};
        fault_describe_self(self);
    }
}

static void on_crash(int number, siginfo_t *details, void *context) {
    (void)context;
    Thread *self = current_thread;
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

void fault_prepare_thread(void) {
    crash_stack = system_reserve(CRASH_STACK_SIZE);
    stack_t stack = {.ss_sp = crash_stack, .ss_size = CRASH_STACK_SIZE};
    system_call(SYS_sigaltstack, (long)&stack);
}

void fault_release_thread(void) {
    stack_t none = {.ss_flags = SS_DISABLE};
    if (system_call(SYS_sigaltstack, (long)&none) == 0) {
        system_call(SYS_munmap, (long)crash_stack, CRASH_STACK_SIZE);
    }
}
