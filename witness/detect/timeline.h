// What a detector knows of each thread: its vector clock, and the locks that it holds.
#pragma once

#include "base/map.h"
#include "witness/trace/trace.h"

typedef enum {
    DETECTOR_HYBRID, // No lock in common, and nothing but locks puts the accesses in order.
    DETECTOR_HB,     // Nothing puts them in order, by the memory orders that C gives.
    DETECTOR_ERASER, // No one lock was held at all accesses, since a second thread first came.
} DetectorKind;

#define DETECTOR_NAMES "hybrid hb eraser"

// A thread's epoch, which changes whenever it releases something, and its lockset.
typedef struct {
    uint32_t epoch, lockset;
} Moment;

typedef struct Timeline Timeline;

Timeline *timeline_create(Arena *arena, DetectorKind kind);
// For an atomic operation, call the first before its access is judged, and the second after.
void timeline_acquire(Timeline *timeline, const Event *event);
void timeline_release(Timeline *timeline, const Event *event);
// False if the event is too long ago.
bool timeline_moment(Timeline *timeline, const Event *event, Moment *moment);
// Whether that epoch of thread `earlier` happens before the present of thread `later`.
bool timeline_orders(const Timeline *timeline, uint32_t earlier, uint32_t epoch, uint32_t later);
// Lockset 0 is empty. Two readers of a rwlock don't have it in common.
bool timeline_share_a_lock(const Timeline *timeline, uint32_t left, uint32_t right);
// The locks of `candidates`, or if that is NONE all locks, that guard such an access.
uint32_t timeline_refine(Timeline *timeline, uint32_t candidates, uint32_t held, bool writes);
