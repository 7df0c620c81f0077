// The variables of a system as those of diagrams. Each bit has several copies, side by side.
#pragma once

#include "mc/pushdown/diagrams.h"
#include "mc/pushdown/order.h"

typedef enum {
    COPY_START,  // When the context began.
    COPY_ENTRY,  // When the frame on top was entered.
    COPY_MIDDLE, // Beneath the top: when the frame above was entered. Else free for a moment's use.
    COPY_NOW,
    COPY_NEXT,
    COPY_COUNT,
} Copy;

// Sets of scopes.
enum {
    OF_FRAME = 1 << SCOPE_FRAME,
    OF_PRIVATE = 1 << SCOPE_PRIVATE,
    OF_SHARED = 1 << SCOPE_SHARED,
    OF_GLOBALS = OF_PRIVATE | OF_SHARED,
    OF_ALL = OF_GLOBALS | OF_FRAME,
};

// It starts as zero but for the first three, and lasts for one dd_run.
typedef struct {
    Arena *arena;
    System *system;
    const Coding *codings;
    uint32_t strand; // Whose frames and private variables the scopes below mean.
    BDD sets[MOST_STRANDS][OF_ALL + 1][COPY_COUNT];
    bddPair *renamings[OF_ALL + 1][COPY_COUNT][COPY_COUNT];
    IndexVec scratch;
} Encoding;

static inline BDD encoding_bit(const Encoding *encoding, uint32_t variable, uint32_t bit,
                               Copy copy) {
    return bdd_ithvar((int)(encoding->codings[variable].slots[bit] * COPY_COUNT + copy));
}

BDD encoding_set(Encoding *encoding, unsigned scopes, Copy copy);
BDD encoding_set_of(Encoding *encoding, const IndexVec *variables, Copy copy);
BDD encoding_forget(Encoding *encoding, BDD diagram, unsigned scopes, Copy copy);
BDD encoding_rename(Encoding *encoding, BDD diagram, unsigned scopes, Copy from, Copy into);
// What a transition from a control state says of the shared variables.
BDD encoding_shared_part(Encoding *encoding, BDD weight);
IndexVec encoding_variables(const Encoding *encoding, unsigned scopes);
// Each of them has one value in both copies.
BDD encoding_equal(Encoding *encoding, const IndexVec *variables, Copy left, Copy right);
// `code` is the value, or its index in a table.
BDD encoding_has_code(const Encoding *encoding, uint32_t variable, Copy copy, uint64_t code);
BDD encoding_initial(Encoding *encoding, unsigned scopes);
// Fills in the present value of each variable from a single assignment.
void encoding_decode(const Encoding *encoding, BDD instance, int64_t *values);
