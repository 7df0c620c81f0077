// Repairs that change a declaration.
#include <string.h>

#include "analyzer/repair/proposer.h"

static bool declares_one(const Shape *declaration) {
    unsigned count = 0;
    vec_each(child, &declaration->children) {
        count += same_string((*child)->field, "declarator");
    }
    return count == 1;
}

// The declarator of a plain scalar.
static const Shape *find_scalar(Proposer *proposer, const Variable *variable) {
    const Sketch *sketch = workshop_open(proposer->workshop, variable->at.file);
    ShapeVec names = shape_find(sketch ? sketch->root : NULL, "identifier field_identifier");
    vec_each(name, &names) {
        const Shape *own = shape_is((*name)->parent, "init_declarator") ? (*name)->parent : *name;
        const Shape *type = shape_field(own->parent, "type");
        if ((*name)->line == variable->at.line && same_string(shape_text(*name), variable->name) &&
            shape_is(own->parent, "declaration field_declaration") &&
            same_string((*name)->field, "declarator") &&
            shape_is(type, "primitive_type sized_type_specifier enum_specifier type_identifier") &&
            !strstr(shape_text(type), "float") && !strstr(shape_text(type), "double")) {
            return own;
        }
    }
    return NULL;
}

static void propose_atomic_for(Proposer *proposer, const Variable *variable) {
    const Shape *declarator = find_scalar(proposer, variable);
    ShapeVec others = shared_declarators(proposer);
    EditVec edits = {0};
    if (!declarator || !edit_qualify(&edits, declarator, "_Atomic ")) {
        return;
    }
    vec_each(other, &others) {
        if (*other != declarator && !edit_qualify(&edits, *other, "_Atomic ")) {
            return;
        }
    }
    propose(proposer, &edits, arena_printf(proposer->arena, "make `%s` atomic", variable->name));
}

void propose_atomic(Proposer *proposer) {
    vec_each(variable, proposer->workshop->variables) {
        if (same_string(variable->subject, proposer->finding->subject)) {
            propose_atomic_for(proposer, variable);
        }
    }
}

void propose_static_mutex(Proposer *proposer) {
    vec_each(lock, &proposer->finding->sides.items[0].held) {
        const Shape *acquire = statement_at(proposer, &lock->taken_at);
        const Shape *local = acquire ? local_named(acquire, lock->name) : NULL;
        EditVec edits = {0};
        if (local && ends_with(shape_text(shape_field(local, "value")), "_INITIALIZER") &&
            declares_one(local->parent) && !starts_with(shape_text(local->parent), "static")) {
            edit_range(&edits, local->sketch, local->parent->start, local->parent->start,
                       "static ");
            propose(proposer, &edits,
                    arena_printf(proposer->arena, "make `%s` static, so that all calls share it",
                                 lock->name));
        }
    }
}
