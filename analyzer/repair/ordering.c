// Repairs that order a statement against the start or the end of a thread.
#include <string.h>

#include "analyzer/repair/proposer.h"

// Whether the assignment can go above the statement: they share no name, and nothing else runs.
static bool can_pass(const Shape *assignment, const Shape *statement) {
    const Shape *left = shape_field(assignment, "left");
    ShapeVec names = shape_find(shape_field(assignment, "right"), "identifier");
    bool can = !shape_mentions(statement, last_name(left->sketch->arena, shape_text(left)));
    vec_each(name, &names) {
        can &= !shape_mentions(statement, shape_text(*name));
    }
    unsigned calls = shape_find(statement, "call_expression").count;
    calls += start_in(statement) ? 0 : shape_find(assignment, "call_expression").count;
    return can && (start_in(statement) ? calls == 1 : plain_assignment(statement) && !calls);
}

// The first of the threads that are started just before it.
static const Shape *find_start(const Shape *statement, const Shape *assignment) {
    const Shape *start = NULL;
    for (const Shape *other = statement_beside(statement, -1); other && can_pass(assignment, other);
         other = statement_beside(other, -1)) {
        if (start && !start_in(other)) {
            break;
        }
        start = start_in(other) ? other : start;
    }
    return start;
}

static bool fails_in(Proposer *proposer, const Shape *function) {
    vec_each(other, proposer->workshop->findings) {
        if (other->evidence == EVIDENCE_CONFIRMED &&
            (other->rule == RULE_CRASH || other->rule == RULE_ASSERTION) &&
            function_around(statement_at(proposer, &other->sides.items[0].at)) == function) {
            return true;
        }
    }
    return false;
}

// A flag or a setting may be meant to change while the thread runs. So this takes a reader that
// never tests the value, and that was seen to fail.
static bool is_set_up(Proposer *proposer, const Side *writer) {
    bool does_harm = false;
    for (uint32_t i = 0; i < finding_place_count(proposer->finding); i++) {
        const Side *place = finding_place(proposer->finding, i);
        const Shape *statement = statement_at(proposer, &place->at);
        if (location_same_line(&place->at, &writer->at)) {
            continue;
        }
        if (place->action != ACTION_READ || place->held.count ||
            !shape_is(statement, "expression_statement declaration return_statement")) {
            return false;
        }
        does_harm |= fails_in(proposer, function_around(statement));
    }
    return does_harm;
}

void propose_earlier_set_up(Proposer *proposer) {
    vec_each(side, &proposer->finding->sides) {
        const Shape *statement = statement_at(proposer, &side->at);
        const Shape *assignment = plain_assignment(statement);
        const Shape *start = assignment ? find_start(statement, assignment) : NULL;
        EditVec edits = {0};
        if (start && side->action == ACTION_WRITE && is_set_up(proposer, side)) {
            edit_move(&edits, statement, (Span){start, start}, -1);
            propose(proposer, &edits,
                    arena_printf(proposer->arena, "set `%s` before the thread starts",
                                 shape_text(shape_field(assignment, "left"))));
        }
    }
}

// Only calls that can't be what the thread waits for may lie between.
static const Shape *find_join(const Shape *statement) {
    static const char *const harmless[] = {"free",    "fclose", "close",  "printf",
                                           "fprintf", "puts",   "assert", "munmap"};
    const Shape *next = statement_beside(statement, 1);
    for (; next && !join_in(next); next = statement_beside(next, 1)) {
        bool is_harmless =
            ends_with(callee_of(next), "_destroy") ||
            (shape_is(next, "declaration") && !shape_find(next, "call_expression").count) ||
            shape_is(shape_field(plain_assignment(next), "right"), "null");
        for (size_t i = 0; i < COUNT_OF(harmless); i++) {
            is_harmless |= same_string(callee_of(next), harmless[i]);
        }
        if (!is_harmless) {
            return NULL;
        }
    }
    return next;
}

static void move_joins(EditVec *edits, const Shape *statement) {
    Span span = {statement, statement};
    for (const Shape *join = find_join(statement); join_in(join);
         join = statement_beside(join, 1)) {
        if (shape_is(join, "return_statement")) {
            edit_surround(edits, span, edit_keep_result(edits, join), NULL);
        } else if (!span_exits((Span){join, join}).count) {
            edit_move(edits, join, span, -1);
        }
    }
}

// For threads that are started in the same block, and never joined or detached.
static void add_joins(EditVec *edits, const Shape *statement) {
    const Shape *root = statement->sketch->root;
    if (join_in(root) || find_call(root, "pthread_detach", "pthread_attr_setdetachstate")) {
        return;
    }
    for (const Shape *other = statement; other; other = statement_beside(other, -1)) {
        const char *handle = shape_text(call_argument(other, 0));
        if (same_string(callee_of(other), "pthread_create") && handle[0] == '&') {
            edit_surround(edits, (Span){statement, statement},
                          arena_printf(root->sketch->arena, "pthread_join(%s, NULL);", handle + 1),
                          NULL);
        }
    }
}

static bool follows_start(const Shape *statement) {
    while (statement && !start_in(statement)) {
        statement = statement_beside(statement, -1);
    }
    return statement;
}

// To close a descriptor may be meant to stop the thread, so that is left out.
static bool ends_an_object(const Side *place, const Shape *statement) {
    const char *callee = callee_of(statement);
    return place->action == ACTION_FREE || ends_with(callee, "_destroy") ||
           same_string(callee, "free") || same_string(callee, "fclose");
}

void propose_earlier_joins(Proposer *proposer) {
    for (uint32_t i = 0; i < finding_place_count(proposer->finding); i++) {
        const Side *place = finding_place(proposer->finding, i);
        for (uint32_t depth = 0; depth == 0 || depth < place->path.count; depth++) {
            const Location *at = depth ? &place->path.items[depth].at : &place->at;
            const Shape *statement = statement_at(proposer, at);
            EditVec edits = {0};
            if (!statement) {
                break;
            }
            if (!place->held.count && follows_start(statement) &&
                ends_an_object(place, statement)) {
                move_joins(&edits, statement);
                add_joins(&edits, statement);
            }
            propose(proposer, &edits,
                    arena_printf(proposer->arena, "wait for the thread to end before %s",
                                 location_brief(proposer->arena, at)));
            // What frees only sometimes, as the last reference does, is meant to run beside others.
            if (shape_around(statement, "if_statement")) {
                break;
            }
        }
    }
}
