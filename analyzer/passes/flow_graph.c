#include "analyzer/passes/flow_graph.h"

enum {
    DEEPEST_FATAL_WRAPPER = 6
};

// The number of instructions up to and with the first call that never returns, or 0.
static uint32_t find_cut(const Block *block, const bool *never_returns) {
    for (uint32_t i = 0; i < block->instructions.count; i++) {
        const Instruction *call = &block->instructions.items[i];
        if (call->opcode == OP_CALL && call->operands[0].kind == VALUE_FUNCTION &&
            never_returns[call->operands[0].function.index]) {
            return i + 1;
        }
    }
    return 0;
}

static bool can_return(Arena *scratch, const Function *function, const bool *never_returns) {
    bool *seen = arena_array(scratch, bool, function->blocks.count);
    IndexVec pending = {0};
    vec_push(scratch, &pending, 0);
    while (pending.count) {
        const Block *block = &function->blocks.items[vec_pop(&pending)];
        if (find_cut(block, never_returns)) {
            continue;
        }
        if (block_terminator(block)->opcode == OP_RETURN) {
            return true;
        }
        vec_each(next, &block->successors) {
            if (!seen[next->index]) {
                seen[next->index] = true;
                vec_push(scratch, &pending, next->index);
            }
        }
    }
    return false;
}

bool *find_functions_that_never_return(Arena *arena, const Program *program) {
    bool *never_returns = arena_array(arena, bool, program->functions.count);
    bool changed = true;
    for (int round = 0; changed && round < DEEPEST_FATAL_WRAPPER; round++) {
        Arena *scratch = arena_create();
        changed = false;
        for (uint32_t i = 0; i < program->functions.count; i++) {
            const Function *function = &program->functions.items[i];
            if (!never_returns[i] && function->is_defined &&
                !can_return(scratch, function, never_returns)) {
                never_returns[i] = changed = true;
            }
        }
        arena_destroy(scratch);
    }
    return never_returns;
}

static void link_blocks(Arena *arena, FlowGraph *graph, const Function *function,
                        const bool *never_returns) {
    graph->blocks[0].is_reached = true;
    for (uint32_t i = 0; i < graph->block_count; i++) {
        FlowBlock *block = &graph->blocks[i];
        const Block *source = &function->blocks.items[i];
        if (!block->is_reached) {
            continue;
        }
        uint32_t cut = never_returns ? find_cut(source, never_returns) : 0;
        block->is_cut = cut != 0;
        block->instruction_count = cut ? cut : source->instructions.count;
        for (uint32_t j = 0; !cut && j < source->successors.count; j++) {
            uint32_t target = source->successors.items[j].index;
            FlowBlock *next = &graph->blocks[target];
            next->is_reached = true;
            vec_push(arena, &block->successors, (FlowEdge){target, next->predecessors.count});
            vec_push(arena, &next->predecessors, i);
        }
    }
}

// A cut can leave a block that only a later one leads to, through a `goto` into a loop.
static bool cuts_spoil_order(const FlowGraph *graph) {
    for (uint32_t i = 0; i < graph->block_count; i++) {
        if (graph->blocks[i].is_reached && !graph->blocks[i].instruction_count) {
            return true;
        }
    }
    return false;
}

static uint32_t common_dominator(const FlowGraph *graph, uint32_t left, uint32_t right) {
    while (left != right) {
        if (left > right) {
            left = graph->blocks[left].dominator;
        } else {
            right = graph->blocks[right].dominator;
        }
    }
    return left;
}

// Cooper, Harvey and Kennedy's iteration. Its first round can only use forward edges.
static bool refine_dominators(FlowGraph *graph, bool is_first_round) {
    bool changed = is_first_round;
    for (uint32_t i = 1; i < graph->block_count; i++) {
        FlowBlock *block = &graph->blocks[i];
        if (!block->is_reached) {
            continue;
        }
        uint32_t dominator = block->predecessors.items[0];
        for (uint32_t j = block->predecessors.count; j-- > 1;) {
            uint32_t other = block->predecessors.items[j];
            if (other < i || !is_first_round) {
                dominator = common_dominator(graph, dominator, other);
            }
        }
        changed |= dominator != block->dominator;
        block->dominator = dominator;
    }
    return changed;
}

// Walks back from the latches. Inner loops are found first, and are stepped over as a whole.
static void collect_loop(Arena *arena, FlowGraph *graph, Loop *loop, IndexVec *pending) {
    graph->blocks[loop->header].loop = loop;
    while (pending->count) {
        uint32_t index = vec_pop(pending);
        Loop *outermost = graph->blocks[index].loop;
        while (outermost && outermost->parent) {
            outermost = outermost->parent;
        }
        if (index < loop->header || outermost == loop) {
            continue;
        }
        if (outermost) {
            outermost->parent = loop;
            index = outermost->header;
        } else {
            graph->blocks[index].loop = loop;
        }
        vec_append(arena, pending, &graph->blocks[index].predecessors);
    }
}

static void find_loops(Arena *arena, FlowGraph *graph) {
    IndexVec pending = {0};
    for (uint32_t header = graph->block_count; header-- > 0;) {
        vec_each(latch, &graph->blocks[header].predecessors) {
            if (*latch >= header) {
                vec_push(arena, &pending, *latch);
            }
        }
        if (pending.count) {
            Loop *loop = arena_new(arena, Loop);
            *loop = (Loop){.index = graph->loop_count++, .header = header};
            collect_loop(arena, graph, loop, &pending);
        }
    }
}

FlowGraph flow_graph_build(Arena *arena, const Function *function, const bool *never_returns) {
    FlowGraph graph = {.block_count = function->blocks.count};
    graph.blocks = arena_array(arena, FlowBlock, graph.block_count);
    link_blocks(arena, &graph, function, never_returns);
    if (cuts_spoil_order(&graph)) {
        graph.blocks = arena_array(arena, FlowBlock, graph.block_count);
        link_blocks(arena, &graph, function, NULL);
    }
    for (bool is_first = true; refine_dominators(&graph, is_first);) {
        is_first = false;
    }
    find_loops(arena, &graph);
    return graph;
}

IndexVec *flow_graph_frontiers(Arena *arena, const FlowGraph *graph) {
    IndexVec *frontiers = arena_array(arena, IndexVec, graph->block_count);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const FlowBlock *block = &graph->blocks[i];
        vec_each(predecessor, &block->predecessors) {
            for (uint32_t runner = *predecessor; runner != block->dominator;
                 runner = graph->blocks[runner].dominator) {
                if (frontiers[runner].count && vec_last(&frontiers[runner]) == i) {
                    break;
                }
                vec_push(arena, &frontiers[runner], i);
            }
        }
    }
    return frontiers;
}

bool loop_contains(const Loop *loop, const FlowBlock *block) {
    const Loop *around = block->loop;
    while (around && around != loop) {
        around = around->parent;
    }
    return around != NULL;
}

bool flow_graph_dominates(const FlowGraph *graph, uint32_t first, uint32_t second) {
    while (second > first && graph->blocks[second].dominator < second) {
        second = graph->blocks[second].dominator;
    }
    return second == first;
}
