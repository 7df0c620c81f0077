#include "extract/pushdown/resolve.h"

#include "extract/pushdown/memory.h"

typedef struct {
    System *system;
    const Expr **resolved; // By the ids of the expressions from before.
    Vec(Assignment) assignments;
} Resolver;

static const Expr *resolve(Resolver *resolver, const Expr *expr);

// The address is asked even where all cells would answer alike, so that slicing keeps it, and with
// it the checks of what was guessed about it.
static const Expr *choose_among_cells(Resolver *resolver, const Expr *expr) {
    System *system = resolver->system;
    Exprs *exprs = &system->exprs;
    Domain addresses = system_domain(system, expr->operands[0]);
    const Expr *address = resolve(resolver, expr->operands[0]);
    const Expr *choice = expr_number(exprs, expr->kind == EXPR_FLAW ? LIMIT_COUNT : 0);
    for (uint32_t i = domain_length(addresses); i--;) {
        int64_t one = domain_at(addresses, i);
        uint32_t cell = expr->kind == EXPR_LOAD ? cell_at(system, one, expr->touch) : NOWHERE;
        const Expr *answer = expr->kind == EXPR_FLAW ? touch_flaw(system, one, expr->touch)
                             : cell == NOWHERE       ? NULL
                                                     : expr_variable(exprs, cell);
        choice = answer ? expr_select(exprs, expr_is(exprs, address, one), answer, choice) : choice;
    }
    return choice;
}

static const Expr *resolve(Resolver *resolver, const Expr *expr) {
    if (!expr || !expr->operands[0]) {
        return expr;
    }
    const Expr **resolved = &resolver->resolved[expr->id];
    if (*resolved) {
        return *resolved;
    }
    if (expr->kind == EXPR_LOAD || expr->kind == EXPR_FLAW) {
        return *resolved = choose_among_cells(resolver, expr);
    }
    Expr copy = *expr;
    for (size_t i = 0; i < COUNT_OF(copy.operands); i++) {
        copy.operands[i] = resolve(resolver, copy.operands[i]);
    }
    return *resolved = expr_make(&resolver->system->exprs, copy);
}

static void assign_if(Resolver *resolver, const Expr *condition, uint32_t variable,
                      const Expr *value) {
    System *system = resolver->system;
    Assignment *own = NULL;
    vec_each(earlier, &resolver->assignments) {
        own = earlier->variable == variable ? earlier : own;
    }
    if (!own) {
        vec_push(system->arena, &resolver->assignments,
                 (Assignment){variable, .value = expr_variable(&system->exprs, variable)});
        own = &vec_last(&resolver->assignments);
    }
    own->value = expr_select(&system->exprs, condition, value, own->value);
}

static void clear_if(Resolver *resolver, const Expr *condition, int64_t address, Touch touch) {
    System *system = resolver->system;
    uint32_t index = region_around(system, address);
    if (index == NOWHERE) {
        return;
    }
    const Region *region = &system->regions.items[index];
    vec_each(cell, &region->cells) {
        Exprs *exprs = &system->exprs;
        int64_t cleared = cell_bits_within(system, *cell, address, touch);
        if (cleared == -1) {
            assign_if(resolver, condition, *cell, expr_number(exprs, 0));
        } else if (cleared) {
            assign_if(resolver, condition, *cell,
                      expr_operate(exprs, OPERATOR_AND, WIDEST, expr_variable(exprs, *cell),
                                   expr_number(exprs, ~cleared)));
        }
    }
    if (touch.mode == TOUCH_FREE && region->life != NOWHERE) {
        assign_if(resolver, condition, region->life, expr_number(&system->exprs, -1));
    }
}

static void resolve_assignment(Resolver *resolver, const Assignment *assignment) {
    System *system = resolver->system;
    const Expr *value = resolve(resolver, assignment->value);
    if (!assignment->address) {
        assign_if(resolver, expr_number(&system->exprs, 1), assignment->variable, value);
        return;
    }
    Domain addresses = system_domain(system, assignment->address);
    const Expr *address = resolve(resolver, assignment->address);
    for (uint32_t i = 0; i < domain_length(addresses); i++) {
        int64_t one = domain_at(addresses, i);
        const Expr *condition = expr_is(&system->exprs, address, one);
        uint32_t cell = assignment->touch.bits ? cell_at(system, one, assignment->touch) : NOWHERE;
        if (!assignment->touch.bits) {
            clear_if(resolver, condition, one, assignment->touch);
        } else if (cell != NOWHERE) {
            assign_if(resolver, condition, cell, value);
        }
    }
}

// NULL if no move needs it, since no cell may be made now.
static const Expr *resolved_already(const Resolver *resolver, const Expr *expr) {
    return expr && expr->operands[0] ? resolver->resolved[expr->id] : expr;
}

static void resolve_acts(Resolver *resolver, Move *move) {
    vec_each(act, &move->acts) {
        act->value = resolved_already(resolver, act->value);
    }
}

void resolve_memory(System *system) {
    Resolver resolver = {system, arena_array(system->arena, const Expr *, system->exprs.all.count)};
    vec_each(move, &system->moves) {
        resolver.assignments = (__typeof__(resolver.assignments)){0};
        move->guard = resolve(&resolver, move->guard);
        move->fault = resolve(&resolver, move->fault);
        vec_each(assignment, &move->assignments) {
            resolve_assignment(&resolver, assignment);
        }
        move->assignments.count = 0;
        vec_each(assignment, &resolver.assignments) {
            assignment->is_guessed =
                !domain_includes(system->variables.items[assignment->variable].domain,
                                 system_domain(system, assignment->value));
            vec_push(system->arena, &move->assignments, *assignment);
        }
    }
    vec_each(point, &system->points) {
        point->keeper = resolved_already(&resolver, point->keeper);
        point->readers = resolved_already(&resolver, point->readers);
    }
    vec_each(move, &system->moves) {
        resolve_acts(&resolver, move);
    }
}
