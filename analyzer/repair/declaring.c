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
    if (!declarator || !declares_one(declarator->parent)) {
        return;
    }
    const Shape *type = shape_field(declarator->parent, "type");
    EditVec edits = {0};
    edit_range(&edits, type->sketch, type->start, type->start, "_Atomic ");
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

// A buffer on the stack serves only if the pointer to it stays in the function.
static void give_buffer(EditVec *edits, const Shape *call) {
    const Shape *name = shape_field(call, "function");
    const Shape *function = function_around(call);
    const Shape *body = shape_field(function, "body");
    const Shape *place = shape_field(call->parent, "left");
    Arena *arena = call->sketch->arena;
    if ((!same_string(shape_text(name), "gmtime") && !same_string(shape_text(name), "localtime")) ||
        !body || (place && !local_named(call, shape_text(place))) ||
        same_string(shape_text(shape_field(function, "type")), "struct tm")) {
        return;
    }
    const char *buffer = unused_name(
        function,
        edits->count ? arena_printf(arena, "tm_buffer_%u", edits->count / 3 + 1) : "tm_buffer");
    edit_surround(edits, (Span){body->children.items[0], body->children.items[0]},
                  arena_printf(arena, "struct tm %s;", buffer), NULL);
    edit_range(edits, call->sketch, name->end, name->end, "_r");
    edit_range(edits, call->sketch, call->end - 1, call->end - 1,
               arena_printf(arena, ", &%s", buffer));
}

void propose_own_buffers(Proposer *proposer) {
    EditVec edits = {0};
    const Sketch *sketch =
        workshop_open(proposer->workshop, proposer->finding->sides.items[0].at.file);
    ShapeVec calls = shape_find(sketch ? sketch->root : NULL, "call_expression");
    vec_each(call, &calls) {
        if (strstr(proposer->finding->subject, "gmtime") &&
            finding_touches_line(proposer->finding,
                                 &(Location){(*call)->sketch->path, (*call)->line})) {
            give_buffer(&edits, *call);
        }
    }
    propose(proposer, &edits, "call the `_r` form, with a buffer on the stack");
}
