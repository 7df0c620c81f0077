// What a trace says about the runs that are possible: the events that matter to other threads, and
// the order that each needs.
//
// Invariant: model_precedes(a, b) holds only if every reordering that has b also has a before it.
#pragma once

#include "base/map.h"
#include "witness/trace/trace.h"

// A synchronisation operation, an annotation, or an access to memory that is shared.
typedef struct {
    const Event *event;
    const uint32_t *clock; // Its length, then for each thread how many nodes precede this one.
    const uint32_t *past;  // The same, if every read is to keep its write.
    uint32_t thread, position;
    uint32_t lockset; // Held just before it.
    uint32_t section; // That it begins or ends, or NONE.
    uint32_t first_edge, edge_count;
    uint32_t first_use, use_count;
} Node;

// Bytes that every access touches all or none of, for the lifetime of one object.
typedef struct {
    IndexVec writes; // Uses, in the order of the trace.
    uint32_t initial_value;
} Cell;

// A node's touch of a cell. Values are numbered: equal numbers mean equal contents.
typedef struct {
    uint32_t node, cell;
    uint32_t writer; // The use that last wrote the cell, or NONE.
    uint32_t seen;   // NONE unless it reads.
    uint32_t stored; // NONE unless it writes.
} Use;

// Who stores a value.
typedef struct {
    uint32_t first_writer; // A node, or NONE if the cell starts with the value.
    bool has_many_threads, is_nonzero;
} Value;

// A critical section.
typedef struct {
    uint32_t lock;
    uint32_t acquire, release; // The release may be NONE.
    bool shared;
} Section;

// The sections of one thread on one lock, those that only read apart.
typedef struct {
    uint32_t thread;
    bool shared;
    IndexVec sections;
} LockUser;

typedef Vec(LockUser) LockUserVec;

// If `node` runs, `first` comes before `second`: a wait before its signal, or a failed try before
// the release.
typedef struct {
    uint32_t node, first, second;
} Guard;

typedef struct {
    const Trace *trace;
    Vec(Node) nodes;   // In the order of the trace.
    IndexVec *threads; // Each thread's nodes.
    uint32_t thread_count;
    IndexVec edges; // For each node, those in other threads that it needs.
    Vec(Cell) cells;
    Vec(Use) uses;
    Vec(Value) values;
    Vec(Section) sections; // In the order of their acquires.
    uint32_t lock_count;
    LockUserVec *lock_users; // For each lock.
    uint32_t *last_locksets; // For each thread, at its end.
    Vec(Guard) guards;
    bool has_semaphores;
    Interner locksets;    // Sorted arrays of `lock * 2 + shared`. The first is empty.
    uint64_t events_left; // How many of the trace's last events were too much to take in.
} Model;

Model *model_build(Arena *arena, const Trace *trace);

static inline bool model_precedes(const Model *model, uint32_t first, uint32_t second) {
    const Node *earlier = &model->nodes.items[first];
    const Node *later = &model->nodes.items[second];
    if (earlier->thread == later->thread) {
        return earlier->position < later->position;
    }
    return earlier->thread < later->clock[0] &&
           earlier->position < later->clock[1 + earlier->thread];
}

// The node before it in its thread. Only a thread's start has none.
static inline uint32_t model_previous(const Model *model, uint32_t index) {
    const Node *node = &model->nodes.items[index];
    return node->position ? model->threads[node->thread].items[node->position - 1] : NONE;
}

// Whether nothing that is already known keeps two threads from standing at these nodes at once.
bool model_may_meet(const Model *model, uint32_t first, uint32_t second);
bool model_locksets_exclude(const Model *model, uint32_t first, uint32_t second);
const uint32_t *model_lockset(const Model *model, uint32_t lockset, uint32_t *count);
// The position in the cell's writes of the first whose node is not before `node`.
uint32_t cell_first_write_from(const Model *model, const Cell *cell, uint32_t node);

// Runs its body with `use` pointing at each of the node's uses.
// NOLINTBEGIN(bugprone-macro-parentheses): `use` is a name being declared.
#define each_use(use, model, node)                                 \
    for (const Use *use = (model)->uses.items + (node)->first_use; \
         use < (model)->uses.items + (node)->first_use + (node)->use_count; use++)
// NOLINTEND(bugprone-macro-parentheses)
