#include "analyzer/checks/readings.h"

enum {
    MOST_TERMS = 48, // Looked at for one value.
    DEEPEST_CALL = 2,
    SMALL_FUNCTION = 8, // In blocks.
};

typedef struct {
    Arena *arena;
    const Outlines *outlines;
    ReadingVec *readings;
    int budget;
} Search;

static void search_term(Search *search, const Context *context, const Term *term, int depth);

// What a small function returns depends on what it tests, too.
static void search_call(Search *search, const Context *context, const Event *call, int depth) {
    ContextVec callees = context_callees(context, call);
    if (callees.count != 1 || depth == DEEPEST_CALL) {
        return;
    }
    const Outline *callee = callees.items[0]->outline;
    uint32_t first = search->readings->count;
    for (uint32_t i = 0; i < callee->graph.block_count; i++) {
        if (callee->blocks[i].returns || callee->graph.block_count <= SMALL_FUNCTION) {
            search_term(search, callees.items[0], callee->blocks[i].operand, depth + 1);
        }
    }
    for (uint32_t i = first; i < search->readings->count; i++) {
        Reading *reading = &search->readings->items[i];
        reading->via = call;
        reading->place = symbol_at_call(search->outlines, call, reading->place);
    }
}

static void search_term(Search *search, const Context *context, const Term *term, int depth) {
    if (!term || search->budget-- <= 0) {
        return;
    }
    const Event *producer = term->producer;
    if (term->kind == TERM_LOAD && producer && producer->kind == EVENT_READ) {
        vec_push(search->arena, search->readings,
                 (Reading){{context, producer}, producer, producer->address->symbol});
    } else if (term->kind == TERM_RESULT && producer && producer->kind == EVENT_CALL) {
        search_call(search, context, producer, depth);
    } else if (term->kind == TERM_OPERATION) {
        search_term(search, context, term->left, depth);
        search_term(search, context, term->right, depth);
    }
    for (uint32_t i = 0; term->kind == TERM_PHI && i < term->inputs.count; i++) {
        if (term->inputs.items[i] && term->inputs.items[i]->block < term->block) {
            search_term(search, context, term->inputs.items[i], depth);
        }
    }
}

void readings_find(Arena *arena, const Outlines *outlines, const Context *context, const Term *term,
                   ReadingVec *readings) {
    search_term(&(Search){arena, outlines, readings, MOST_TERMS}, context, term, 0);
}
