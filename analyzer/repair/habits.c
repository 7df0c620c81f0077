// How the code uses a raced variable. Guarding each use alone would only hide the race where
// several belong together, and no run need show that.
#include <string.h>

#include "analyzer/repair/proposer.h"

enum {
    DEEPEST_CALL = 3
};

typedef struct {
    const char *name;
    ShapeVec functions;
    bool has_read, has_changed; // So far; a constant that is stored is no change.
    bool writes, is_compound, may_point;
} Walk;

static void take_use(Walk *walk, const Shape *use) {
    const Shape *whole = use->parent;
    bool is_assigned = shape_is(whole, "assignment_expression") && same_string(use->field, "left");
    if (!is_assigned && !shape_is(whole, "update_expression")) {
        walk->is_compound |= walk->has_changed;
        walk->has_read = true;
        return;
    }
    const Shape *value = shape_field(whole, "right");
    bool is_constant =
        shape_is(value, "number_literal true false null") && plain_assignment(whole->parent);
    walk->is_compound |= walk->has_read;
    walk->has_changed |= !is_constant;
    walk->writes = true;
    walk->may_point |= value && !shape_is(value, "number_literal true false");
}

static void walk_function(Walk *walk, const Shape *function, unsigned depth) {
    ShapeVec names = shape_find(shape_field(function, "body"), "identifier field_identifier");
    vec_each(name, &names) {
        const char *text = shape_text(*name);
        if (same_string(text, walk->name) && !same_string((*name)->field, "declarator")) {
            take_use(walk, shape_is(*name, "field_identifier") ? (*name)->parent : *name);
        }
        for (uint32_t i = 0;
             depth && same_string((*name)->field, "function") && i < walk->functions.count; i++) {
            if (same_string(text, function_name(walk->functions.items[i]))) {
                walk_function(walk, walk->functions.items[i], depth - 1);
            }
        }
    }
}

static bool frees(const Shape *function) {
    ShapeVec statements = shape_find(function, "expression_statement");
    vec_each(statement, &statements) {
        if (same_string(callee_of(*statement), "free")) {
            return true;
        }
    }
    return false;
}

static bool calls(const Shape *caller, const Shape *callee) {
    ShapeVec all = shape_find(caller, "call_expression");
    vec_each(call, &all) {
        if (same_string(shape_text(shape_field(*call, "function")), function_name(callee))) {
            return true;
        }
    }
    return false;
}

// `main` mostly runs a thread's work, and looks at the outcome after a join.
static bool is_spread(const Walk *start, const Shape *function) {
    vec_each(caller, &start->functions) {
        Walk alone = *start;
        Walk deep = *start;
        if (!same_string(function_name(*caller), "main") &&
            (*caller == function || calls(*caller, function))) {
            walk_function(&alone, *caller, 0);
            walk_function(&deep, *caller, DEEPEST_CALL);
        }
        Walk callee = *start;
        walk_function(&callee, function, DEEPEST_CALL);
        if (deep.is_compound && !alone.is_compound &&
            (*caller == function || !callee.is_compound)) {
            return true;
        }
    }
    return false;
}

// Whether the lock's name stands for one lock wherever this variable is meant: it is global, or
// lies in the same object.
static bool is_fixed_lock(Proposer *proposer, const Side *place, const HeldLock *lock) {
    Arena *arena = proposer->arena;
    const char *name = lock->name;
    const char *base = arena_strndup(arena, name, strlen(name) - strlen(last_name(arena, name)));
    const char *first = arena_strndup(arena, name, strcspn(name, "-.["));
    return !strchr(name, '[') && (!local_named(statement_at(proposer, &place->at), first) ||
                                  (base[0] && place->object && starts_with(place->object, base)));
}

// Whether it holds a lock that every write holds, so that its section needs no change. If both
// sides of the race hold one of that name, it is not one lock.
static bool is_with_writers(Proposer *proposer, const Side *place) {
    const Finding *finding = proposer->finding;
    vec_each(lock, &place->held) {
        const char *name = last_name(proposer->arena, lock->name);
        bool is_of_writers = !lock->shared && is_fixed_lock(proposer, place, lock);
        bool is_of_sides = true;
        for (uint32_t i = 0; i < finding_place_count(finding); i++) {
            const Side *other = finding_place(finding, i);
            bool holds = side_holds(proposer->arena, other, name);
            is_of_writers &= holds || other->action == ACTION_READ;
            is_of_sides &= holds || i >= finding->sides.count;
        }
        if (is_of_writers && !is_of_sides) {
            return true;
        }
    }
    return false;
}

// A macro or a pointer hides the use from the walk, which then can't tell what goes with it.
static bool is_unseen(Proposer *proposer, const Side *place, const Walk *walk) {
    return !shape_mentions(statement_at(proposer, &place->at), walk->name) ||
           (place->action == ACTION_WRITE && !walk->writes);
}

// Whether the lock is in an object, and so may be freed or destroyed with it.
static bool holds_own_lock(const Side *place) {
    return place->held.count && strstr(vec_last(&place->held).name, "->");
}

Habit habit_of(Proposer *proposer) {
    const Finding *finding = proposer->finding;
    Habit habit = HABIT_SINGLE;
    bool has_onlooker = false;
    bool has_freer = false;
    bool has_leaver = false; // It writes, and then still has to release the object's lock.
    bool has_closer = false;
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        const Shape *function =
            function_around(statement_at(proposer, &finding_place(finding, i)->at));
        if (!function) {
            return HABIT_UNKNOWN;
        }
        Walk walk = {last_name(proposer->arena, finding->sides.items[0].object),
                     shape_find(function->sketch->root, "function_definition")};
        bool is_loose = !is_with_writers(proposer, finding_place(finding, i));
        habit = is_loose && is_spread(&walk, function) ? HABIT_SPREAD : habit;
        walk_function(&walk, function, 0);
        walk.is_compound |= is_unseen(proposer, finding_place(finding, i), &walk);
        habit = is_loose && walk.is_compound && habit == HABIT_SINGLE ? HABIT_COMPOUND : habit;
        has_onlooker |= !walk.writes;
        has_leaver |= walk.writes && holds_own_lock(finding_place(finding, i));
        has_closer |= is_loose && !walk.writes && frees(function);
        has_freer |=
            walk.may_point && frees(function) && !same_string(function_name(function), "main");
    }
    habit = habit == HABIT_SINGLE && has_leaver && has_closer ? HABIT_FAREWELL : habit;
    return has_onlooker && has_freer ? HABIT_UNKNOWN : habit;
}
