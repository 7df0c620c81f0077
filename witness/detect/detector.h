// The classic race detectors. They take events one by one, in memory that does not grow with their
// number, so they serve a long trace and a running program alike.
#pragma once

#include "witness/detect/inversions.h"

// Two sites whose accesses, in different threads, conflicted.
typedef struct {
    Event events[2];   // The first such pair that was flagged, or else the first of all.
    uint32_t distance; // In events: the least at which it was flagged.
    bool is_flagged;
    bool was_unguarded; // At least once, they held no lock in common.
} Meeting;

typedef Vec(Meeting) MeetingVec;
typedef struct Detector Detector;

Detector *detector_create(Arena *arena, DetectorKind kind);
// An access may come after later events. Returns whether a meeting has just been flagged.
bool detector_take(Detector *detector, const Event *event);
const MeetingVec *detector_meetings(const Detector *detector);
bool detector_flags(const Detector *detector, uint32_t site, uint32_t other_site);
const InversionVec *detector_inversions(const Detector *detector);
// Whether the program touched more memory than is followed.
bool detector_is_full(const Detector *detector);
// "the hybrid detector".
const char *detector_title(DetectorKind kind);

// Takes all the events of a scanned trace.
Detector *detector_run(Arena *arena, DetectorKind kind, const Trace *trace);
