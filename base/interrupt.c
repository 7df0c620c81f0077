#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static struct {
    atomic_int holds;
    atomic_int pending, shelved;
    atomic_bool is_deferred;
} interrupts;

static void end_by_signal(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number) {
    if (interrupts.holds == 0 || interrupts.shelved) {
        end_by_signal(number);
    }
    interrupts.pending = number;
}

void interrupt_hold(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    interrupts.holds++;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action = (struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART};
            sigaction(numbers[i], &action, NULL);
        }
    }
}

void interrupt_release(void) {
    interrupts.holds--;
}

int interrupt_pending(void) {
    return interrupts.pending;
}

bool interrupt_forgive(int number) {
    return atomic_compare_exchange_strong(&interrupts.pending, &number, 0);
}

void interrupt_deliver(void) {
    if (!interrupts.is_deferred && interrupt_shelve()) {
        end_by_signal(interrupts.shelved);
    }
}

void interrupt_defer(void) {
    interrupts.is_deferred = true;
    interrupt_hold();
}

bool interrupt_shelve(void) {
    if (interrupts.pending) {
        interrupts.shelved = atomic_exchange(&interrupts.pending, 0);
    }
    return interrupts.shelved != 0;
}

void interrupt_resume(void) {
    interrupts.is_deferred = false;
    interrupt_release();
    interrupt_deliver();
}
