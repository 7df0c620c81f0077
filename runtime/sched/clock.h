// The virtual clock: nanoseconds since the run began.
//
// Unless it follows the wall clock, it moves only by what the program does, so a run can be
// repeated. Either way it jumps ahead when all threads wait for time and nothing else.
#pragma once

#include "runtime/run.h"

void clock_start(void);
uint64_t clock_now(void);
// Time that a wall clock would have counted by itself.
void clock_pass(uint64_t nanoseconds);
void clock_jump_to(uint64_t time);

// Whether the clock tells the time of day or since boot, rather than processor time.
bool clock_is_virtual(clockid_t clock);
// What the program reads on such a clock. Reading takes a little time.
uint64_t clock_read(clockid_t clock);
// When so much time will have passed, and when that clock will show that time. NULL is NEVER.
uint64_t clock_after(const struct timespec *length);
uint64_t clock_at(clockid_t clock, const struct timespec *time);
bool clock_is_valid(const struct timespec *time);
