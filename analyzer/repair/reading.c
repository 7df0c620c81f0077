// What repairs ask of the code as it is written.
#include <ctype.h>
#include <string.h>

#include "analyzer/repair/proposer.h"

const Shape *function_around(const Shape *shape) {
    return shape_around(shape, "function_definition");
}

const Shape *statement_at(Proposer *proposer, const Location *at) {
    const Sketch *sketch = workshop_open(proposer->workshop, at->file);
    ShapeVec statements = shape_find(sketch ? sketch->root : NULL, STATEMENTS);
    const Shape *found = NULL;
    vec_each(each, &statements) {
        const Shape *own = *each;
        uint32_t column = 1;
        while (column <= own->start && own->sketch->text.data[own->start - column] != '\n') {
            column++;
        }
        bool has_begun = own->line < at->line || (own->line == at->line && column <= at->column) ||
                         (own->line == at->line && (!found || found->line < at->line));
        if (has_begun && own->end_line >= at->line &&
            !(shape_is(own, "declaration") && shape_is(own->parent, "for_statement"))) {
            found = own;
        }
    }
    return function_around(found) ? found : NULL;
}

bool is_in_block(const Shape *statement) {
    return shape_is(statement->parent, "labeled_statement")
               ? is_in_block(statement->parent)
               : shape_is(statement->parent, "compound_statement case_statement preproc_if "
                                             "preproc_ifdef preproc_else translation_unit");
}

const Shape *statement_beside(const Shape *statement, int direction) {
    const Shape *block = statement->parent;
    for (uint32_t i = 0; is_in_block(statement) && i < block->children.count; i++) {
        uint32_t other = i + (uint32_t)direction;
        if (block->children.items[i] == statement && other < block->children.count &&
            !block->children.items[other]->field) {
            return block->children.items[other];
        }
    }
    return NULL;
}

static const Shape *expression_of(const Shape *statement) {
    return shape_is(statement, "expression_statement") && statement->children.count
               ? statement->children.items[0]
               : NULL;
}

const Shape *plain_assignment(const Shape *statement) {
    const Shape *value = expression_of(statement);
    if (!shape_is(value, "assignment_expression")) {
        return NULL;
    }
    const char *rest = value->sketch->text.data + shape_field(value, "left")->end;
    return rest[strspn(rest, " \t\r\n")] == '=' ? value : NULL;
}

static const Shape *call_of(const Shape *statement) {
    const Shape *value = expression_of(statement);
    value = shape_is(value, "cast_expression") ? shape_field(value, "value") : value;
    return shape_is(value, "call_expression") ? value : NULL;
}

const char *callee_of(const Shape *statement) {
    return shape_text(shape_field(call_of(statement), "function"));
}

const Shape *call_argument(const Shape *statement, uint32_t index) {
    const Shape *list = shape_field(call_of(statement), "arguments");
    return list && index < list->children.count ? list->children.items[index] : NULL;
}

static bool has_any(const char *name, const char *const *parts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcasestr(name, parts[i])) {
            return true;
        }
    }
    return false;
}

bool is_release(const Shape *statement) {
    return strcasestr(callee_of(statement), "unlock") != NULL;
}

bool is_acquire(const Shape *statement) {
    static const char *const others[] = {"unlock", "try",   "init",  "destroy",
                                         "block",  "clock", "locked"};
    const char *name = callee_of(statement);
    return strcasestr(name, "lock") && !has_any(name, others, COUNT_OF(others));
}

const Shape *acquire_before(const Shape *statement) {
    ShapeVec all = shape_find(function_around(statement), "expression_statement");
    const Shape *acquire = NULL;
    vec_each(other, &all) {
        if ((*other)->start < statement->start && shape_holds((*other)->parent, statement)) {
            acquire = is_acquire(*other) ? *other : is_release(*other) ? NULL : acquire;
        }
    }
    return acquire;
}

const Shape *release_of(const Shape *acquire) {
    const Shape *scopes[] = {function_around(acquire), acquire->sketch->root};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        ShapeVec statements = shape_find(scopes[i], "expression_statement");
        vec_each(other, &statements) {
            if (is_release(*other) && (i || (*other)->start > acquire->start) &&
                same_string(shape_text(shape_field(call_of(*other), "arguments")),
                            shape_text(shape_field(call_of(acquire), "arguments")))) {
                return *other;
            }
        }
    }
    return NULL;
}

static bool is_of_name(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

const char *last_name(Arena *arena, const char *spelling) {
    const char *name = "";
    size_t length = 0;
    int depth = 0;
    for (const char *next = spelling ? spelling : ""; *next; next++) {
        depth += (*next == '[') - (*next == ']');
        if (!depth && is_of_name(*next)) {
            bool goes_on = next == name + length;
            name = goes_on ? name : next;
            length = goes_on ? length + 1 : 1;
        }
    }
    return arena_strndup(arena, name, length);
}

bool side_holds(Arena *arena, const Side *place, const char *name) {
    vec_each(lock, &place->held) {
        if (!lock->shared && same_string(last_name(arena, lock->name), name)) {
            return true;
        }
    }
    return false;
}

const Shape *declared_name(const Shape *declarator) {
    while (declarator && !shape_is(declarator, "identifier field_identifier")) {
        declarator = shape_is(declarator, "parenthesized_declarator") && declarator->children.count
                         ? declarator->children.items[0]
                         : shape_field(declarator, "declarator");
    }
    return declarator;
}

// Their declarators, the innermost last.
static ShapeVec locals_at(const Shape *place) {
    ShapeVec declarations = shape_find(function_around(place), "declaration parameter_declaration");
    ShapeVec locals = {0};
    vec_each(each, &declarations) {
        const Shape *own = *each;
        bool is_seen = own->end <= place->start &&
                       (shape_is(own, "parameter_declaration") || shape_holds(own->parent, place));
        vec_each(child, &own->children) {
            if (is_seen && same_string((*child)->field, "declarator") && declared_name(*child)) {
                vec_push(place->sketch->arena, &locals, *child);
            }
        }
    }
    return locals;
}

const Shape *local_named(const Shape *place, const char *name) {
    ShapeVec locals = locals_at(place);
    for (uint32_t i = locals.count; i--;) {
        if (same_string(shape_text(declared_name(locals.items[i])), name)) {
            return locals.items[i];
        }
    }
    return NULL;
}

const Shape *global_named(const Sketch *sketch, const char *name) {
    ShapeVec declarations = shape_find(sketch->root, "declaration");
    vec_each(declaration, &declarations) {
        vec_each(child, &(*declaration)->children) {
            if (!function_around(*child) && same_string((*child)->field, "declarator") &&
                same_string(shape_text(declared_name(*child)), name)) {
                return *child;
            }
        }
    }
    return NULL;
}

static const char *type_of(const Shape *declarator) {
    Text text = {.arena = declarator->sketch->arena};
    text_add(&text, shape_text(shape_field(declarator->parent, "type")));
    for (const Shape *part = declared_name(declarator); part != declarator->parent;
         part = part->parent) {
        text_add(&text, shape_is(part, "pointer_declarator array_declarator") ? "*" : "");
    }
    return text_string(&text);
}

// One that the statement uses comes first, and then one of the same name.
static const char *counterpart(const Shape *local, const Shape *place) {
    ShapeVec locals = locals_at(place);
    ShapeVec used = shape_find(place, "identifier");
    const char *best = NULL;
    int best_score = 0;
    vec_each(other, &locals) {
        const char *name = shape_text(declared_name(*other));
        int score = 1 + same_string(name, shape_text(declared_name(local)));
        vec_each(use, &used) {
            score |= same_string(shape_text(*use), name) ? 4 : 0;
        }
        if (score > best_score && *other && same_string(type_of(*other), type_of(local))) {
            best = name;
            best_score = score;
        }
    }
    return best;
}

const char *text_for_place(const Shape *shape, const Shape *place) {
    const char *data = shape->sketch->text.data;
    ShapeVec names = shape_find(shape, "identifier");
    Text text = {.arena = shape->sketch->arena};
    uint32_t done = shape->start;
    vec_each(name, &names) {
        const Shape *local = local_named(shape, shape_text(*name));
        if (!local || local == local_named(place, shape_text(*name))) {
            continue;
        }
        const char *other = counterpart(local, place);
        if (!other) {
            return NULL;
        }
        text_add_bytes(&text, data + done, (*name)->start - done);
        text_add(&text, other);
        done = (*name)->end;
    }
    text_add_bytes(&text, data + done, shape->end - done);
    return text_string(&text);
}

static const Shape *child_holding(const Shape *outer, const Shape *inner) {
    while (inner->parent != outer) {
        inner = inner->parent;
    }
    return inner;
}

Span span_with(Span span, const Shape *statement) {
    if (!span.first) {
        return (Span){statement, statement};
    }
    const Shape *first = statement->start < span.first->start ? statement : span.first;
    const Shape *last = statement->end > span.last->end ? statement : span.last;
    const Shape *common = first;
    while (common && !shape_holds(common, last)) {
        common = common->parent;
    }
    if (shape_is(common, "compound_statement case_statement") && common != first &&
        !shape_is(child_holding(common, last), "case_statement")) {
        return (Span){child_holding(common, first), child_holding(common, last)};
    }
    common = shape_around(common, STATEMENTS);
    return (Span){common, common};
}

ShapeVec span_find(Span span, const char *kinds) {
    ShapeVec all = shape_find(span.first->parent, kinds);
    ShapeVec within = {0};
    vec_each(shape, &all) {
        if ((*shape)->start >= span.first->start && (*shape)->end <= span.last->end) {
            vec_push(span.first->sketch->arena, &within, *shape);
        }
    }
    return within;
}

bool shape_mentions(const Shape *shape, const char *name) {
    size_t length = strlen(name);
    if (!shape ||
        !memmem(shape->sketch->text.data + shape->start, shape->end - shape->start, name, length)) {
        return false;
    }
    bool mentions =
        shape_is(shape, "identifier field_identifier") && shape->end - shape->start == length;
    vec_each(child, &shape->children) {
        mentions = mentions || shape_mentions(*child, name);
    }
    return mentions;
}

ShapeVec span_exits(Span span) {
    ShapeVec jumps = span_find(span, JUMPS);
    ShapeVec exits = {0};
    vec_each(jump, &jumps) {
        const Shape *goal = shape_is(*jump, "break_statement")
                                ? shape_around(*jump, LOOPS " switch_statement")
                            : shape_is(*jump, "continue_statement") ? shape_around(*jump, LOOPS)
                                                                    : NULL;
        if (!goal || goal->start < span.first->start) {
            vec_push(span.first->sketch->arena, &exits, *jump);
        }
    }
    return exits;
}

bool span_can_be_held(Span span) {
    if (!span.first || span_find(span, "labeled_statement preproc_if preproc_ifdef ERROR").count ||
        shape_is(span.first, "case_statement") || shape_is(span.last, "case_statement")) {
        return false;
    }
    ShapeVec calls = span_find(span, "call_expression");
    vec_each(call, &calls) {
        if (call_may_wait(*call)) {
            return false;
        }
    }
    return true;
}

const char *function_name(const Shape *function) {
    return shape_text(declared_name(shape_field(function, "declarator")));
}
