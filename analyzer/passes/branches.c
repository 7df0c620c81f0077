#include "analyzer/passes/branches.h"

bool branch_controls(const Outline *outline, uint32_t block, const Event *event) {
    const FlowGraph *graph = &outline->graph;
    for (uint32_t i = 0;
         graph->blocks[block].successors.count > 1 && i < graph->blocks[block].successors.count;
         i++) {
        uint32_t next = graph->blocks[block].successors.items[i].target;
        if (next > block && graph->blocks[next].predecessors.count == 1 &&
            flow_graph_dominates(graph, next, event->block)) {
            return true;
        }
    }
    return false;
}

bool branch_leaves_loop(const Outline *outline, uint32_t block, const Loop *loop) {
    const FlowBlock *from = &outline->graph.blocks[block];
    for (uint32_t i = 0; loop && from->loop == loop && i < from->successors.count; i++) {
        if (!loop_contains(loop, &outline->graph.blocks[from->successors.items[i].target])) {
            return true;
        }
    }
    return false;
}

Test test_on_entry(const Outline *outline, uint32_t block) {
    const IndexVec *predecessors = &outline->graph.blocks[block].predecessors;
    const OutlineBlock *before =
        predecessors->count == 1 ? &outline->blocks[predecessors->items[0]] : NULL;
    if (!before || !before->operand || before->terminator->opcode != OP_BRANCH) {
        return (Test){0};
    }
    Test test = term_as_test(before->operand);
    if (outline->graph.blocks[predecessors->items[0]].successors.items[0].target != block) {
        test = test_negated(test);
    }
    return test;
}

Test equality_on_entry(const Outline *outline, uint32_t block) {
    Test test = test_on_entry(outline, block);
    return test.operation == OPERATOR_EQUAL ? test : (Test){0};
}

bool read_is_idle_poll(const Outline *outline, const Event *read) {
    const Loop *loop = event_loop(outline, read);
    Term *test = outline->blocks[read->block].operand;
    if (!loop || !test || term_as_test(test).subject != read->result ||
        (loop_contains(loop, &outline->graph.blocks[read->address->block]) &&
         !read->address->symbol->is_static) ||
        !branch_leaves_loop(outline, read->block, loop)) {
        return false;
    }
    for (uint32_t i = loop->header; i < outline->graph.block_count; i++) {
        const OutlineBlock *block = &outline->blocks[i];
        if (i != read->block && loop_contains(loop, &outline->graph.blocks[i]) && block->operand) {
            return false;
        }
    }
    vec_each(event, &outline->events) {
        if ((*event)->kind != EVENT_READ &&
            loop_contains(loop, &outline->graph.blocks[(*event)->block])) {
            return false;
        }
    }
    return true;
}
