#include "mc/pushdown/order.h"

#include "extract/pushdown/memory.h"
#include "extract/pushdown/slice.h"

enum {
    WIDEST_NARROW = 5,
    LONGEST_TABLE = 32, // Of numbers that are no addresses.
};

typedef struct {
    uint32_t variable;
    uint64_t place; // Sorts them. Variables with the same are interleaved.
} Seat;

static Coding coding_of(const System *system, const Variable *variable) {
    Domain domain = variable->domain;
    if (variable->scope == SCOPE_SLICED || domain.low >= domain.high) {
        return (Coding){0, true};
    }
    uint32_t binary = domain_width(domain) - (domain.low >= 0);
    uint32_t length = domain_length(domain);
    uint32_t table = length ? 32 - (uint32_t)__builtin_clz(length - 1) : binary;
    bool is_table = table + 1 < binary &&
                    (length <= LONGEST_TABLE || region_around(system, domain.high) != NOWHERE);
    return (Coding){is_table ? table : binary, is_table};
}

static bool is_wide(const Coding *coding) {
    return !coding->is_table && coding->bits > WIDEST_NARROW;
}

static uint32_t leader_of(uint32_t *leaders, uint32_t variable) {
    while (leaders[variable] != variable) {
        variable = leaders[variable] = leaders[leaders[variable]];
    }
    return variable;
}

typedef struct {
    Arena *arena;
    const Coding *codings;
    uint32_t *leaders, *stamps, stamp;
    IndexVec met;
} Grouper;

static void group(Grouper *grouper, const Expr *expr, uint32_t with) {
    if (expr->kind == EXPR_OPERATION && expr->format.bits == 1) {
        group(grouper, expr->operands[0], NOWHERE);
        group(grouper, expr->operands[1], NOWHERE);
        return;
    }
    grouper->met.count = 0;
    expr_list_variables(grouper->arena, expr, grouper->stamps, ++grouper->stamp, &grouper->met);
    with = with != NOWHERE && is_wide(&grouper->codings[with]) ? with : NOWHERE;
    vec_each(variable, &grouper->met) {
        if (is_wide(&grouper->codings[*variable])) {
            with = with == NOWHERE ? *variable : with;
            grouper->leaders[leader_of(grouper->leaders, *variable)] =
                leader_of(grouper->leaders, with);
        }
    }
}

static uint32_t *group_wide_variables(Arena *arena, const System *system, const Coding *codings) {
    Grouper grouper = {arena, codings, arena_array(arena, uint32_t, system->variables.count),
                       arena_array(arena, uint32_t, system->exprs.all.count)};
    for (uint32_t i = 0; i < system->variables.count; i++) {
        grouper.leaders[i] = i;
    }
    vec_each(move, &system->moves) {
        group(&grouper, move->guard, NOWHERE);
        vec_each(assignment, &move->assignments) {
            group(&grouper, assignment->value, assignment->variable);
        }
    }
    return grouper.leaders;
}

static uint64_t place_of(const System *system, const Coding *coding, uint32_t index,
                         uint32_t *leaders) {
    const Variable *variable = &system->variables.items[index];
    if (is_wide(coding)) {
        return (uint64_t)3 << 60 | leader_of(leaders, index);
    }
    if (variable->region != NOWHERE && system->regions.items[variable->region].cells.count > 2) {
        return (uint64_t)2 << 60 | pair_key(variable->offset, index);
    }
    return (uint64_t)(region_around(system, variable->domain.high) == NOWHERE) << 60 | index;
}

static int compare_seats(const void *left_item, const void *right_item) {
    const Seat *left = left_item;
    const Seat *right = right_item;
    int order = COMPARE(left->place, right->place);
    return order ? order : COMPARE(left->variable, right->variable);
}

Coding *order_variables(Arena *arena, const System *system, uint32_t *slot_count) {
    uint32_t count = system->variables.count;
    Coding *codings = arena_array(arena, Coding, count);
    for (uint32_t i = 0; i < count; i++) {
        codings[i] = coding_of(system, &system->variables.items[i]);
        codings[i].slots = arena_array(arena, uint32_t, codings[i].bits);
    }
    uint32_t *leaders = group_wide_variables(arena, system, codings);
    Seat *seats = arena_array(arena, Seat, count);
    for (uint32_t i = 0; i < count; i++) {
        seats[i] = (Seat){i, place_of(system, &codings[i], i, leaders)};
    }
    qsort(seats, count, sizeof *seats, compare_seats);
    *slot_count = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && seats[end].place == seats[first].place) {
            end++;
        }
        for (uint32_t bit = 64; bit--;) {
            for (uint32_t i = first; i < end; i++) {
                Coding *coding = &codings[seats[i].variable];
                if (bit < coding->bits) {
                    coding->slots[bit] = (*slot_count)++;
                }
            }
        }
    }
    return codings;
}
