#include "extract/pushdown/slice.h"

typedef struct {
    System *system;
    bool is_resolved;
    bool *is_needed; // Of the variables that are no frame's.
    uint32_t *stamps, stamp;
    IndexVec reads;
    bool has_changed;
} Slicer;

void expr_list_variables(Arena *arena, const Expr *expr, uint32_t *stamps, uint32_t stamp,
                         IndexVec *variables) {
    if (!expr || stamps[expr->id] == stamp) {
        return;
    }
    stamps[expr->id] = stamp;
    if (expr->kind == EXPR_VARIABLE) {
        vec_push(arena, variables, (uint32_t)expr->number);
    }
    for (size_t i = 0; i < COUNT_OF(expr->operands); i++) {
        expr_list_variables(arena, expr->operands[i], stamps, stamp, variables);
    }
}

void system_link(System *system) {
    vec_each(point, &system->points) {
        point->moves.count = 0;
    }
    for (uint32_t i = 0; i < system->moves.count; i++) {
        vec_push(system->arena, &system->points.items[system->moves.items[i].from].moves, i);
    }
}

bool system_is_live(const System *system, uint32_t point, uint32_t variable) {
    const IndexVec *live = point == NOWHERE ? NULL : &system->points.items[point].live;
    return live && live->count &&
           bsearch(&variable, live->items, live->count, sizeof variable, compare_indexes);
}

static bool is_wanted(const Slicer *slicer, const Move *move, const Assignment *assignment) {
    const System *system = slicer->system;
    if (assignment->address) {
        return true;
    }
    return system->variables.items[assignment->variable].scope == SCOPE_FRAME
               ? system_is_live(system, move->to, assignment->variable)
               : !slicer->is_resolved || slicer->is_needed[assignment->variable];
}

static bool assigns(const Move *move, uint32_t variable) {
    vec_each(assignment, &move->assignments) {
        if (!assignment->address && assignment->variable == variable) {
            return true;
        }
    }
    return false;
}

static void need(Slicer *slicer, uint32_t point, uint32_t variable) {
    System *system = slicer->system;
    if (system->variables.items[variable].scope != SCOPE_FRAME) {
        slicer->has_changed |= !slicer->is_needed[variable];
        slicer->is_needed[variable] = true;
    } else if (!system_is_live(system, point, variable)) {
        IndexVec *live = &system->points.items[point].live;
        vec_push(system->arena, live, variable);
        for (uint32_t i = live->count - 1; i && live->items[i - 1] > variable; i--) {
            live->items[i] = live->items[i - 1];
            live->items[i - 1] = variable;
        }
        slicer->has_changed = true;
    }
}

static void read_expr(Slicer *slicer, const Expr *expr) {
    expr_list_variables(slicer->system->arena, expr, slicer->stamps, slicer->stamp, &slicer->reads);
}

static void take_move(Slicer *slicer, const Move *move) {
    System *system = slicer->system;
    slicer->stamp++;
    slicer->reads.count = 0;
    read_expr(slicer, move->guard);
    read_expr(slicer, move->fault);
    vec_each(assignment, &move->assignments) {
        if (is_wanted(slicer, move, assignment)) {
            read_expr(slicer, assignment->address);
            read_expr(slicer, assignment->value);
        }
    }
    uint32_t next = move->kind == MOVE_CALL ? move->back : move->to;
    for (uint32_t i = 0; next != NOWHERE && i < system->points.items[next].live.count; i++) {
        uint32_t variable = system->points.items[next].live.items[i];
        if (move->kind == MOVE_CALL || !assigns(move, variable)) {
            vec_push(system->arena, &slicer->reads, variable);
        }
    }
    vec_each(variable, &slicer->reads) {
        need(slicer, move->from, *variable);
    }
}

static void cut_move(const Slicer *slicer, Move *move) {
    System *system = slicer->system;
    const char *unknown = move->guard->unknown;
    uint32_t kept = 0;
    vec_each(assignment, &move->assignments) {
        if (is_wanted(slicer, move, assignment)) {
            unknown = unknown ? unknown : assignment->value->unknown;
            move->assignments.items[kept++] = *assignment;
        }
    }
    move->assignments.count = kept;
    if (slicer->is_resolved && unknown) {
        *move = (Move){MOVE_LIMIT,
                       move->from,
                       NOWHERE,
                       NOWHERE,
                       move->guard->unknown ? expr_number(&system->exprs, 1) : move->guard,
                       .lines = move->lines,
                       .site = system->points.items[move->from].site,
                       .limit = unknown};
    }
    uint32_t next = move->kind == MOVE_CALL ? move->back : move->to;
    move->dying.count = 0;
    vec_each(variable, &system->points.items[move->from].live) {
        if (!system_is_live(system, next, *variable)) {
            vec_push(system->arena, &move->dying, *variable);
        }
    }
}

void slice_system(System *system, bool is_resolved) {
    Arena *arena = system->arena;
    Slicer slicer = {system, is_resolved, arena_array(arena, bool, system->variables.count),
                     arena_array(arena, uint32_t, system->exprs.all.count), .has_changed = true};
    vec_each(point, &system->points) {
        point->live.count = 0;
    }
    slicer.stamp++;
    vec_each(atom, &system->atoms) {
        read_expr(&slicer, *atom);
    }
    vec_each(variable, &slicer.reads) {
        slicer.is_needed[*variable] = true;
    }
    while (slicer.has_changed) {
        slicer.has_changed = false;
        for (uint32_t i = system->moves.count; i--;) {
            take_move(&slicer, &system->moves.items[i]);
        }
    }
    vec_each(move, &system->moves) {
        cut_move(&slicer, move);
    }
    vec_each(point, &system->points) {
        vec_each(variable, &point->live) {
            slicer.is_needed[*variable] = true;
        }
    }
    for (uint32_t i = 0; is_resolved && i < system->variables.count; i++) {
        Variable *variable = &system->variables.items[i];
        variable->scope = slicer.is_needed[i] ? variable->scope : SCOPE_SLICED;
    }
}
