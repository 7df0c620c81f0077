#include "analyzer/passes/first_use.h"

#include "analyzer/passes/branches.h"
#include "analyzer/passes/counted_loops.h"

static const Symbol *global_fixed_on_entry(const Outline *outline, uint32_t index) {
    const Term *subject = equality_on_entry(outline, index).subject;
    return subject && subject->kind == TERM_LOAD && subject->symbol->is_static
               ? subject->left->symbol
               : NULL;
}

static bool is_first_turn(const Outline *outline, uint32_t index) {
    Test test = equality_on_entry(outline, index);
    return test.subject && counter_starts_at(test.subject, test.constant);
}

const bool *first_use_blocks(Arena *arena, const Outline *outline) {
    const FlowGraph *graph = &outline->graph;
    bool *is_first_use = arena_array(arena, bool, graph->block_count);
    uint32_t *heads = arena_array(arena, uint32_t, graph->block_count); // The nearest such test.
    for (uint32_t i = 1; i < graph->block_count; i++) {
        heads[i] = global_fixed_on_entry(outline, i) ? i : heads[graph->blocks[i].dominator];
    }
    vec_each(event, &outline->events) {
        for (uint32_t head = (*event)->kind == EVENT_WRITE ? heads[(*event)->block] : 0; head;
             head = heads[graph->blocks[head].dominator]) {
            is_first_use[head] |= global_fixed_on_entry(outline, head) == (*event)->address->symbol;
        }
    }
    for (uint32_t i = 1; i < graph->block_count; i++) {
        is_first_use[i] |= is_first_use[graph->blocks[i].dominator] || is_first_turn(outline, i);
    }
    return is_first_use;
}
