// Signals. A handler runs only while its thread holds the turn: a signal that arrives at another
// time is kept, and raised again when the thread next leaves the runtime.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/explore/journal.h"
#include "runtime/explore/snapshot.h"
#include "runtime/hooks/hooks.h"
#include "runtime/record/fault.h"
#include "runtime/record/log.h"
#include "runtime/sched/scheduler.h"

static struct sigaction handlers[NSIG];

static bool is_function(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool signals_is_handled(int number) {
    return number > 0 && number < NSIG && is_function(&handlers[number]);
}

static void keep_pending(Thread *thread, const siginfo_t *details) {
    thread->signal_details[details->si_signo] = *details;
    thread->pending_signals |= (uint64_t)1 << (details->si_signo - 1);
}

static void on_signal(int number, siginfo_t *details, void *context) {
    Thread *self = current_thread;
    if (self && self->busy) {
        keep_pending(self, details);
        return;
    }
    struct sigaction action = handlers[number];
    if (action.sa_flags & SA_RESETHAND) {
        handlers[number] = (struct sigaction){.sa_handler = SIG_DFL};
        REAL(sigaction)(number, &handlers[number], NULL);
    }
    // Inside a call such as `pause`, libc lets a thread be cancelled anywhere, even as it waits
    // for the turn.
    int cancel_type = PTHREAD_CANCEL_DEFERRED;
    if (self) {
        REAL(pthread_setcanceltype)(PTHREAD_CANCEL_DEFERRED, &cancel_type);
        run_reenter(self);
        log_note(NOTE_HANDLER, 0, (uint64_t)number, 0, self->killed_by);
        self->killed_by = 0;
        self->handler_depth++;
        run_leave(self);
    }
    if (action.sa_flags & SA_SIGINFO) {
        action.sa_sigaction(number, details, context);
    } else if (is_function(&action)) {
        action.sa_handler(number);
    }
    if (self) {
        self->handler_depth--;
        self->handlers_run++;
        self->restarts_calls = action.sa_flags & SA_RESTART;
        REAL(pthread_setcanceltype)(cancel_type, NULL);
    }
}

INTERPOSED int sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    if (action) {
        snapshot_note_action(number);
    }
    if (!run.header || number <= 0 || number >= NSIG || fault_is_crash_signal(number)) {
        return REAL(sigaction)(number, action, previous);
    }
    struct sigaction known = handlers[number];
    struct sigaction installed;
    if (action) {
        installed = handlers[number] = *action;
        if (is_function(action)) {
            installed.sa_sigaction = on_signal;
            installed.sa_flags = (int)((action->sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
        }
    }
    int result = REAL(sigaction)(number, action ? &installed : NULL, previous);
    if (result != 0) {
        handlers[number] = known;
    } else if (previous && previous->sa_sigaction == on_signal) {
        *previous = known;
    }
    return result;
}

static sighandler_t install(int number, sighandler_t handler, unsigned flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    struct sigaction previous;
    return sigaction(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

INTERPOSED sighandler_t signal(int number, sighandler_t handler) {
    return run.header ? install(number, handler, SA_RESTART) : REAL(signal)(number, handler);
}

// What `signal` means in a program that is compiled as strict C.
INTERPOSED sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return install(number, handler, SA_RESETHAND | SA_NODEFER);
}

// Returns whether the signal is kept for the other thread's next turn. The kernel would deliver it
// at a time of its own choosing, which no schedule can repeat.
static bool send_to(Thread *self, Thread *other, int number, int code, uintptr_t pc) {
    sync_begin(self, (Operation){.kind = EVENT_KILL, .object = other->number, .pc = pc});
    sync_end(self, 0);
    other->killed_by = run.serial;
    if (!signals_is_handled(number) || other->state == THREAD_OUTSIDE ||
        other->state == THREAD_ENDED) {
        return false;
    }
    siginfo_t details = {.si_signo = number, .si_code = code};
    details.si_pid = getpid();
    details.si_uid = getuid();
    keep_pending(other, &details);
    return true;
}

INTERPOSED int pthread_kill(pthread_t handle, int number) {
    Thread *self = number ? run_enter() : NULL;
    Thread *other = self ? run_find_thread(handle) : NULL;
    bool is_kept = other && send_to(self, other, number, SI_TKILL, CALLER);
    if (self) {
        run_leave(self);
    }
    return is_kept ? 0 : REAL(pthread_kill)(handle, number);
}

static bool may_take(const Thread *thread, int number) {
    static const char label[] = "SigBlk:";
    char path[64];
    char status[4096];
    snprintf(path, sizeof path, "/proc/self/task/%d/status", thread->kernel_id);
    system_read_file(path, status, sizeof status);
    const char *mask = strstr(status, label);
    return mask && !(strtoul(mask + strlen(label), NULL, 16) >> (number - 1) & 1);
}

// As in Linux, a signal to the process goes to the first thread unless that blocks it.
static Thread *find_receiver(const Thread *self, int number) {
    each_live(thread) {
        if (thread->process == self->process && may_take(thread, number)) {
            return thread;
        }
    }
    return NULL;
}

INTERPOSED int kill(pid_t process, int number) {
    Thread *self = process == getpid() && signals_is_handled(number) ? run_enter() : NULL;
    Thread *other = self ? find_receiver(self, number) : NULL;
    bool is_kept = other && send_to(self, other, number, SI_USER, CALLER);
    if (self) {
        run_leave(self);
    }
    if (is_kept) {
        return 0;
    }
    journal_note_unseen(UNSEEN_OUTSIDE);
    return REAL(kill)(process, number);
}
