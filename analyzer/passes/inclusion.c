#include "analyzer/passes/inclusion.h"

#include "base/bits.h"
#include "base/map.h"

typedef enum {
    USE_AS_COPY,
    USE_AS_BASE,
    USE_AS_LOAD,
    USE_AS_STORE,
    USE_AS_WATCHED,
} NodeUseKind;

typedef struct NodeUse {
    NodeUseKind kind;
    Node *other;
    union {
        const Term *term;
        const Field *field;
        void *subject;
    };
    struct NodeUse *next;
} NodeUse;

struct Node {
    TargetVec targets;
    Vec(uint64_t) values; // A bit for each function and handle that it was offered.
    uint64_t signature;   // Has a bit of each place that it lists.
    NodeUse *uses;
    const Type *pointee;
    const Pointers *value; // Once solved and asked for.
    uint32_t number;
    uint32_t passed_on;   // How many of the targets all uses have seen.
    uint32_t place_count; // Functions and handles are not bounded.
    bool is_open, is_open_passed_on, is_queued;
};

typedef struct {
    Vec(Node *) cells;
    uint32_t value_number; // From 1, for a function or a handle.
    bool is_lost;
} ObjectState;

struct Inclusion {
    Arena *arena;
    Memory *memory;
    Watcher *watcher;
    void *context;
    Vec(Node *) queue;
    Vec(ObjectState) objects;
    Memo cells, loads;
    Vec(Node *) cells_by_target; // Spares most lookups in `cells`.
    IntMap copies;
    uint32_t node_count, value_count;
    Memo stored_in_field;   // By any store.
    Memo stored_in_unknown; // By a store through an open node.
    Node *empty;
    Node *unlisted; // All that is stored through an open node.
};

Node *inclusion_node(Inclusion *solver, const Type *pointee) {
    Node *node = arena_new(solver->arena, Node);
    node->pointee = pointee;
    node->number = solver->node_count++;
    return node;
}

Inclusion *inclusion_create(Memory *memory, Watcher *watcher, void *context) {
    Inclusion *solver = arena_new(memory->arena, Inclusion);
    *solver = (Inclusion){memory->arena, memory, watcher, context};
    solver->empty = inclusion_node(solver, NULL);
    solver->unlisted = inclusion_node(solver, NULL);
    return solver;
}

static ObjectState *state_of(Inclusion *solver, const Object *object) {
    while (solver->objects.count <= object->index) {
        vec_push(solver->arena, &solver->objects, (ObjectState){0});
    }
    return &solver->objects.items[object->index];
}

static void enqueue(Inclusion *solver, Node *node) {
    if (!node->is_queued) {
        node->is_queued = true;
        vec_push(solver->arena, &solver->queue, node);
    }
}

void inclusion_open(Inclusion *solver, Node *node) {
    if (!node->is_open) {
        node->is_open = true;
        enqueue(solver, node);
    }
}

static uint64_t signature_of(const Target *target) {
    return (uint64_t)1 << target->index % 64;
}

static bool lists(const Node *node, const Target *target) {
    if (!(node->signature & signature_of(target))) {
        return false;
    }
    vec_each(listed, &node->targets) {
        if (*listed == target) {
            return true;
        }
    }
    return false;
}

// Tells whether the function or handle is new to the node.
static bool offer_value(Inclusion *solver, Node *node, const Target *target) {
    ObjectState *state = state_of(solver, target->object);
    if (!state->value_number) {
        state->value_number = ++solver->value_count;
    }
    while (node->values.count <= state->value_number / 64) {
        vec_push(solver->arena, &node->values, 0);
    }
    bool is_new = !bits_has(node->values.items, state->value_number);
    bits_add(node->values.items, state->value_number);
    return is_new;
}

void inclusion_add_target(Inclusion *solver, Node *node, const Target *target) {
    if (node == solver->unlisted) {
        state_of(solver, target->object)->is_lost = true;
        return;
    }
    bool is_place = object_is_memory(target->object);
    bool is_known = is_place ? (node->place_count == MOST_PLACES && node->is_open &&
                                state_of(solver, target->object)->is_lost) ||
                                   lists(node, target)
                             : !offer_value(solver, node, target);
    if (is_known || !target_fits(solver->memory, target, node->pointee)) {
        return;
    }
    if (is_place && node->place_count == MOST_PLACES) {
        state_of(solver, target->object)->is_lost = true;
        inclusion_open(solver, node);
        return;
    }
    node->place_count += is_place;
    node->signature |= is_place ? signature_of(target) : 0;
    vec_push(solver->arena, &node->targets, target);
    enqueue(solver, node);
}

static Node *cell_of(Inclusion *solver, const Target *target) {
    while (solver->cells_by_target.count <= target->index) {
        vec_push(solver->arena, &solver->cells_by_target, NULL);
    }
    Node **known = &solver->cells_by_target.items[target->index];
    if (*known) {
        return *known;
    }
    void **slot = memo_slot(solver->arena, &solver->cells, target->object->index, target->offset);
    if (!*slot) {
        *slot = inclusion_node(solver, NULL);
        ObjectState *state = state_of(solver, target->object);
        vec_push(solver->arena, &state->cells, *slot);
    }
    return *known = *slot;
}

static Node *field_node(Inclusion *solver, Memo *nodes, const Field *field) {
    void **slot = memo_slot(solver->arena, nodes, KEY(field));
    if (!*slot) {
        const Type *type = field->type;
        *slot = inclusion_node(solver, type->kind == TYPE_POINTER ? type->target : NULL);
    }
    return *slot;
}

static const Target *selected(Memory *memory, const Target *target, const Term *term) {
    if (term->kind == TERM_FIELD) {
        return target_select_field(memory, target, term);
    }
    bool is_known = term->right->kind == TERM_CONSTANT;
    return target_select_element(memory, target, term, is_known ? &term->right->number : NULL);
}

static void pass_target(Inclusion *solver, const NodeUse *use, const Target *target) {
    bool is_place = object_is_memory(target->object);
    switch (use->kind) {
    case USE_AS_COPY:
        inclusion_add_target(solver, use->other, target);
        break;
    case USE_AS_BASE:
        target = selected(solver->memory, target, use->term);
        if (target) {
            inclusion_add_target(solver, use->other, target);
        }
        break;
    case USE_AS_LOAD:
        if (is_place) {
            inclusion_copy(solver, use->other, cell_of(solver, target));
        }
        break;
    case USE_AS_STORE:
        if (is_place && !target->object->is_read_only) {
            inclusion_copy(solver, cell_of(solver, target), use->other);
        }
        break;
    case USE_AS_WATCHED:
        solver->watcher(solver->context, use->subject, target);
        break;
    }
}

static void pass_openness(Inclusion *solver, const NodeUse *use) {
    if (use->kind == USE_AS_WATCHED) {
        solver->watcher(solver->context, use->subject, NULL);
    } else if (use->kind == USE_AS_STORE) {
        inclusion_copy(solver, solver->unlisted, use->other);
        if (use->field) {
            inclusion_copy(solver, field_node(solver, &solver->stored_in_unknown, use->field),
                           use->other);
        }
    } else if (use->kind == USE_AS_LOAD && use->field) {
        inclusion_copy(solver, use->other,
                       field_node(solver, &solver->stored_in_field, use->field));
    } else {
        inclusion_open(solver, use->other);
    }
}

// The use catches up with what the node has already passed on; the queue sees to the rest.
static void add_use(Inclusion *solver, Node *node, NodeUse wanted) {
    wanted.next = node->uses;
    NodeUse *use = node->uses = arena_copy(solver->arena, &wanted, sizeof wanted);
    for (uint32_t i = 0; i < node->passed_on; i++) {
        pass_target(solver, use, node->targets.items[i]);
    }
    if (node->is_open_passed_on) {
        pass_openness(solver, use);
    }
}

void inclusion_copy(Inclusion *solver, Node *to, Node *from) {
    uint32_t known = solver->copies.count;
    if (to != from && int_map_get_or_put(solver->arena, &solver->copies,
                                         pair_key(to->number, from->number), known) == known) {
        add_use(solver, from, (NodeUse){USE_AS_COPY, to});
    }
}

void inclusion_select(Inclusion *solver, Node *to, Node *base, const Term *term) {
    add_use(solver, base, (NodeUse){USE_AS_BASE, to, .term = term});
}

void inclusion_load(Inclusion *solver, Node *to, Node *address, const Field *field) {
    add_use(solver, address, (NodeUse){USE_AS_LOAD, to, .field = field});
    if (field) {
        inclusion_copy(solver, to, field_node(solver, &solver->stored_in_unknown, field));
    }
}

void inclusion_store(Inclusion *solver, Node *address, Node *value, const Field *field) {
    add_use(solver, address, (NodeUse){USE_AS_STORE, value, .field = field});
    if (field) {
        inclusion_copy(solver, field_node(solver, &solver->stored_in_field, field), value);
    }
}

void inclusion_initialize(Inclusion *solver, const Target *place, Node *value, const Field *field) {
    inclusion_copy(solver, cell_of(solver, place), value);
    if (field) {
        inclusion_copy(solver, field_node(solver, &solver->stored_in_field, field), value);
    }
}

void inclusion_watch(Inclusion *solver, Node *node, void *subject) {
    add_use(solver, node, (NodeUse){USE_AS_WATCHED, .subject = subject});
}

static void pass_on(Inclusion *solver, Node *node) {
    uint32_t first = node->passed_on;
    uint32_t end = node->passed_on = node->targets.count;
    bool has_opened = node->is_open && !node->is_open_passed_on;
    node->is_open_passed_on = node->is_open;
    node->is_queued = false;
    for (const NodeUse *use = node->uses; use; use = use->next) {
        for (uint32_t i = first; i < end; i++) {
            pass_target(solver, use, node->targets.items[i]);
        }
        if (has_opened) {
            pass_openness(solver, use);
        }
    }
}

void inclusion_solve(Inclusion *solver) {
    for (uint32_t next = 0; next < solver->queue.count; next++) {
        pass_on(solver, solver->queue.items[next]);
    }
    solver->queue.count = 0;
}

const Pointers *inclusion_value(Inclusion *solver, Node *node) {
    node = node ? node : solver->empty;
    if (!node->value) {
        node->value = pointers_make(solver->memory, &node->targets, node->is_open);
    }
    return node->value;
}

const Pointers *inclusion_loaded(Inclusion *solver, const Pointers *address, const Field *field) {
    void **slot = memo_slot(solver->arena, &solver->loads, KEY(address), KEY(field));
    if (!*slot) {
        const Pointers *value =
            inclusion_value(solver, memo_find(&solver->stored_in_unknown, KEY(field)));
        for (uint32_t i = 0; i < address->count; i++) {
            const Target *target = address->targets[i];
            Node *cell = memo_find(&solver->cells, target->object->index, target->offset);
            value = pointers_unite(solver->memory, value, inclusion_value(solver, cell));
        }
        *slot = (void *)value;
    }
    return *slot;
}

const Pointers *inclusion_contents(Inclusion *solver, const Object *object) {
    TargetVec targets = {0};
    const ObjectState *state = state_of(solver, object);
    vec_each(cell, &state->cells) {
        vec_append(solver->arena, &targets, &(*cell)->targets);
    }
    return pointers_make(solver->memory, &targets, false);
}

bool inclusion_has_lost(const Inclusion *solver, const Object *object) {
    return object->index < solver->objects.count && solver->objects.items[object->index].is_lost;
}
