// Handshakes: order that threads get from semaphores, condition variables, barriers, pipes,
// atomics, head counts and flags that are polled under a lock.
//
// Invariant: this recognises an idiom, "access, then notify" against "await, then access". It does
// not prove that the notification is the one awaited, so it may only lower a finding's confidence.
#pragma once

#include "analyzer/passes/paths.h"

// Each bit stands for one or more objects of synchronisation.
typedef struct {
    uint64_t awaited;   // Before the event.
    uint64_t announced; // After it,
    uint64_t repeated;  // and in a loop with it.
    uint64_t barriers;  // How many stand before it.
    uint64_t enrolled;  // Not zero if its function has raised a head count on the way.
} Handshake;

typedef struct Handshakes Handshakes;

Handshakes *handshakes_compute(Arena *arena, const Contexts *contexts, const Program *program);
// Whether some objects of synchronisation had to share a bit.
bool handshakes_are_crowded(const Handshakes *handshakes);
// What surrounds an event, given what surrounds the call of its context.
Handshake handshakes_around(const Handshakes *handshakes, Handshake outside, Point point);
// What two ways to one place have in common.
Handshake handshake_common(Handshake left, Handshake right);
// `is_one_place` says that each turn of a loop accesses the same memory, and `are_peers` that the
// two threads are instances of one.
bool handshake_orders(Handshake left, Handshake right, bool is_one_place, bool are_peers);
