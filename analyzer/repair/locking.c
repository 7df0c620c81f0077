// Repairs to how locks are taken and released.
#include <string.h>

#include "analyzer/repair/proposer.h"

static void take_for_writing(EditVec *edits, const Shape *acquire) {
    static const char *const words[][2] = {{"rdlock", "wrlock"}, {"RDLOCK", "WRLOCK"},
                                           {"read", "write"},    {"READ", "WRITE"},
                                           {"rlock", "wlock"},   {"RLOCK", "WLOCK"}};
    ShapeVec calls = shape_find(acquire, "call_expression");
    const Shape *name = calls.count ? shape_field(calls.items[0], "function") : NULL;
    const char *text = shape_text(name);
    for (size_t i = 0; name && i < COUNT_OF(words); i++) {
        const char *found = strstr(text, words[i][0]);
        if (found) {
            uint32_t start = name->start + (uint32_t)(found - text);
            edit_range(edits, name->sketch, start, start + (uint32_t)strlen(words[i][0]),
                       words[i][1]);
            return;
        }
    }
}

void propose_write_locks(Proposer *proposer) {
    EditVec edits = {0};
    const char *name = NULL;
    for (uint32_t i = 0; i < finding_place_count(proposer->finding); i++) {
        const Side *place = finding_place(proposer->finding, i);
        vec_each(lock, &place->held) {
            EditVec own = {0};
            if (lock->shared && place->action == ACTION_WRITE) {
                take_for_writing(&own, statement_at(proposer, &lock->taken_at));
            }
            if (own.count && !edits_collide(&edits, &own)) {
                vec_append(proposer->arena, &edits, &own);
                name = lock->name;
            }
        }
    }
    if (name) {
        propose(proposer, &edits, arena_printf(proposer->arena, "take `%s` for writing", name));
    }
}

static const char *operand_text(const Shape *value) {
    return shape_is(value, "binary_expression conditional_expression")
               ? arena_printf(value->sketch->arena, "(%s)", shape_text(value))
               : shape_text(value);
}

static void propose_by_address(Proposer *proposer, const Shape *outer, const Shape *inner) {
    EditVec edits = {0};
    if (statement_beside(outer, 1) != inner || !call_argument(outer, 0) ||
        !call_argument(inner, 0)) {
        return;
    }
    edit_surround(
        &edits, (Span){outer, outer},
        arena_printf(
            proposer->arena,
            "if ((unsigned long)%s < (unsigned long)%s) {\n\t%s\n\t%s\n} else {\n\t%s\n\t%s\n}",
            operand_text(call_argument(outer, 0)), operand_text(call_argument(inner, 0)),
            shape_text(outer), shape_text(inner), shape_text(inner), shape_text(outer)),
        NULL);
    edit_remove(&edits, outer);
    edit_remove(&edits, inner);
    propose(proposer, &edits, "take the two locks in the order of their addresses");
}

// The inner lock is then held for longer, so all that it guarded still is.
static void propose_hoist(Proposer *proposer, const Side *side, const HeldLock *lock,
                          const Shape *outer, const Shape *inner) {
    Span span = {outer, inner};
    EditVec edits = {0};
    // What lies between them could choose another lock.
    bool is_fixed = statement_beside(outer, 1) == inner ||
                    (!strpbrk(shape_text(inner), ">[*") && strchr(shape_text(inner), '&'));
    if (is_fixed && outer->parent == inner->parent && outer->start < inner->start &&
        !span_exits(span).count && span_can_be_held(span) &&
        same_string(text_for_place(inner, outer), shape_text(inner))) {
        edit_move(&edits, inner, (Span){outer, outer}, -1);
        propose(proposer, &edits,
                arena_printf(proposer->arena, "take `%s` before `%s`", side->object, lock->name));
    }
}

void propose_lock_order(Proposer *proposer) {
    const SideVec *sides = &proposer->finding->sides;
    bool is_one_place = location_same_line(&sides->items[0].at, &vec_last(sides).at);
    for (uint32_t i = sides->count; i--;) {
        const Side *side = &sides->items[i];
        const Shape *inner = statement_at(proposer, &side->at);
        vec_each(lock, &side->held) {
            const Shape *outer = statement_at(proposer, &lock->taken_at);
            if (!is_acquire(outer) || !is_acquire(inner) || !side->object) {
                continue;
            }
            if (is_one_place) {
                propose_by_address(proposer, outer, inner);
            } else {
                propose_hoist(proposer, side, lock, outer, inner);
            }
        }
    }
}

// Whether the last locking before it, in its block or one around it, is the acquire.
static bool follows_acquire(const Shape *statement, const Shape *acquire, const char *release) {
    for (const Shape *own = statement; own && !shape_is(own, "function_definition");
         own = own->parent) {
        for (const Shape *other = own; other; other = statement_beside(other, -1)) {
            const Shape *inner =
                shape_is(other, "labeled_statement") ? vec_last(&other->children) : other;
            if (other == acquire || same_string(shape_text(inner), release)) {
                return other == acquire;
            }
        }
    }
    return false;
}

// Whether the release comes after the label that it goes to.
static bool goes_to_release(const Shape *jump, const Shape *release) {
    ShapeVec labels = shape_find(function_around(jump), "labeled_statement");
    vec_each(label, &labels) {
        if (same_string(shape_text(shape_field(*label, "label")),
                        shape_text(shape_field(jump, "label")))) {
            return release && (*label)->start <= release->start;
        }
    }
    return false;
}

static void propose_release(Proposer *proposer, const HeldLock *lock) {
    const Shape *acquire = statement_at(proposer, &lock->taken_at);
    const Shape *release = is_acquire(acquire) ? release_of(acquire) : NULL;
    if (!release && !same_string(callee_of(acquire), "pthread_mutex_lock")) {
        return;
    }
    const char *text = release ? shape_text(release)
                               : arena_printf(proposer->arena, "pthread_mutex_unlock(%s);",
                                              shape_text(call_argument(acquire, 0)));
    const Shape *last = vec_last(&acquire->parent->children);
    ShapeVec exits = span_exits((Span){acquire, last});
    ShapeVec calls = span_find((Span){acquire, last}, "expression_statement");
    EditVec edits = {0};
    vec_each(call, &calls) {
        if (same_string(callee_of(*call), "pthread_exit")) {
            vec_push(proposer->arena, &exits, *call);
        }
    }
    vec_each(exit, &exits) {
        if (!goes_to_release(*exit, release) && follows_acquire(*exit, acquire, text)) {
            edit_release_before(&edits, *exit, NULL, text);
        }
    }
    if (!shape_is(last, JUMPS) && is_in_block(acquire) &&
        !(release && shape_holds(acquire->parent, release))) {
        edit_surround(&edits, (Span){last, last}, NULL, text);
    }
    propose(proposer, &edits,
            arena_printf(proposer->arena, "release `%s` on each way out", lock->name));
}

void propose_releases(Proposer *proposer) {
    vec_each(side, &proposer->finding->sides) {
        vec_each(lock, &side->held) {
            propose_release(proposer, lock);
        }
    }
}

static bool waits_between(const Shape *first, const Shape *last) {
    ShapeVec calls = shape_find(function_around(first), "call_expression");
    vec_each(call, &calls) {
        if ((*call)->start > first->start && (*call)->start < last->start && call_may_wait(*call)) {
            return true;
        }
    }
    return false;
}

// The earlier of two goes, so that all that lies between them stays guarded.
void propose_single_release(Proposer *proposer) {
    const Side *side = proposer->finding->sides.items;
    const Shape *last = statement_at(proposer, &side->at);
    ShapeVec all =
        shape_find(is_release(last) ? function_around(last) : NULL, "expression_statement");
    for (uint32_t i = all.count; i--;) {
        const Shape *other = all.items[i];
        EditVec edits = {0};
        if (other->start < last->start && is_in_block(other) && !waits_between(other, last) &&
            same_string(shape_text(other), shape_text(last))) {
            edit_remove(&edits, other);
            propose(proposer, &edits,
                    arena_printf(proposer->arena, "release `%s` only once", side->object));
        }
    }
}

// Code that drops the result of a try means to have the lock.
void propose_blocking_locks(Proposer *proposer) {
    EditVec edits = {0};
    vec_each(side, &proposer->finding->sides) {
        const Shape *function = function_around(statement_at(proposer, &side->at));
        ShapeVec all = shape_find(function, "expression_statement");
        vec_each(statement, &all) {
            const char *found = strstr(shape_text(*statement), "_trylock");
            EditVec own = {0};
            if (ends_with(callee_of(*statement), "_trylock")) {
                uint32_t start = (*statement)->end - (uint32_t)strlen(found);
                edit_range(&own, function->sketch, start, start + (uint32_t)strlen("_try"), "_");
            }
            if (!edits_collide(&edits, &own)) {
                vec_append(proposer->arena, &edits, &own);
            }
        }
    }
    propose(proposer, &edits, "wait for the lock, since the result of the try is not looked at");
}
