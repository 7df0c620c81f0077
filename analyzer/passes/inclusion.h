// A solver for inclusion constraints over the abstract memory, after Andersen.
//
// Invariant: a node lists a bounded number of places, which keeps the cost near linear. A node that
// would list more is open instead, and the objects that it leaves out are marked as lost. Loads and
// stores through an open node fall back on one place for each field of each record type.
#pragma once

#include "analyzer/passes/memory.h"

enum {
    MOST_PLACES = 32
};

typedef struct Inclusion Inclusion;
typedef struct Node Node;

// Hears of each target of a watched node, and with NULL that the node is open.
typedef void Watcher(void *context, void *subject, const Target *target);

Inclusion *inclusion_create(Memory *memory, Watcher *watcher, void *context);
// `pointee` filters the node's targets by type; it may be NULL.
Node *inclusion_node(Inclusion *solver, const Type *pointee);

void inclusion_add_target(Inclusion *solver, Node *node, const Target *target);
void inclusion_open(Inclusion *solver, Node *node);
void inclusion_copy(Inclusion *solver, Node *to, Node *from);
// `term` is a TERM_FIELD or a TERM_ELEMENT.
void inclusion_select(Inclusion *solver, Node *to, Node *base, const Term *term);
// `field` is the one that the address lies in, or NULL.
void inclusion_load(Inclusion *solver, Node *to, Node *address, const Field *field);
void inclusion_store(Inclusion *solver, Node *address, Node *value, const Field *field);
// A store that even a read-only object takes.
void inclusion_initialize(Inclusion *solver, const Target *place, Node *value, const Field *field);
void inclusion_watch(Inclusion *solver, Node *node, void *subject);
void inclusion_solve(Inclusion *solver);

// These are for a solved system.
const Pointers *inclusion_value(Inclusion *solver, Node *node);
// What a load through the listed targets of `address` gives.
const Pointers *inclusion_loaded(Inclusion *solver, const Pointers *address, const Field *field);
// All that is stored anywhere in the object.
const Pointers *inclusion_contents(Inclusion *solver, const Object *object);
// Whether a pointer to the object went where the solver does not follow it.
bool inclusion_has_lost(const Inclusion *solver, const Object *object);
