#include "extract/pushdown/stops.h"

#include "extract/pushdown/slice.h"

enum {
    MOST_NARROW_VALUES = 32
};

typedef struct {
    System *system;
    uint32_t *stamps, stamp;
    IndexVec touched;
} Toucher;

static const IndexVec *touched_by(Toucher *toucher, const Move *move) {
    Arena *arena = toucher->system->arena;
    toucher->touched.count = 0;
    toucher->stamp++;
    expr_list_variables(arena, move->guard, toucher->stamps, toucher->stamp, &toucher->touched);
    vec_each(assignment, &move->assignments) {
        expr_list_variables(arena, assignment->value, toucher->stamps, toucher->stamp,
                            &toucher->touched);
        vec_push(arena, &toucher->touched, assignment->variable);
    }
    return &toucher->touched;
}

static void find_scopes(Toucher *toucher) {
    System *system = toucher->system;
    uint64_t *users = arena_array(system->arena, uint64_t, system->variables.count);
    vec_each(move, &system->moves) {
        const IndexVec *touched = touched_by(toucher, move);
        vec_each(variable, touched) {
            users[*variable] |= (uint64_t)1 << system->points.items[move->from].strand;
        }
    }
    for (uint32_t i = 0; i < system->variables.count; i++) {
        Variable *variable = &system->variables.items[i];
        if (variable->scope == SCOPE_SHARED && !(users[i] & (users[i] - 1))) {
            variable->scope = SCOPE_PRIVATE;
            variable->strand = users[i] ? (uint32_t)__builtin_ctzll(users[i]) : 0;
        }
    }
}

static bool is_observed(const System *system, uint32_t variable) {
    vec_each(atom, &system->atoms) {
        const Expr *cell = *atom;
        while (cell->operands[0]) {
            cell = cell->operands[0];
        }
        if (cell->kind == EXPR_VARIABLE && cell->number == variable) {
            return true;
        }
    }
    return false;
}

// To release a lock sooner takes nothing from the others, unless they try it or free it.
static bool is_noticed(Toucher *toucher, const Point *point, bool sees_holds) {
    const System *system = toucher->system;
    vec_each(move, &point->moves) {
        const IndexVec *touched = touched_by(toucher, &system->moves.items[*move]);
        vec_each(index, touched) {
            const Variable *variable = &system->variables.items[*index];
            if ((variable->scope == SCOPE_SHARED && variable->domain.low < variable->domain.high &&
                 (!point->only_releases || sees_holds || variable->is_life)) ||
                is_observed(system, *index)) {
                return true;
            }
        }
    }
    return false;
}

// Tarjan's search for strongly connected points.
typedef struct {
    System *system;
    bool skips_stops;
    uint32_t *numbers, *lows, *finishes;
    bool *is_on_path;
    IndexVec stack;
    uint32_t count, finished, components;
} Walk;

static void visit(Walk *walk, uint32_t index);

static void follow(Walk *walk, uint32_t from, uint32_t index) {
    Point *point = index == NOWHERE ? NULL : &walk->system->points.items[index];
    if (!point || (walk->skips_stops && point->is_stop)) {
        return;
    }
    if (!walk->numbers[index]) {
        visit(walk, index);
    } else if (walk->is_on_path[index] && walk->skips_stops) {
        point->is_stop = true;
        point->awaits = point->awaits ? point->awaits : AWAIT_LOOP;
    } else if (walk->is_on_path[index]) {
        point->is_head = true;
    }
    walk->lows[from] = walk->lows[index] < walk->lows[from] ? walk->lows[index] : walk->lows[from];
}

static void visit(Walk *walk, uint32_t index) {
    System *system = walk->system;
    walk->numbers[index] = walk->lows[index] = ++walk->count;
    walk->is_on_path[index] = true;
    vec_push(system->arena, &walk->stack, index);
    // The way out of a loop mostly comes second, and is to rank last.
    const IndexVec *moves = &system->points.items[index].moves;
    for (uint32_t i = moves->count; i--;) {
        follow(walk, index, system->moves.items[moves->items[i]].back);
        follow(walk, index, system->moves.items[moves->items[i]].to);
    }
    walk->is_on_path[index] = false;
    walk->finishes[index] = ++walk->finished;
    if (walk->lows[index] != walk->numbers[index]) {
        return;
    }
    for (uint32_t member = NOWHERE; member != index;) {
        member = vec_pop(&walk->stack);
        walk->lows[member] = NOWHERE;
        system->points.items[member].rank = walk->finishes[member] | walk->components << 16;
    }
    walk->components++;
}

static void walk_points(System *system, bool skips_stops) {
    Arena *arena = system->arena;
    uint32_t count = system->points.count;
    Walk walk = {system,
                 skips_stops,
                 arena_array(arena, uint32_t, count),
                 arena_array(arena, uint32_t, count),
                 arena_array(arena, uint32_t, count),
                 arena_array(arena, bool, count)};
    for (uint32_t i = 0; i < count; i++) {
        if (!walk.numbers[i]) {
            visit(&walk, i);
        }
    }
}

static void share(System *system, uint32_t index) {
    Variable *variable = &system->variables.items[index];
    variable->was_in_frame = variable->scope == SCOPE_FRAME;
    variable->initial = variable->was_in_frame ? variable->domain.low : variable->initial;
    variable->scope = SCOPE_SHARED;
}

// What is no longer a frame's can't be forgotten, so it goes back to its first value.
static void reset_dying(System *system, Move *move) {
    uint32_t kept = 0;
    vec_each(index, &move->dying) {
        const Variable *variable = &system->variables.items[*index];
        if (variable->scope == SCOPE_FRAME) {
            move->dying.items[kept++] = *index;
        } else if (move->kind == MOVE_STEP) {
            vec_push(system->arena, &move->assignments,
                     (Assignment){*index, .value = expr_number(&system->exprs, variable->initial)});
        }
    }
    move->dying.count = kept;
}

static bool is_wide(const Variable *variable) {
    return !domain_is_empty(variable->domain) &&
           (!domain_length(variable->domain) ||
            domain_length(variable->domain) > MOST_NARROW_VALUES);
}

static void share_more(System *system, bool shares_wide_values) {
    for (uint32_t i = 0; i < system->variables.count; i++) {
        const Variable *variable = &system->variables.items[i];
        bool is_global =
            variable->region != NOWHERE && system->regions.items[variable->region].global;
        if (variable->scope == SCOPE_PRIVATE &&
            (is_global || (shares_wide_values && is_wide(variable)))) {
            share(system, i);
        }
    }
    vec_each(point, &system->points) {
        for (uint32_t i = 0; shares_wide_values && point->is_stop && i < point->live.count; i++) {
            const Variable *variable = &system->variables.items[point->live.items[i]];
            if (variable->scope == SCOPE_FRAME && !variable->is_repeated && is_wide(variable)) {
                share(system, point->live.items[i]);
            }
        }
    }
    vec_each(move, &system->moves) {
        reset_dying(system, move);
    }
}

void stops_place(System *system, bool sees_holds, bool shares_wide_values) {
    Toucher toucher = {system, arena_array(system->arena, uint32_t, system->exprs.all.count)};
    find_scopes(&toucher);
    vec_each(point, &system->points) {
        point->is_stop |=
            point->may_block || (point->awaits && is_noticed(&toucher, point, sees_holds));
    }
    if (system->strands.count > 1) {
        walk_points(system, true);
        share_more(system, shares_wide_values);
    }
    walk_points(system, false);
    vec_each(point, &system->points) {
        point->rank = ~point->rank;
    }
}
