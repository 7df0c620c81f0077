// Describing a fault in the trace: who stands where, called from where, holding what. An explored
// run only ends at its fault, which a replay then describes.
#pragma once

#include "runtime/run.h"

enum {
    CRASH_STACK_SIZE = 128 << 10
};

// Catches the signals of a crash, unless the program goes on to handle them itself.
void fault_start(void);
// Gives the calling thread a stack on which to report that its own has overflowed.
void fault_prepare_thread(const Thread *self);
void fault_release_thread(const Thread *self);
// Has a fault stop the program in the debugger that runs it.
void fault_trap_to_debugger(void);
bool fault_is_crash_signal(int number);

// Describes the fault and ends the process. The sides are parked, apart from the calling thread.
_Noreturn void fault_halt(WireFault fault, Thread *const *sides, size_t count);
// The same for a fault of the calling thread, whose cause is a past operation of `thread`.
_Noreturn void fault_halt_after(WireFault fault, Thread *self, uint32_t thread,
                                const Operation *cause);
// Describes a race of the calling thread with one that is held, and lets the program go on.
void fault_describe_sighting(uint64_t post, Thread *held, Thread *self);
// Describes a fault of the calling thread, which is about to end the process by itself.
void fault_report_own(Thread *self, WireFault fault, int signal_number, const char *text);
// What a parked thread does when it is asked: only it can walk its stack.
void fault_describe_self(Thread *self);
// Ends the program at once, but for what it has printed.
_Noreturn void fault_end_run(int status);
