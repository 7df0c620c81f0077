// Running one segment of C, and the ways in which it can end early.
#include <setjmp.h>
#include <stdio.h>

#include "inner.h"
#include "store.h"
#include "table.h"

enum {
    LOOP_PATIENCE = 1 << 14,
    LONGEST_LOOPING = 1 << 30,
    DEEPEST_CALL = 10000,
};

Actor model_actor;
SegmentState segment_state;
int model_has_worked;
int model_wrong_guesses;

static jmp_buf escape;
static ModelFault fault;
static unsigned iterations, depth;

void model_fail(int kind, int site) {
    fault = (ModelFault){kind, site < 0 ? -site : site};
    _longjmp(escape, 1);
}

void tell(int did, int site, Word value) {
    if (model_actor.is_logging && !segment_state.is_rehearsal && site >= 0) {
        int shown = value == (int)value ? (int)value : INT32_MIN;
        printf("@ %d %d %d %d\n", did, model_actor.thread, site, shown);
    }
}

void model_refute(int kind, int number) {
    static Table refuted;
    int guess[] = {kind, number};
    if (table_number(&refuted, guess, sizeof guess) > (uint32_t)model_wrong_guesses) {
        model_wrong_guesses++;
        printf("@guess %d %d\n", kind, number);
    }
}

static ModelFault run(Segment *segment, int root, bool is_rehearsal) {
    store_load(root);
    segment_state = (SegmentState){is_rehearsal};
    fault = (ModelFault){0};
    iterations = depth = 0;
    model_has_worked = false;
    if (!_setjmp(escape)) {
        segment();
    }
    return fault;
}

ModelFault model_run(Segment *segment, int *root) {
    ModelFault end = run(segment, *root, false);
    *root = end.kind ? *root : store_commit();
    return end;
}

ModelFault model_rehearse(Segment *segment, int root, int *footprint) {
    sharing_begin_footprint();
    ModelFault end = run(segment, root, true);
    *footprint = sharing_end_footprint();
    return end;
}

// A loop that reads shared memory and writes nothing may be waiting for another thread.
void model_loop(int site) {
    if (++iterations % LOOP_PATIENCE) {
        return;
    }
    if (iterations >= LONGEST_LOOPING ||
        (segment_state.has_read_shared && !segment_state.has_written)) {
        model_refute(GUESS_LOOP, site);
        model_fail(LIMIT_GUESS, site);
    }
    segment_state.has_read_shared = segment_state.has_written = false;
}

void model_descend(int site) {
    if (++depth > DEEPEST_CALL) {
        model_fail(LIMIT_RECURSION, site);
    }
    tell(DID_CALL, site, 0);
}

void model_ascend(void) {
    depth--;
    tell(DID_RETURN, 0, 0);
}
