#include "analyzer/passes/first_use.h"

Test test_on_entry(const Outline *outline, uint32_t index) {
    const IndexVec *predecessors = &outline->graph.blocks[index].predecessors;
    const OutlineBlock *before =
        predecessors->count == 1 ? &outline->blocks[predecessors->items[0]] : NULL;
    if (!before || !before->operand || before->terminator->opcode != OP_BRANCH) {
        return (Test){0};
    }
    Test test = term_as_test(before->operand);
    if (outline->graph.blocks[predecessors->items[0]].successors.items[0].target != index) {
        test = test_negated(test);
    }
    return test;
}

Test equality_on_entry(const Outline *outline, uint32_t index) {
    Test test = test_on_entry(outline, index);
    return test.operation == OPERATOR_EQUAL ? test : (Test){0};
}

static const Symbol *global_fixed_on_entry(const Outline *outline, uint32_t index) {
    const Term *subject = equality_on_entry(outline, index).subject;
    return subject && subject->kind == TERM_LOAD && subject->symbol->is_static
               ? subject->left->symbol
               : NULL;
}

static bool is_first_turn(const Outline *outline, uint32_t index) {
    Test test = equality_on_entry(outline, index);
    const Term *start =
        test.subject && term_is_counter(test.subject) ? test.subject->inputs.items[0] : NULL;
    return start && start->kind == TERM_CONSTANT && start->number == test.constant;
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
