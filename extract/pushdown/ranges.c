#include "extract/pushdown/ranges.h"

#include "extract/pushdown/memory.h"

enum {
    UPDATE_GROWTHS = 2,
    OTHER_GROWTHS = 10,
    MOST_HINTS = 8,
    LARGEST_HINT = 4096,
    DENSITY = 3, // A list with one in so many values of its span may as well have them all.
};

typedef struct {
    System *system;
    Vec(uint32_t) stamps; // For each expression, when its domain was found.
    uint32_t stamp;
    IntMap growths, hints, is_counter;
    bool *is_reached, *is_made;
    bool has_changed;
} Guesser;

static Domain evaluate(System *system, Guesser *guesser, const Expr *expr);

static Domain of_steps(System *system, Domain bases, Domain counts, int64_t stride) {
    NumberVec addresses = {0};
    for (uint32_t i = 0; i < domain_length(bases); i++) {
        int64_t base = domain_at(bases, i);
        Domain steps = region_steps(system, base, stride);
        int64_t low = counts.low > steps.low ? counts.low : steps.low;
        int64_t high = counts.high < steps.high ? counts.high : steps.high;
        for (int64_t count = low; count <= high && addresses.count <= 8 * LONGEST_LIST; count++) {
            if (domain_has(counts, count)) {
                vec_push(system->arena, &addresses, base + count * stride);
            }
        }
        vec_push(system->arena, &addresses, region_step(system, base, counts.low, stride));
        vec_push(system->arena, &addresses, region_step(system, base, counts.high, stride));
    }
    Domain all = domain_of_list(&addresses);
    return domain_length(all) && addresses.count <= 8 * LONGEST_LIST ? all : ALL_VALUES;
}

static Domain of_memory(System *system, Guesser *guesser, const Expr *expr, Domain addresses) {
    uint32_t length = domain_length(addresses);
    Domain all = length || expr->kind == EXPR_LOAD ? NO_VALUES : (Domain){LIMIT_COUNT, LIMIT_COUNT};
    for (uint32_t i = 0; i < length; i++) {
        int64_t address = domain_at(addresses, i);
        uint32_t cell = expr->kind == EXPR_LOAD ? cell_at(system, address, expr->touch) : NOWHERE;
        Domain own = expr->kind == EXPR_FLAW
                         ? evaluate(system, guesser, touch_flaw(system, address, expr->touch))
                     : cell == NOWHERE ? NO_VALUES
                                       : system->variables.items[cell].domain;
        all = domain_join(system->arena, all, own);
    }
    // A load that can only fail must not hide the move that says so.
    return domain_is_empty(all) ? (Domain){0, 0} : all;
}

static Domain compute(System *system, Guesser *guesser, const Expr *expr) {
    Domain of[COUNT_OF(expr->operands)] = {0};
    for (size_t i = 0; i < COUNT_OF(of) && expr->operands[i]; i++) {
        of[i] = evaluate(system, guesser, expr->operands[i]);
        if (domain_is_empty(of[i]) && (expr->kind != EXPR_SELECT || !i)) {
            return NO_VALUES;
        }
    }
    switch (expr->kind) {
    case EXPR_NUMBER:
        return (Domain){expr->number, expr->number};
    case EXPR_VARIABLE:
        return system->variables.items[expr->number].domain;
    case EXPR_OPERATION:
        return domain_operate(system->arena, expr->format, expr->operation, of[0], of[1]);
    case EXPR_CAST:
        return domain_cast(system->arena, expr->format, of[0]);
    case EXPR_SELECT:
        return domain_join(system->arena, of[0].low || of[0].high ? of[1] : NO_VALUES,
                           domain_has(of[0], 0) ? of[2] : NO_VALUES);
    case EXPR_STEP:
        return of_steps(system, of[0], of[1], expr->number);
    case EXPR_ANY:
        return (Domain){of[0].low, of[1].high};
    case EXPR_UNKNOWN:
        return (Domain){0, 0};
    case EXPR_LOAD:
    case EXPR_FLAW:
        return of_memory(system, guesser, expr, of[0]);
    }
    return NO_VALUES;
}

// Without a guesser, the domains are final.
static Domain evaluate(System *system, Guesser *guesser, const Expr *expr) {
    static const Domain unasked = {2, 0};
    while (system->domains.count <= expr->id) {
        vec_push(system->arena, &system->domains, unasked);
    }
    while (guesser && guesser->stamps.count <= expr->id) {
        vec_push(system->arena, &guesser->stamps, 0);
    }
    Domain known = system->domains.items[expr->id];
    if (guesser ? guesser->stamps.items[expr->id] == guesser->stamp
                : known.low != unasked.low || known.high != unasked.high) {
        return known;
    }
    Domain domain = compute(system, guesser, expr);
    system->domains.items[expr->id] = domain_is_empty(domain) ? NO_VALUES : domain;
    if (guesser) {
        guesser->stamps.items[expr->id] = guesser->stamp;
    }
    return system->domains.items[expr->id];
}

Domain system_domain(System *system, const Expr *expr) {
    return evaluate(system, NULL, expr);
}

static void grow(Guesser *guesser, uint32_t index, Domain more) {
    System *system = guesser->system;
    Variable *variable = &system->variables.items[index];
    if (domain_includes(variable->domain, more)) {
        return;
    }
    Domain grown = domain_join(system->arena, variable->domain, more);
    bool is_dense = grown.values && region_around(system, grown.high) == NOWHERE &&
                    ((uint64_t)grown.high - (uint64_t)grown.low) / DENSITY < grown.count;
    variable->domain = is_dense ? (Domain){grown.low, grown.high} : grown;
    guesser->has_changed = true;
    guesser->stamp++;
    for (uint32_t i = 0; variable->is_life && i < system->regions.count; i++) {
        Region *region = &system->regions.items[i];
        if (region->life == index && grown.high > region->size + 1) {
            region->size = grown.high < LARGEST_REGION ? grown.high - 1 : LARGEST_REGION;
        }
    }
}

static bool spend(Guesser *guesser, IntMap *counts, uint64_t key, uint32_t most) {
    uint32_t count = int_map_get_or_put(guesser->system->arena, counts, key, 0);
    int_map_put(guesser->system->arena, counts, key, count + (count < most));
    return count < most;
}

static void assign(Guesser *guesser, const Assignment *assignment, uint64_t key, uint32_t variable,
                   Domain values) {
    if (domain_includes(guesser->system->variables.items[variable].domain, values)) {
        return;
    }
    if (!assignment->value->is_arithmetic ||
        spend(guesser, &guesser->growths, key << 24 ^ variable,
              assignment->is_update ? UPDATE_GROWTHS : OTHER_GROWTHS)) {
        grow(guesser, variable, values);
    } else if (!int_map_get(&guesser->is_counter, variable, NULL)) {
        int_map_put(guesser->system->arena, &guesser->is_counter, variable, true);
        guesser->has_changed = true;
    }
}

static void clear(Guesser *guesser, int64_t address, Touch touch) {
    System *system = guesser->system;
    uint32_t index = region_around(system, address);
    if (index == NOWHERE) {
        return;
    }
    Region *region = &system->regions.items[index];
    region->is_cleared = true;
    vec_each(cell, &region->cells) {
        if (cell_bits_within(system, *cell, address, touch)) {
            grow(guesser, *cell, (Domain){0, 0});
        }
    }
    if (touch.mode == TOUCH_FREE && region->life != NOWHERE) {
        grow(guesser, region->life, (Domain){-1, -1});
    }
}

static void take_assignment(Guesser *guesser, const Assignment *assignment, uint64_t key) {
    System *system = guesser->system;
    Domain values = evaluate(system, guesser, assignment->value);
    if (!assignment->address) {
        assign(guesser, assignment, key, assignment->variable, values);
        return;
    }
    Domain addresses = evaluate(system, guesser, assignment->address);
    for (uint32_t i = 0; i < domain_length(addresses); i++) {
        int64_t address = domain_at(addresses, i);
        uint32_t cell =
            assignment->touch.bits ? cell_at(system, address, assignment->touch) : NOWHERE;
        if (!assignment->touch.bits) {
            clear(guesser, address, assignment->touch);
        } else if (cell != NOWHERE) {
            assign(guesser, assignment, key, cell, values);
        }
    }
}

// A counter that is compared with a small bound is likely to get there.
static void hint(Guesser *guesser, const Expr *counter, const Expr *bound, int beyond) {
    System *system = guesser->system;
    while (counter->kind == EXPR_CAST) {
        counter = counter->operands[0];
    }
    uint32_t variable = (uint32_t)counter->number;
    if (counter->kind != EXPR_VARIABLE || !int_map_get(&guesser->is_counter, variable, NULL)) {
        return;
    }
    Domain own = system->variables.items[variable].domain;
    Domain limits = evaluate(system, guesser, bound);
    if (domain_is_empty(limits) || limits.low < -LARGEST_HINT || limits.high > LARGEST_HINT ||
        own.low < -LARGEST_HINT || own.high > LARGEST_HINT) {
        return;
    }
    int64_t low = limits.high + beyond < own.low ? limits.low + beyond : own.low;
    Domain wanted = {low, limits.high + beyond > own.high ? limits.high + beyond : own.high};
    if (!domain_includes(own, wanted) && spend(guesser, &guesser->hints, variable, MOST_HINTS)) {
        grow(guesser, variable, wanted);
    }
}

static void take_hints(Guesser *guesser, const Expr *guard) {
    if (guard->kind != EXPR_OPERATION) {
        return;
    }
    if (guard->operation == OPERATOR_AND) {
        take_hints(guesser, guard->operands[1]);
    } else if (operator_is_comparison(guard->operation) && guard->operation != OPERATOR_EQUAL) {
        int beyond = (guard->operation == OPERATOR_LESS_EQUAL) -
                     (guard->operation == OPERATOR_GREATER_EQUAL);
        hint(guesser, guard->operands[0], guard->operands[1], beyond);
        hint(guesser, guard->operands[1], guard->operands[0], -beyond);
    }
}

static void reach(Guesser *guesser, uint32_t point) {
    if (point != NOWHERE && !guesser->is_reached[point]) {
        guesser->is_reached[point] = guesser->has_changed = true;
    }
}

static void take_move(Guesser *guesser, uint32_t index) {
    const Move *move = &guesser->system->moves.items[index];
    take_hints(guesser, move->guard);
    if (!guesser->is_made[index]) {
        Domain guard = evaluate(guesser->system, guesser, move->guard);
        if (domain_is_empty(guard) || (!guard.high && !move->guard->unknown)) {
            return;
        }
    }
    guesser->is_made[index] = true;
    evaluate(guesser->system, guesser, move->guard); // It may touch new cells.
    for (uint32_t i = 0; i < move->assignments.count; i++) {
        take_assignment(guesser, &move->assignments.items[i], (uint64_t)index << 12 ^ i);
    }
    reach(guesser, move->to);
    reach(guesser, move->back);
}

void ranges_guess(System *system, const Experience *experience) {
    Arena *arena = system->arena;
    Guesser guesser = {system, .stamp = 1,
                       .is_reached = arena_array(arena, bool, system->points.count),
                       arena_array(arena, bool, system->moves.count), true};
    vec_each(strand, &system->strands) {
        reach(&guesser, strand->start);
    }
    for (uint32_t seeded = 0; guesser.has_changed || seeded < system->variables.count;) {
        guesser.has_changed = false;
        for (uint32_t range = 0; seeded < system->variables.count; seeded++) {
            if (int_map_get(&experience->range_of, system->variables.items[seeded].key, &range)) {
                grow(&guesser, seeded, experience->ranges.items[range]);
            }
        }
        for (uint32_t i = 0; i < system->moves.count; i++) {
            if (guesser.is_reached[system->moves.items[i].from]) {
                take_move(&guesser, i);
            }
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < system->moves.count; i++) {
        Move *move = &system->moves.items[i];
        // A guard that seems always false may owe that to a guess, which the search must check.
        bool may_block = system->points.items[move->from].may_block && move->kind == MOVE_STEP;
        if (!guesser.is_made[i] && may_block && guesser.is_reached[move->from]) {
            *move = (Move){MOVE_STEP, move->from, move->from, NOWHERE, move->guard};
            guesser.is_made[i] = true;
        }
        system->moves.items[kept] = *move;
        kept += guesser.is_made[i];
    }
    system->moves.count = kept;
    system->domains.count = 0;
}
