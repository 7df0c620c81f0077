// Following the steps of a schedule.
//
// Invariant: a step that can't be followed is noted in the trace and ends the plan, after a bounded
// wait; the policy then takes over.
#pragma once

#include "runtime/record/sites.h"

// Unless the plan is for this process, only its settings count.
void plan_start(bool is_planned);
bool plan_is_following(void);
// Whether the running thread has come to the end of its step, which moves the plan on. `site` is
// that of a plain access, else NULL.
bool plan_step_ends(Thread *self, const Site *site, bool is_stuck);
// The running thread has ended, or is stuck outside the runtime.
void plan_thread_left(const Thread *thread);
// The thread of the present step. NULL if it must be asked again, or the plan has just diverged.
Thread *plan_choose(void);
// For NOTE_STOP: the count of the step that has just ended, once.
uint64_t plan_take_count(void);
// Notes a divergence at the present step, or else at the last.
void plan_abandon(WireDivergence reason);
// How many of the arguments are those of the process.
uint64_t plan_word_count(unsigned process);
