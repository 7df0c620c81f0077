// Repairs around a condition variable.
#include <string.h>

#include "analyzer/repair/proposer.h"

static const char *condition_of(Arena *arena, const Shape *statement) {
    return last_name(arena, shape_text(call_argument(statement, 0)));
}

typedef bool StatementTest(const Shape *statement, const Shape *wait);

static ShapeVec find_statements(Proposer *proposer, StatementTest *test, const Shape *wait) {
    ShapeVec found = {0};
    vec_each(sketch, &proposer->workshop->sketches) {
        ShapeVec all = shape_find((*sketch)->root, "expression_statement");
        vec_each(own, &all) {
            if (function_around(*own) && !function_around(*own)->has_error && test(*own, wait)) {
                vec_push(proposer->arena, &found, *own);
            }
        }
    }
    return found;
}

static bool is_signal(const Shape *statement, const Shape *wait) {
    Arena *arena = wait->sketch->arena;
    return (ends_with(callee_of(statement), "_signal") ||
            ends_with(callee_of(statement), "_broadcast")) &&
           same_string(condition_of(arena, statement), condition_of(arena, wait));
}

static bool is_of_c11(const Shape *wait) {
    return starts_with(callee_of(wait), "cnd_");
}

// Its statements are NULL if the mutex has no name there.
static LockText mutex_at(const Shape *wait, const Shape *place) {
    Arena *arena = wait->sketch->arena;
    const char *family = is_of_c11(wait) ? "mtx" : "pthread_mutex";
    const char *mutex = text_for_place(call_argument(wait, 1), place);
    return mutex ? (LockText){arena_printf(arena, "%s_lock(%s);", family, mutex),
                              arena_printf(arena, "%s_unlock(%s);", family, mutex)}
                 : (LockText){0};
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
    EditVec edits = {0};
    vec_each(signal, signals) {
        LockText mutex = mutex_at(wait, *signal);
        const Shape *change = statement_beside(*signal, -1);
        Span span = {shape_is(change, "expression_statement") && !callee_of(change)[0] ? change
                                                                                       : *signal,
                     *signal};
        span.first = span_can_be_held(span) ? span.first : *signal;
        if (mutex.acquire && !follows_locking(*signal)) {
            edit_guard(&edits, span, mutex);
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

// Anything else could not be done twice.
static bool only_prints_before(const Shape *wait) {
    const Shape *other = statement_beside(wait, -1);
    while (other && (strstr(callee_of(other), "print") || ends_with(callee_of(other), "puts"))) {
        other = statement_beside(other, -1);
    }
    return !other;
}

// A test that follows the wait and leaves may be a reason to wake that the first test lacks.
static bool may_give_up(const Shape *test) {
    for (const Shape *next = statement_beside(test, 1); next && !is_release(next);
         next = statement_beside(next, 1)) {
        if (shape_is(next, "if_statement") && shape_find(next, JUMPS).count) {
            return true;
        }
    }
    return false;
}

static void propose_loop(Proposer *proposer, const Shape *wait) {
    const Shape *body = shape_is(wait->parent, "compound_statement") &&
                                vec_last(&wait->parent->children) == wait &&
                                only_prints_before(wait)
                            ? wait->parent
                            : wait;
    const Shape *test = body->parent;
    EditVec edits = {0};
    if (shape_is(test, "if_statement") && !shape_field(test, "alternative") && !may_give_up(test)) {
        edit_range(&edits, test->sketch, test->start, test->start + (uint32_t)strlen("if"),
                   "while");
        propose(proposer, &edits, "test the condition again after the wait");
    }
}

// Whether it changes what the wait's loop tests.
static bool changes_condition(const Shape *statement, const Shape *wait) {
    Arena *arena = wait->sketch->arena;
    const Shape *loop = shape_around(wait, LOOPS);
    ShapeVec tested = shape_find(shape_field(loop, "condition"), "identifier field_identifier");
    ShapeVec changes = shape_find(statement, "assignment_expression update_expression");
    vec_each(change, &changes) {
        const char *changed = last_name(arena, shape_text((*change)->children.items[0]));
        vec_each(name, &tested) {
            if (same_string(shape_text(*name), changed) && !local_named(statement, changed)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_silent_change(const Shape *statement, const Shape *wait) {
    if (function_around(statement) == function_around(wait) ||
        !changes_condition(statement, wait) || !follows_locking(statement)) {
        return false;
    }
    for (const Shape *own = statement; own && !shape_is(own, "function_definition");
         own = own->parent) {
        for (const Shape *next = own; next; next = statement_beside(next, 1)) {
            if (is_signal(next, wait)) {
                return false;
            }
        }
    }
    return true;
}

// All such changes get it, since a run may have shown only one.
static void propose_missing_signals(Proposer *proposer, const Shape *wait) {
    ShapeVec changes = find_statements(proposer, is_silent_change, wait);
    EditVec edits = {0};
    vec_each(change, &changes) {
        const char *condition = text_for_place(call_argument(wait, 0), *change);
        const Shape *next = statement_beside(*change, 1);
        if (condition && !(next && is_silent_change(next, wait))) {
            edit_surround(&edits, (Span){*change, *change}, NULL,
                          arena_printf(proposer->arena, "%s_broadcast(%s);",
                                       is_of_c11(wait) ? "cnd" : "pthread_cond", condition));
        }
    }
    propose(proposer, &edits,
            arena_printf(proposer->arena, "signal `%s` when what it waits for changes",
                         condition_of(proposer->arena, wait)));
}

// Whether it runs whenever its function does, with no test before it.
static bool is_unconditional(const Shape *statement) {
    const Shape *body = shape_field(function_around(statement), "body");
    ShapeVec tests = shape_find(body, "if_statement while_statement do_statement switch_statement");
    return statement->parent == body && (!tests.count || tests.items[0]->start > statement->start);
}

static bool is_changed_elsewhere(Proposer *proposer, const Shape *assignment, const char *name) {
    vec_each(sketch, &proposer->workshop->sketches) {
        ShapeVec changes = shape_find((*sketch)->root,
                                      "assignment_expression update_expression pointer_expression");
        vec_each(change, &changes) {
            if (*change != assignment && shape_mentions((*change)->children.items[0], name)) {
                return true;
            }
        }
    }
    return false;
}

// A flag that is raised just before the only signal, and never lowered, is what the wait is for.
static void propose_flag_test(Proposer *proposer, const Shape *wait, const ShapeVec *signals) {
    const Shape *signal = signals->count == 1 ? signals->items[0] : NULL;
    const Shape *raising = signal ? plain_assignment(statement_beside(signal, -1)) : NULL;
    const Shape *value = shape_field(raising, "right");
    const char *flag = shape_text(shape_field(raising, "left"));
    if (!raising || !(shape_is(value, "true") || same_string(shape_text(value), "1")) ||
        !global_named(wait->sketch, flag) || !acquire_before(signal) || !is_unconditional(wait) ||
        is_changed_elsewhere(proposer, raising, flag)) {
        return;
    }
    EditVec edits = {0};
    edit_surround(&edits, (Span){wait, wait}, arena_printf(proposer->arena, "while (!%s) {", flag),
                  "}");
    edit_indent(&edits, wait);
    propose(proposer, &edits,
            arena_printf(proposer->arena, "wait only while `%s` is not set", flag));
}

static bool starts_threads(const Shape *statement) {
    return shape_mentions(function_around(statement), "pthread_create") ||
           shape_mentions(function_around(statement), "thrd_create");
}

// A wait that tests nothing may want the next signal, and not an old one. But where a thread and
// its starter meet once, there is no other.
static void propose_kept_signal(Proposer *proposer, const Shape *wait, const ShapeVec *signals) {
    Arena *arena = proposer->arena;
    const char *condition = condition_of(arena, wait);
    const Shape *declarator = global_named(wait->sketch, condition);
    const Shape *signal = signals->count == 1 ? signals->items[0] : NULL;
    if (!declarator || !signal || !is_unconditional(wait) || !is_unconditional(signal) ||
        !(starts_threads(wait) || starts_threads(signal))) {
        return;
    }
    bool is_gate = ends_with(callee_of(signal), "_broadcast");
    LockText mutex = mutex_at(wait, signal);
    if (!mutex.acquire ||
        (is_gate && !same_string(function_name(function_around(signal)), "main"))) {
        return;
    }
    const char *count =
        unused_name(wait->sketch->root, arena_printf(arena, "%s_signals", condition));
    bool is_held = acquire_before(signal) != NULL;
    EditVec edits = {0};
    edit_surround(&edits, (Span){declarator->parent, declarator->parent}, NULL,
                  arena_printf(arena, "static unsigned %s;", count));
    edit_surround(&edits, (Span){wait, wait}, arena_printf(arena, "while (%s == 0) {", count),
                  is_gate ? "}" : arena_printf(arena, "}\n%s--;", count));
    edit_indent(&edits, wait);
    edit_surround(&edits, (Span){signal, signal},
                  is_held ? arena_printf(arena, "%s++;", count)
                          : arena_printf(arena, "%s\n%s++;", mutex.acquire, count),
                  is_held ? NULL : mutex.release);
    propose(
        proposer, &edits,
        arena_printf(arena, "count the signals of `%s`, so that an early one is kept", condition));
}

void propose_wakeups(Proposer *proposer) {
    const Finding *finding = proposer->finding;
    vec_each(side, &finding->sides) {
        const Shape *wait = statement_at(proposer, &side->at);
        if (is_wait(wait)) {
            ShapeVec signals = find_statements(proposer, is_signal, wait);
            propose_flag_test(proposer, wait, &signals);
            propose_kept_signal(proposer, wait, &signals);
            propose_locked_signals(proposer, wait, &signals);
            propose_missing_signals(proposer, wait);
            propose_broadcasts(proposer, &signals);
        }
    }
    for (uint32_t i = 0; i < finding->sides.count + finding->steps.count; i++) {
        const Location *at = i < finding->sides.count
                                 ? &finding->sides.items[i].at
                                 : &finding->steps.items[i - finding->sides.count].at;
        ShapeVec all =
            shape_find(function_around(statement_at(proposer, at)), "expression_statement");
        vec_each(statement, &all) {
            if (is_wait(*statement)) {
                propose_loop(proposer, *statement);
            }
        }
    }
}
