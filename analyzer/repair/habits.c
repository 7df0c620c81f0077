// How the code uses a raced variable. Guarding each use alone would only hide the race where
// several belong together, and no run need show that.
#include <string.h>

#include "analyzer/repair/proposer.h"

enum {
    DEEPEST_CALL = 3
};

typedef struct {
    const Finding *finding;
    const char *name;
    ShapeVec functions; // Those that use it, themselves or through calls.
    StringVec function_names;
    bool has_read,
        has_changed;  // So far. To store a constant is a change only if threads vie for it.
    bool has_fetched; // A function that returns something has read it.
    bool writes, is_compound, may_point;
} Walk;

static bool is_contested(const Walk *walk, const Shape *store) {
    unsigned writes = 0;
    for (uint32_t i = 0; i < finding_place_count(walk->finding); i++) {
        writes += finding_place(walk->finding, i)->action == ACTION_WRITE;
    }
    return writes > 1 &&
           finding_touches_line(walk->finding, &(Location){store->sketch->path, store->line});
}

static void take_use(Walk *walk, const Shape *use) {
    const Shape *whole = use->parent;
    bool is_assigned = shape_is(whole, "assignment_expression") && same_string(use->field, "left");
    if (!is_assigned && !shape_is(whole, "update_expression")) {
        walk->is_compound |= walk->has_changed;
        walk->has_read = true;
        walk->has_fetched |=
            !same_string(shape_text(shape_field(function_around(use), "type")), "void");
        return;
    }
    const Shape *value = shape_field(whole, "right");
    bool is_constant =
        shape_is(value, "number_literal true false null") && plain_assignment(whole->parent);
    walk->is_compound |= walk->has_read;
    walk->has_changed |= !is_constant || is_contested(walk, use);
    walk->writes = true;
    walk->may_point |= value && !shape_is(value, "number_literal true false");
}

static void walk_function(Walk *walk, const Shape *function, unsigned depth) {
    ShapeVec names = shape_find(shape_field(function, "body"), "identifier field_identifier");
    vec_each(name, &names) {
        if (shape_mentions(*name, walk->name) && !same_string((*name)->field, "declarator") &&
            is_beside_threads(*name)) {
            take_use(walk, shape_is(*name, "field_identifier") ? (*name)->parent : *name);
        }
        for (uint32_t i = 0;
             depth && same_string((*name)->field, "function") && i < walk->functions.count; i++) {
            if (shape_mentions(*name, walk->function_names.items[i]) && is_beside_threads(*name)) {
                walk_function(walk, walk->functions.items[i], depth - 1);
            }
        }
    }
}

static Walk walked(const Walk *start, const Shape *function, unsigned depth) {
    Walk walk = *start;
    walk_function(&walk, function, depth);
    return walk;
}

// `reached` functions of the walk are known so far.
static void add_users(Arena *arena, Walk *walk, const Sketch *sketch, uint32_t reached) {
    ShapeVec all = shape_find(sketch->root, "function_definition");
    vec_each(function, &all) {
        const Shape *body = shape_field(*function, "body");
        bool uses = shape_mentions(body, walk->name);
        for (uint32_t i = 0; i < reached; i++) {
            uses = uses || shape_mentions(body, walk->function_names.items[i]);
        }
        vec_each(known, &walk->functions) {
            uses &= *known != *function;
        }
        if (uses) {
            vec_push(arena, &walk->functions, *function);
            vec_push(arena, &walk->function_names, function_name(*function));
        }
    }
}

static Walk walk_begin(Proposer *proposer, unsigned depth) {
    Walk walk = {proposer->finding,
                 last_name(proposer->arena, proposer->finding->sides.items[0].object)};
    for (unsigned level = 0; depth && level <= depth; level++) {
        uint32_t reached = walk.functions.count;
        vec_each(sketch, &proposer->workshop->sketches) {
            add_users(proposer->arena, &walk, *sketch, reached);
        }
    }
    return walk;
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

// Whether a caller in its file, other than `main`, has uses that belong together.
static bool is_spread(const Walk *start, const Shape *function) {
    bool is_whole = walked(start, function, DEEPEST_CALL).is_compound;
    vec_each(caller, &start->functions) {
        if ((*caller)->sketch == function->sketch && !same_string(function_name(*caller), "main") &&
            (*caller == function || (!is_whole && calls(*caller, function))) &&
            walked(start, *caller, DEEPEST_CALL).is_compound &&
            !walked(start, *caller, 0).is_compound) {
            return true;
        }
    }
    return false;
}

// Whether any function gets the value from one callee, and has another change it.
static bool is_fetched_and_stored(const Walk *start) {
    vec_each(caller, &start->functions) {
        Walk deep = walked(start, *caller, DEEPEST_CALL);
        Walk alone = walked(start, *caller, 0);
        bool is_split = deep.has_fetched && deep.writes && !(alone.has_read && alone.writes);
        for (uint32_t i = 0; is_split && i < start->functions.count; i++) {
            if (calls(*caller, start->functions.items[i])) {
                Walk inner = walked(start, start->functions.items[i], DEEPEST_CALL);
                is_split = !(inner.has_read && inner.writes);
            }
        }
        if (is_split) {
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

bool is_compound_at(Proposer *proposer, const Side *place) {
    Walk walk = walk_begin(proposer, 0);
    walk_function(&walk, function_around(statement_at(proposer, &place->at)), 0);
    return (walk.is_compound || is_unseen(proposer, place, &walk)) &&
           !is_with_writers(proposer, place);
}

Habit habit_of(Proposer *proposer) {
    const Finding *finding = proposer->finding;
    Walk start = walk_begin(proposer, DEEPEST_CALL);
    Habit habit = HABIT_SINGLE;
    bool has_onlooker = false;
    bool has_freer = false;
    bool has_leaver = false; // It writes, and then still has to release the object's lock.
    bool has_closer = false;
    bool has_loose_writer = false;
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        const Side *place = finding_place(finding, i);
        const Shape *function = function_around(statement_at(proposer, &place->at));
        if (!function) {
            return HABIT_UNKNOWN;
        }
        Walk walk = walked(&start, function, 0);
        bool is_loose = !is_with_writers(proposer, place);
        habit = is_loose && is_spread(&start, function) ? HABIT_SPREAD : habit;
        habit = habit == HABIT_SINGLE && is_compound_at(proposer, place) ? HABIT_COMPOUND : habit;
        has_onlooker |= !walk.writes;
        has_leaver |= walk.writes && holds_own_lock(place);
        has_closer |= is_loose && !walk.writes && frees(function);
        has_loose_writer |= is_loose && walk.writes;
        has_freer |=
            walk.may_point && frees(function) && !same_string(function_name(function), "main");
    }
    if ((has_onlooker && has_freer) ||
        (habit != HABIT_SPREAD && has_loose_writer && is_fetched_and_stored(&start))) {
        return HABIT_UNKNOWN;
    }
    return habit == HABIT_SINGLE && has_leaver && has_closer ? HABIT_FAREWELL : habit;
}
