// A model's folder, and the verifiers that SPIN and a C compiler make of it.
#pragma once

#include "extract/promela/model.h"

typedef enum {
    VERIFIER_QUICK, // Compiles at once, and runs slowly.
    VERIFIER_FAST,
    VERIFIER_RANDOM, // Quick, and tries threads in an order that a seed gives.
    VERIFIER_BREADTH_FIRST,
    VERIFIER_BITSTATE,
    VERIFIER_SWARM,
    VERIFIER_TALKING, // Quick, and prints every event of the search.
} VerifierKind;

typedef struct {
    Arena *arena;
    const Model *model;
    const char *folder;
    const char *compiler;
    uint32_t vector_size;
} ModelFolder;

bool spin_check_present(Arena *arena, Error *error);
// The folder is named after what it holds, so a model that was built before is not built again.
// The caller sets its arena, model and compiler. `seconds` bounds SPIN.
bool model_folder_open(ModelFolder *folder, const char *out_dir, double seconds, Error *error);
// Returns the executable, or NULL. `seconds` bounds the compiler; `*is_late` says if that was why.
const char *verifier_build(const ModelFolder *folder, VerifierKind kind, double seconds,
                           bool *is_late, Error *error);
