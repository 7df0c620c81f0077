// A picture as an engine describes it: what is in it, and not how it looks. Labels are plain text.
#pragma once

#include "base/vec.h"
#include "core/location.h"

// Against an earlier run's graph. Engines leave it alone.
typedef enum {
    CHANGE_NONE,
    CHANGE_ADDED,
    CHANGE_REMOVED,
} Change;

typedef struct {
    const char *label;
    Location at;
    uint32_t lane; // An index into the graph's lanes, if it has any.
    bool at_fault;
    Change change;
} GraphNode;

typedef struct {
    uint32_t from, to; // Indexes into the graph's nodes.
    const char *label; // May be NULL.
    bool at_fault;
    Change change;
} GraphEdge;

// With lanes, each node stands in its lane's column, and below the node before it.
typedef struct {
    const char *name; // Its file name, without an ending.
    const char *title;
    StringVec lanes;
    Vec(GraphNode) nodes;
    Vec(GraphEdge) edges;
    bool is_compared; // With an earlier run's.
} Graph;

typedef Vec(Graph) GraphVec;
