// Repairs that put statements under a lock: a wider section, a lock that is there, or a new one.
#include <string.h>

#include "analyzer/repair/proposer.h"

enum {
    FARTHEST = 6 // Statements, by which a section may grow.
};

typedef Vec(Span) SpanVec;

// A failed assertion is only where the harm shows.
static bool is_at_fault(const Side *place) {
    return place->action != ACTION_FAIL;
}

// The acquire (1) or release (-1) next to the statement in its block, or in one around it. `moved`
// receives all that lies between, with the statement.
static const Shape *find_edge(const Shape *statement, int direction, Span *moved) {
    for (const Shape *own = statement; own && !shape_is(own, "function_definition");
         own = own->parent) {
        const Shape *near = own;
        const Shape *other = statement_beside(own, direction);
        for (int i = 0; other && i < FARTHEST; i++) {
            if (is_acquire(other) || is_release(other)) {
                *moved = direction > 0 ? (Span){own, near} : (Span){near, own};
                return is_acquire(other) == (direction > 0) ? other : NULL;
            }
            near = other;
            other = statement_beside(other, direction);
        }
        if (shape_is(own->parent, LOOPS)) {
            break;
        }
    }
    return NULL;
}

static bool has_locking(Span span) {
    ShapeVec statements = span_find(span, "expression_statement");
    vec_each(statement, &statements) {
        if (is_acquire(*statement) || is_release(*statement)) {
            return true;
        }
    }
    return false;
}

static bool widen(EditVec *edits, const Shape *statement, int direction) {
    Span moved;
    const Shape *edge = statement ? find_edge(statement, direction, &moved) : NULL;
    if (!edge || !span_can_be_held(moved) || has_locking(moved) || shape_is(statement, LOOPS)) {
        return false;
    }
    ShapeVec exits = span_exits(moved);
    const Shape *release = direction > 0 ? release_of(edge) : edge;
    if (!release || !text_for_place(edge, moved.first)) {
        return false;
    }
    vec_each(exit, &exits) {
        edit_release_before(edits, *exit, NULL, shape_text(release));
    }
    if (direction > 0 || !shape_is(moved.last, JUMPS)) {
        edit_move(edits, edge, moved, -direction);
    } else {
        edit_remove(edits, edge);
    }
    return true;
}

// The last statement of a run of them that are all at fault, so that one section takes in all.
static const Shape *end_of_run(Proposer *proposer, const Shape *statement, int direction) {
    const Shape *next = statement_beside(statement, direction);
    for (uint32_t i = 0; next && i < finding_place_count(proposer->finding); i++) {
        const Shape *other = statement_at(proposer, &finding_place(proposer->finding, i)->at);
        if (other && shape_holds(next, other)) {
            return end_of_run(proposer, next, direction);
        }
    }
    return statement;
}

void propose_wider_sections(Proposer *proposer) {
    const Finding *finding = proposer->finding;
    bool can_help = finding->rule != RULE_DATA_RACE;
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        can_help |= finding_place(finding, i)->held.count > 0;
    }
    for (uint32_t i = 0; can_help && i < 2 * finding_place_count(finding); i++) {
        int direction = i < finding_place_count(finding) ? -1 : 1;
        const Side *place =
            finding_place(finding, direction < 0 ? i : i - finding_place_count(finding));
        for (uint32_t depth = 0; is_at_fault(place) && !place->held.count && depth < 2; depth++) {
            const Location *at =
                depth && depth < place->path.count ? &place->path.items[depth].at : &place->at;
            const Shape *statement = statement_at(proposer, at);
            EditVec edits = {0};
            if (statement &&
                widen(&edits, end_of_run(proposer, statement, -direction), direction)) {
                propose(proposer, &edits,
                        arena_printf(proposer->arena, "widen the critical section to take in %s",
                                     location_brief(proposer->arena, at)));
            }
        }
    }
}

// A function gets one span, since what it does with a variable mostly belongs together.
static bool add_to_spans(Arena *arena, SpanVec *spans, const Shape *statement) {
    if (!statement || shape_is(statement, LOOPS)) {
        return false;
    }
    vec_each(span, spans) {
        if (function_around(span->first) == function_around(statement)) {
            *span = span_with(*span, statement);
            return span_can_be_held(*span);
        }
    }
    vec_push(arena, spans, (Span){statement, statement});
    return span_can_be_held(vec_last(spans));
}

// Whether its function is only ever called from the other spans, which then hold the lock for it.
static bool is_covered(const SpanVec *spans, const Span *span) {
    const Shape *function = function_around(span->first);
    ShapeVec names = shape_find(function->sketch->root, "identifier");
    bool is_called = false;
    vec_each(name, &names) {
        if (!function_around(*name) || shape_holds(shape_field(function, "declarator"), *name) ||
            !same_string(shape_text(*name), function_name(function))) {
            continue;
        }
        is_called = false;
        vec_each(other, spans) {
            is_called |= other != span && other->first->sketch == function->sketch &&
                         other->first->start <= (*name)->start && (*name)->end <= other->last->end;
        }
        if (!is_called) {
            break;
        }
    }
    return is_called;
}

// A loop that only looks at the variable in its test, and is left only by that.
static bool add_poll(Arena *arena, ShapeVec *polls, const Side *place, const Shape *loop) {
    const Shape *body = shape_field(loop, "body");
    if (!shape_is(loop, "while_statement") || place->action != ACTION_READ ||
        shape_mentions(body, last_name(arena, place->object)) ||
        span_exits((Span){body, body}).count ||
        shape_find(body, "preproc_if preproc_ifdef").count) {
        return false;
    }
    vec_each(known, polls) {
        if (*known == loop) {
            return true;
        }
    }
    vec_push(arena, polls, loop);
    return true;
}

// Of the places that lack the lock, which may be NULL. None if some can't be guarded. `polls`
// receives the loops that test the variable, and may be NULL.
static SpanVec find_spans(Proposer *proposer, const char *lock, ShapeVec *polls) {
    SpanVec spans = {0};
    for (uint32_t i = 0; i < finding_place_count(proposer->finding); i++) {
        const Side *place = finding_place(proposer->finding, i);
        const Shape *statement = statement_at(proposer, &place->at);
        if (is_at_fault(place) && !side_holds(proposer->arena, place, lock) &&
            !(polls && add_poll(proposer->arena, polls, place, statement)) &&
            !add_to_spans(proposer->arena, &spans, statement)) {
            if (polls) {
                polls->count = 0;
            }
            return (SpanVec){0};
        }
    }
    SpanVec outermost = {0};
    vec_each(span, &spans) {
        if (!is_covered(&spans, span)) {
            vec_push(proposer->arena, &outermost, *span);
        }
    }
    return outermost;
}

// A lock that is taken in a wrapper is known by the nearest call of that.
static const Shape *acquire_of(Proposer *proposer, const Side *place, const HeldLock *lock) {
    const Shape *direct = statement_at(proposer, &lock->taken_at);
    if (is_acquire(direct) && release_of(direct) &&
        function_around(release_of(direct)) == function_around(direct)) {
        return direct;
    }
    const Shape *statement = statement_at(proposer, &place->at);
    ShapeVec all = shape_find(function_around(statement), "expression_statement");
    const Shape *nearest = NULL;
    vec_each(other, &all) {
        nearest = (*other)->start < statement->start && is_acquire(*other) ? *other : nearest;
    }
    return nearest;
}

static void propose_lock(Proposer *proposer, const Side *place, const HeldLock *lock,
                         bool takes_polls) {
    const Shape *acquire = acquire_of(proposer, place, lock);
    const Shape *release = acquire ? release_of(acquire) : NULL;
    ShapeVec polls = {0};
    SpanVec spans =
        find_spans(proposer, last_name(proposer->arena, lock->name), takes_polls ? &polls : NULL);
    EditVec edits = {0};
    for (uint32_t i = 0; release && i < spans.count + polls.count; i++) {
        const Shape *first = i < spans.count ? spans.items[i].first : polls.items[i - spans.count];
        LockText text = {text_for_place(acquire, first), text_for_place(release, first)};
        if (!text.acquire || !text.release) {
            return;
        }
        if (i < spans.count) {
            edit_guard(&edits, spans.items[i], text);
        } else {
            edit_guard_test(&edits, first, text);
        }
    }
    propose(proposer, &edits,
            arena_printf(proposer->arena, "take `%s`, which guards the other uses", lock->name));
}

void propose_known_locks(Proposer *proposer, bool takes_polls) {
    for (uint32_t i = 0; i < finding_place_count(proposer->finding); i++) {
        const Side *place = finding_place(proposer->finding, i);
        for (uint32_t j = place->held.count; j--;) {
            propose_lock(proposer, place, &place->held.items[j], takes_polls);
        }
    }
}

static void propose_mutex(Proposer *proposer, const SpanVec *spans) {
    const Shape *first = NULL;
    ShapeVec declarators = {0};
    vec_each(span, spans) {
        if (first && span->first->sketch != first->sketch) {
            declarators = shared_declarators(proposer);
            if (!declarators.count) {
                return;
            }
        }
        first = !first || span->first->start < first->start ? function_around(span->first) : first;
    }
    if (!first) {
        return;
    }
    const Side *side = proposer->finding->sides.items;
    bool is_named =
        proposer->finding->rule == RULE_DATA_RACE && side->object && !strchr(side->object, ' ');
    EditVec edits = {0};
    const char *name = is_named ? last_name(proposer->arena, side->object) : function_name(first);
    LockText lock = declarators.count ? edit_share_mutex(&edits, &declarators, name)
                                      : edit_add_mutex(&edits, first, name);
    vec_each(span, spans) {
        edit_guard(&edits, *span, lock);
    }
    propose(proposer, &edits,
            is_named ? arena_printf(proposer->arena, "add a mutex for `%s`", side->object)
                     : arena_printf(proposer->arena, "add a mutex in `%s`", function_name(first)));
}

// What is split over several functions is one operation in a caller of them.
static SpanVec lift_to_callers(Proposer *proposer, const SpanVec *spans) {
    ShapeVec calls = shape_find(spans->items[0].first->sketch->root, "call_expression");
    SpanVec lifted = {0};
    vec_each(call, &calls) {
        bool is_of_span = false;
        vec_each(span, spans) {
            is_of_span |= same_string(shape_text(shape_field(*call, "function")),
                                      function_name(function_around(span->first)));
        }
        const Shape *caller = function_around(*call);
        if (is_of_span && caller && !caller->has_error &&
            !add_to_spans(proposer->arena, &lifted, shape_around(*call, STATEMENTS))) {
            return (SpanVec){0};
        }
    }
    return lifted;
}

void propose_new_mutex(Proposer *proposer, bool is_spread) {
    SpanVec spans = find_spans(proposer, NULL, NULL);
    bool is_race = proposer->finding->rule == RULE_DATA_RACE;
    if (!is_spread || (!is_race && spans.count == 1)) {
        propose_mutex(proposer, &spans);
    }
    if (is_spread && spans.count) {
        SpanVec lifted = lift_to_callers(proposer, &spans);
        // A caller's own uses belong to its span.
        vec_each(span, &spans) {
            vec_each(outer, &lifted) {
                if (function_around(outer->first) == function_around(span->first)) {
                    *outer = span_with(span_with(*outer, span->first), span->last);
                }
                if (!span_can_be_held(*outer)) {
                    return;
                }
            }
        }
        propose_mutex(proposer, &lifted);
    }
    if (!is_race) {
        propose_mutex(proposer, &spans);
    }
}
