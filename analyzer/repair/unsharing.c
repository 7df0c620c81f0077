// Repairs that give each thread a copy of its own.
#include <string.h>

#include "analyzer/repair/proposer.h"

typedef struct {
    const char *name;
    const char *type, *buffer, *extent;
    bool is_continued; // One call goes on from the last, so they share one buffer.
} Reentrant;

static const Reentrant reentrants[] = {
    {"gmtime", "struct tm ", "tm_buffer", ""},
    {"localtime", "struct tm ", "local_tm", ""},
    {"ctime", "char ", "time_text", "[26]"},
    {"asctime", "char ", "tm_text", "[26]"},
    {"strtok", "char *", "next_token", " = NULL", .is_continued = true},
};

// These keep no pointer that they are given.
static const char *const readers[] = {
    "strftime", "asctime", "mktime", "timegm", "printf", "fprintf", "snprintf",
    "sprintf",  "dprintf", "syslog", "puts",   "fputs",  "strcpy",  "strncpy",
    "strcat",   "strdup",  "strlen", "strcmp", "memcpy", "write",   "assert"};

static bool is_call_of(const Shape *call, const char *name) {
    return same_string(shape_text(shape_field(call, "function")), name);
}

static bool is_used_in_place(const Shape *pointer) {
    const Shape *whole = pointer->parent;
    for (size_t i = 0; shape_is(whole, "argument_list") && i < COUNT_OF(readers); i++) {
        if (is_call_of(whole->parent, readers[i])) {
            return true;
        }
    }
    bool is_followed = shape_is(whole, "field_expression subscript_expression") ||
                       (shape_is(whole, "pointer_expression") && shape_text(whole)[0] == '*');
    return is_followed
               ? !starts_with(shape_text(whole->parent), "&")
               : shape_is(whole, "unary_expression") || same_string(whole->field, "condition") ||
                     (shape_is(whole, "binary_expression") && strchr(shape_text(whole), '='));
}

// A buffer on the stack serves only if no pointer to it leaves the function.
static bool stays_local(const Shape *call) {
    const Shape *whole = call->parent;
    const Shape *holder = shape_is(whole, "init_declarator")         ? declared_name(whole)
                          : shape_is(whole, "assignment_expression") ? shape_field(whole, "left")
                                                                     : NULL;
    if (!holder) {
        return is_used_in_place(call);
    }
    const Shape *local =
        shape_is(whole, "init_declarator") ? whole : local_named(call, shape_text(holder));
    bool stays = local && !starts_with(shape_text(local->parent), "static");
    ShapeVec names = shape_find(function_around(call), "identifier");
    vec_each(name, &names) {
        stays &= !same_string(shape_text(*name), shape_text(holder)) ||
                 same_string((*name)->field, "declarator") || *name == holder ||
                 is_used_in_place(*name);
    }
    return stays;
}

static bool begins_afresh(const Shape *call) {
    const Shape *list = shape_field(call, "arguments");
    return list->children.count && !shape_is(list->children.items[0], "null number_literal");
}

static void give_buffers(EditVec *edits, const Shape *function, const Reentrant *callee) {
    Arena *arena = function->sketch->arena;
    const Shape *body = shape_field(function, "body");
    ShapeVec calls = shape_find(body, "call_expression");
    const char *buffer = NULL;
    vec_each(each, &calls) {
        const Shape *call = *each;
        if (!is_call_of(call, callee->name)) {
            continue;
        }
        if (!callee->is_continued && !stays_local(call)) {
            return;
        }
        if (!buffer || !callee->is_continued) {
            buffer = unused_name(function,
                                 buffer ? arena_printf(arena, "%s_%u", callee->buffer, call->line)
                                        : callee->buffer);
            edit_surround(edits, (Span){body->children.items[0], body->children.items[0]},
                          arena_printf(arena, "%s%s%s;", callee->type, buffer, callee->extent),
                          NULL);
        }
        uint32_t name_end = shape_field(call, "function")->end;
        edit_range(edits, call->sketch, name_end, name_end, "_r");
        edit_range(edits, call->sketch, call->end - 1, call->end - 1,
                   arena_printf(arena, ", %s%s", callee->extent[0] == '[' ? "" : "&", buffer));
    }
}

// Those of its places, each once.
static ShapeVec functions_at_fault(Proposer *proposer) {
    ShapeVec functions = {0};
    for (uint32_t i = 0; i < finding_place_count(proposer->finding); i++) {
        const Shape *own =
            function_around(statement_at(proposer, &finding_place(proposer->finding, i)->at));
        vec_each(known, &functions) {
            own = *known == own ? NULL : own;
        }
        if (own) {
            vec_push(proposer->arena, &functions, own);
        }
    }
    return functions;
}

// Whether some function goes on from a call that another has made.
static bool is_handed_on(Proposer *proposer, const Reentrant *callee) {
    vec_each(sketch, &proposer->workshop->sketches) {
        ShapeVec functions = shape_find((*sketch)->root, "function_definition");
        vec_each(function, &functions) {
            const Shape *first = find_call(*function, callee->name, NULL);
            if (first && !begins_afresh(first)) {
                return true;
            }
        }
    }
    return false;
}

void propose_own_buffers(Proposer *proposer) {
    if (!starts_with(proposer->finding->subject, "static ")) {
        return;
    }
    ShapeVec functions = functions_at_fault(proposer);
    EditVec edits = {0};
    for (size_t i = 0; i < COUNT_OF(reentrants); i++) {
        vec_each(function, &functions) {
            if (!reentrants[i].is_continued || !is_handed_on(proposer, &reentrants[i])) {
                give_buffers(&edits, *function, &reentrants[i]);
            }
        }
    }
    propose(proposer, &edits, "call the `_r` form, with a buffer on the stack");
}

// Each use of the parameter must be `*(type *)parameter`, and only read.
static bool take_by_value(EditVec *edits, const Shape *routine, const char *type) {
    ShapeVec parameters = shape_find(shape_field(routine, "declarator"), "parameter_declaration");
    ShapeVec names = shape_find(shape_field(routine, "body"), "identifier");
    const char *parameter =
        parameters.count ? shape_text(declared_name(shape_field(parameters.items[0], "declarator")))
                         : "";
    vec_each(name, &names) {
        const Shape *use = (*name)->parent->parent;
        if (!same_string(shape_text(*name), parameter)) {
            continue;
        }
        use = shape_is(use, "parenthesized_expression") ? use->parent : use;
        if (!shape_is((*name)->parent, "cast_expression") || !shape_is(use, "pointer_expression") ||
            shape_text(use)[0] != '*' || shape_is(use->parent, "update_expression") ||
            (shape_is(use->parent, "assignment_expression") && same_string(use->field, "left"))) {
            return false;
        }
        edit_replace(edits, use,
                     arena_printf(routine->sketch->arena, "(%s)(long)%s", type, parameter));
    }
    return edits->count > 0;
}

// NULL unless the start is the only place that names it.
static const Shape *routine_of(const Shape *start) {
    const char *wanted = shape_text(shape_field(start, "arguments")->children.items[2]);
    ShapeVec names = shape_find(start->sketch->root, "identifier");
    const Shape *routine = NULL;
    vec_each(name, &names) {
        if (same_string(shape_text(*name), wanted) && function_around(*name) &&
            !shape_holds(start, *name)) {
            routine = function_around(*name);
            if (!shape_holds(shape_field(routine, "declarator"), *name)) {
                return NULL;
            }
        }
    }
    return routine;
}

static bool is_whole_number(const Shape *declarator) {
    const char *type = shape_text(shape_field(declarator->parent, "type"));
    return shape_is(shape_field(declarator->parent, "type"),
                    "primitive_type sized_type_specifier") &&
           !strstr(type, "float") && !strstr(type, "double") &&
           !shape_find(declarator, "pointer_declarator").count;
}

static void propose_value_for(Proposer *proposer, const Shape *start, const char *counter) {
    const Shape *list = shape_field(start, "arguments");
    if (!is_call_of(start, "pthread_create") || list->children.count != 4) {
        return;
    }
    const Shape *argument = list->children.items[3];
    const Shape *address =
        shape_is(argument, "cast_expression") ? shape_field(argument, "value") : argument;
    const Shape *local = local_named(start, counter);
    const Shape *routine = routine_of(start);
    EditVec edits = {0};
    if (local && routine && is_whole_number(local) &&
        same_string(shape_text(address), arena_printf(proposer->arena, "&%s", counter)) &&
        take_by_value(&edits, routine, shape_text(shape_field(local->parent, "type")))) {
        edit_replace(&edits, argument, arena_printf(proposer->arena, "(void *)(long)%s", counter));
        propose(proposer, &edits,
                arena_printf(proposer->arena, "give each thread the value of `%s`, not its address",
                             counter));
    }
}

void propose_own_argument(Proposer *proposer) {
    vec_each(side, &proposer->finding->sides) {
        const Shape *loop = statement_at(proposer, &side->at);
        ShapeVec calls =
            shape_find(shape_is(loop, "for_statement") ? loop : NULL, "call_expression");
        vec_each(call, &calls) {
            propose_value_for(proposer, *call, last_name(proposer->arena, side->object));
        }
    }
}
