// A path of the model to a fault, in the terms of the C program.
#pragma once

#include "mc/trail/trail.h"
#include "witness/run/launch.h"

typedef struct {
    Trail trail; // It ends at the fault.
    ModelEvent fault;
    Finding finding; // As modelled.
} Counterexample;

typedef Vec(Counterexample) CounterexampleVec;

// finding.c
// `formula` is the user's, or NULL.
Finding counterexample_describe(Arena *arena, const Model *model, const Counterexample *example,
                                const char *formula);
Side side_of_thread(Arena *arena, const Model *model, const Standing *standing, uint32_t number,
                    uint32_t site_number, Action action);

// cycle.c
void describe_cycle(Arena *arena, const Model *model, const Trail *trail, Finding *finding);
void describe_broken_formula(Arena *arena, const Model *model, const Trail *trail,
                             const char *formula, Finding *finding);

// story.c
// "locks `queue->lock`"; NULL for an event that is not worth telling. `after` may be NULL.
const char *event_phrase(Arena *arena, const Model *model, Standing *standing,
                         const ModelEvent *event, const ModelEvent *after);
void tell_story(Arena *arena, const Model *model, const Trail *trail, Finding *finding);

// steps.c
// Compilers differ on how many accesses a line makes, so a replay that misses is tried again.
typedef enum {
    STOPS_EXACT,
    STOPS_AT_FIRST_ACCESS, // Of the line.
    STOPS_AT_SYNC,         // But for those of the race itself.
    STOPS_PAST_TEMPORARY,  // gcc writes and reads one of its own after an atomic load.
    STOP_STYLES,
} StopStyle;

Launch counterexample_launch(Arena *arena, const Model *model, const Counterexample *example,
                             StopStyle style);
