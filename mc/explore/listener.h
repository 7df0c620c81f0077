// A user's own program that reads the events of a search, and may reject a run. docs/listeners.md
// gives the stream.
#pragma once

#include "base/process.h"
#include "mc/explore/transcript.h"
#include "witness/prover.h"

typedef struct {
    Prover *prover;
    Atlas *atlas;
    const char *name;
    Companion process;
    int socket;
    bool is_deaf;  // It has stopped reading.
    Text received; // What it has written that is not yet an answer.
} Listener;

// It must be stopped even if this fails.
bool listener_start(Prover *prover, Atlas *atlas, const StringVec *command, Listener *listener,
                    Error *error);
void listener_tell_start(Listener *listener, const char *strategy, uint64_t seed);
// Tells it of a run, and waits for its answer. A rejection is added to the report. `*is_skipped`
// says that the run's faults are not wanted.
bool listener_tell_run(Listener *listener, const Journal *journal, uint64_t number,
                       const char *strategy, bool *is_skipped, Error *error);
// Tells it of the findings and the end, and gives it a moment to finish.
void listener_stop(Listener *listener, uint64_t runs);
