// Repairs that order a statement against the start or the end of a thread.
#include <string.h>

#include "analyzer/repair/proposer.h"

static const Shape *find_call(const Shape *statement, const char *posix, const char *standard) {
    ShapeVec calls = shape_find(statement, "call_expression");
    vec_each(call, &calls) {
        const char *name = shape_text(shape_field(*call, "function"));
        if (same_string(name, posix) || same_string(name, standard)) {
            return *call;
        }
    }
    return NULL;
}

static const Shape *start_in(const Shape *statement) {
    return find_call(statement, "pthread_create", "thrd_create");
}

static const Shape *join_in(const Shape *statement) {
    return find_call(statement, "pthread_join", "thrd_join");
}

// Whether a value that `assignment` takes may be made by the statement.
static bool may_feed(const Shape *statement, const Shape *assignment) {
    ShapeVec names = shape_find(shape_field(assignment, "right"), "identifier");
    vec_each(name, &names) {
        if (shape_mentions(statement, shape_text(*name))) {
            return true;
        }
    }
    return shape_find(shape_field(assignment, "right"), "call_expression").count &&
           !start_in(statement);
}

// The first of the threads that are started just before it.
static const Shape *find_start(const Shape *statement, const Shape *assignment) {
    const Shape *start = NULL;
    for (const Shape *other = statement_beside(statement, -1);
         other && !may_feed(other, assignment); other = statement_beside(other, -1)) {
        if (start_in(other) && !join_in(other)) {
            start = other;
        } else if (start || !shape_find(other, "assignment_expression").count ||
                   !span_can_be_held((Span){other, other})) {
            break;
        }
    }
    return start;
}

// A flag, or a value that is polled, is meant to change while the thread runs.
static bool is_set_up(Proposer *proposer, const Side *writer, const Shape *assignment) {
    const char *value = shape_text(shape_field(assignment, "right"));
    bool is_once = !same_string(value, "0") && !same_string(value, "1") &&
                   !shape_is(shape_field(assignment, "right"), "true false null") &&
                   !shape_mentions(shape_field(assignment, "right"),
                                   last_name(proposer->arena, writer->object));
    for (uint32_t i = 0; i < finding_place_count(proposer->finding); i++) {
        const Side *place = finding_place(proposer->finding, i);
        is_once &= location_same_line(&place->at, &writer->at) ||
                   (place->action == ACTION_READ && !place->held.count &&
                    !shape_is(statement_at(proposer, &place->at), "while_statement do_statement"));
    }
    return is_once;
}

void propose_earlier_set_up(Proposer *proposer) {
    vec_each(side, &proposer->finding->sides) {
        const Shape *statement = statement_at(proposer, &side->at);
        const Shape *assignment = plain_assignment(statement);
        const Shape *start = assignment ? find_start(statement, assignment) : NULL;
        EditVec edits = {0};
        if (start && side->action == ACTION_WRITE && is_set_up(proposer, side, assignment)) {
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
        bool is_harmless = ends_with(callee_of(next), "_destroy") ||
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

// A read that follows a sleep is a join by guesswork.
static bool is_after_the_work(const Side *place, const Shape *statement) {
    const Shape *before = statement_beside(statement, -1);
    return place->action == ACTION_FREE || place->action == ACTION_CLOSE ||
           ends_with(callee_of(statement), "_destroy") ||
           same_string(callee_of(statement), "free") ||
           (place->action == ACTION_READ && !shape_is(statement, LOOPS) &&
            strstr(callee_of(before), "sleep"));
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
                is_after_the_work(place, statement)) {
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
