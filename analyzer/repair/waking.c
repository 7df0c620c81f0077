// Repairs around a condition variable.
#include <string.h>

#include "analyzer/repair/proposer.h"

static const char *condition_of(Arena *arena, const Shape *statement) {
    return last_name(arena, shape_text(call_argument(statement, 0)));
}

static ShapeVec find_signals(Proposer *proposer, const Shape *wait) {
    ShapeVec signals = {0};
    vec_each(unit, &proposer->workshop->units) {
        const Sketch *sketch = workshop_open(proposer->workshop, *unit);
        ShapeVec all = shape_find(sketch ? sketch->root : NULL, "expression_statement");
        vec_each(own, &all) {
            if ((ends_with(callee_of(*own), "_signal") ||
                 ends_with(callee_of(*own), "_broadcast")) &&
                function_around(*own) && !function_around(*own)->has_error &&
                same_string(condition_of(proposer->arena, *own),
                            condition_of(proposer->arena, wait))) {
                vec_push(proposer->arena, &signals, *own);
            }
        }
    }
    return signals;
}

// One that follows an acquire is under it, and one that follows a release tells of a change that
// was.
static bool follows_locking(const Shape *statement) {
    ShapeVec all = shape_find(function_around(statement), "expression_statement");
    vec_each(other, &all) {
        if ((*other)->start < statement->start && is_acquire(*other)) {
            return true;
        }
    }
    return false;
}

static void propose_locked_signals(Proposer *proposer, const Shape *wait, const ShapeVec *signals) {
    Arena *arena = proposer->arena;
    const char *family = starts_with(callee_of(wait), "cnd_") ? "mtx" : "pthread_mutex";
    EditVec edits = {0};
    vec_each(signal, signals) {
        const char *mutex = text_for_place(call_argument(wait, 1), *signal);
        const Shape *change = statement_beside(*signal, -1);
        Span span = {shape_is(change, "expression_statement") ? change : *signal, *signal};
        span.first = span_can_be_held(span) ? span.first : *signal;
        if (mutex && !follows_locking(*signal)) {
            edit_guard(&edits, span,
                       (LockText){arena_printf(arena, "%s_lock(%s);", family, mutex),
                                  arena_printf(arena, "%s_unlock(%s);", family, mutex)});
        }
    }
    propose(proposer, &edits,
            arena_printf(arena, "signal `%s` under its mutex", condition_of(arena, wait)));
}

static void propose_broadcasts(Proposer *proposer, const ShapeVec *signals) {
    vec_each(signal, signals) {
        const Shape *name =
            shape_field(shape_find(*signal, "call_expression").items[0], "function");
        EditVec edits = {0};
        if (ends_with(callee_of(*signal), "_signal")) {
            edit_range(&edits, name->sketch, name->end - (uint32_t)strlen("signal"), name->end,
                       "broadcast");
            propose(proposer, &edits, "wake all the waiters");
        }
    }
}

static bool is_wait(const Shape *statement) {
    return statement &&
           (ends_with(callee_of(statement), "cond_wait") ||
            same_string(callee_of(statement), "cnd_wait")) &&
           call_argument(statement, 1);
}

static void propose_loop(Proposer *proposer, const Shape *wait) {
    const Shape *body =
        shape_is(wait->parent, "compound_statement") && wait->parent->children.count == 1
            ? wait->parent
            : wait;
    const Shape *test = body->parent;
    EditVec edits = {0};
    if (shape_is(test, "if_statement") && !shape_field(test, "alternative")) {
        edit_range(&edits, test->sketch, test->start, test->start + (uint32_t)strlen("if"),
                   "while");
        propose(proposer, &edits, "test the condition again after the wait");
    }
}

void propose_wakeups(Proposer *proposer) {
    const Finding *finding = proposer->finding;
    vec_each(side, &finding->sides) {
        const Shape *wait = statement_at(proposer, &side->at);
        if (is_wait(wait)) {
            ShapeVec signals = find_signals(proposer, wait);
            propose_locked_signals(proposer, wait, &signals);
            propose_broadcasts(proposer, &signals);
        }
    }
    vec_each(step, &finding->steps) {
        const Shape *wait = strstr(step->text, "wa") ? statement_at(proposer, &step->at) : NULL;
        if (is_wait(wait)) {
            propose_loop(proposer, wait);
        }
    }
}
