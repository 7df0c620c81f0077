// The shape of a function's control flow: what can be reached, dominators and loops.
//
// Invariant: blocks keep their numbers from the IR, so an edge to a block with no higher number is
// a back edge. A block ends at its first call of a function that never returns.
#pragma once

#include "analyzer/ir/ir.h"

typedef struct Loop Loop;

struct Loop {
    uint32_t index; // Within its function.
    uint32_t header;
    Loop *parent;
};

typedef struct {
    uint32_t target;
    uint32_t position; // Among the target's predecessors.
} FlowEdge;

typedef struct {
    bool is_reached;
    bool is_cut;                // Ends in a call that never returns.
    uint32_t instruction_count; // Of those that can run.
    Vec(FlowEdge) successors;   // In the order of the IR's.
    IndexVec predecessors;
    uint32_t dominator; // The immediate one; the entry has itself.
    Loop *loop;         // The innermost, or NULL.
} FlowBlock;

typedef struct {
    FlowBlock *blocks;
    uint32_t block_count, loop_count;
} FlowGraph;

// For each function of the program, whether no call of it returns.
bool *find_functions_that_never_return(Arena *arena, const Program *program);
FlowGraph flow_graph_build(Arena *arena, const Function *function, const bool *never_returns);
// For each block, those at which its dominance ends.
IndexVec *flow_graph_frontiers(Arena *arena, const FlowGraph *graph);
bool loop_contains(const Loop *loop, const FlowBlock *block);
// Whether every path to `second` passes `first`, as it does if they are the same.
bool flow_graph_dominates(const FlowGraph *graph, uint32_t first, uint32_t second);
