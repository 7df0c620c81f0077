// Steering: holding threads at posts, in a run whose steps can't be planned. A server's steps
// depend on when its clients speak, but a thread that waits at one side of a race will still meet
// whoever comes to the other.
//
// Invariant: a hold only delays its thread, and for a bounded time.
#pragma once

#include "runtime/record/sites.h"

extern uint32_t steer_held_count;

void steer_start(void);
bool steer_is_on(void);
// For Site.post.
uint16_t steer_find_post(const Site *site);
// Sees whether the running thread's operation races with that of a held one, and then whether it
// is to be held itself. `site` is that of a plain access, else NULL.
bool steer_holds(Thread *self, const Site *site);
// Whether the thread's sleep should end, so that it can meet a held one.
bool steer_would_wake(const Thread *thread);
void steer_note_waking(const Thread *thread);
// Lets go of those that have been passed over often enough.
void steer_note_choice(const Thread *from);
// For when no other thread can run: waits a little for input, or lets one go. Returns false if none
// is held.
bool steer_wait(void);

static inline bool steer_is_holding(void) {
    return steer_held_count != 0;
}
