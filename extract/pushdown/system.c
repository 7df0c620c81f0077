#include "extract/pushdown/system.h"

#include "extract/pushdown/builder.h"
#include "extract/pushdown/memory.h"
#include "extract/pushdown/ranges.h"
#include "extract/pushdown/resolve.h"
#include "extract/pushdown/slice.h"
#include "extract/pushdown/stops.h"

enum {
    LEAST_WIDTH = 4
};

// A formula computes with signed numbers, so a value beyond those counts as the greatest.
static const Expr *observed_value(Builder *builder, uint32_t cell, Format format) {
    Exprs *exprs = builder->exprs;
    const Expr *value = expr_cast(exprs, format, expr_variable(exprs, cell));
    if (format.is_signed || format.bits < 64) {
        return value;
    }
    return expr_select(exprs, expr_operate(exprs, OPERATOR_LESS, WIDEST, value, number(builder, 0)),
                       number(builder, INT64_MAX), value);
}

static void observe(Builder *builder, const Formula *formula) {
    System *system = builder->system;
    vec_each(atom, &formula->atoms) {
        const Global *global = &builder->program->globals.items[atom->global];
        uint32_t cell =
            cell_at(system, address_of_global(builder, atom->global) + (int64_t)atom->offset,
                    type_touch(atom->type, NULL, TOUCH_READ));
        vec_push(system->arena, &system->atoms,
                 cell == NOWHERE ? number(builder, 0)
                                 : observed_value(builder, cell, type_format(atom->type)));
        vec_push(
            system->arena, &system->model.observed,
            (ObservedVariable){atom->name, global->symbol, atom->offset, type_size(atom->type)});
    }
}

bool system_wants_stand_ins(const Program *program) {
    vec_each(function, &program->functions) {
        if (!function->is_defined && has_bytewise_stand_in(library_call_name(function))) {
            return true;
        }
    }
    return false;
}

System *system_extract(Arena *arena, const Program *program, const SystemOptions *options,
                       const Experience *experience) {
    System *system = arena_new(arena, System);
    *system = (System){arena, {arena}};
    Builder builder = {arena, system, &system->exprs, program, options, experience};
    translate_threads(&builder);
    if (options->formula) {
        observe(&builder, options->formula);
    }
    slice_system(system, false);
    ranges_guess(system, experience);
    resolve_memory(system);
    slice_system(system, true);
    system_link(system);
    stops_place(system, builder.sees_holds, options->shares_wide_values);
    return system;
}

// `known` has the values of the expressions that are shared, which may be very many times over.
static int64_t evaluate(const System *system, const Expr *expr, const int64_t *values,
                        Arena *scratch, IntMap *known, NumberVec *results) {
    uint32_t index = 0;
    if (!expr || !expr->operands[0]) {
        return !expr ? 0 : expr->kind == EXPR_VARIABLE ? values[expr->number] : expr->number;
    }
    if (int_map_get(known, expr->id, &index)) {
        return results->items[index];
    }
    int64_t first = evaluate(system, expr->operands[0], values, scratch, known, results);
    int64_t second = evaluate(system, expr->operands[expr->kind == EXPR_SELECT && !first ? 2 : 1],
                              values, scratch, known, results);
    int64_t result = expr->kind == EXPR_OPERATION
                         ? format_operate(expr->format, expr->operation, first, second)
                     : expr->kind == EXPR_CAST ? format_wrap(expr->format, first)
                     : expr->kind == EXPR_STEP ? region_step(system, first, second, expr->number)
                                               : second;
    int_map_put(scratch, known, expr->id, results->count);
    vec_push(scratch, results, result);
    return result;
}

int64_t system_evaluate(const System *system, const Expr *expr, const int64_t *values) {
    Arena *scratch = arena_create();
    NumberVec results = {0};
    vec_reserve(scratch, &results, 1);
    int64_t result = evaluate(system, expr, values, scratch, &(IntMap){0}, &results);
    arena_destroy(scratch);
    return result;
}

// By two bits at a time, since each widening starts the search again.
void experience_widen(Experience *experience, const Variable *variable, const Expr *value,
                      int64_t low, int64_t high) {
    Domain own = domain_is_empty(variable->domain) ? (Domain){0, 0} : variable->domain;
    unsigned width = domain_width((Domain){low, high}) + 1;
    Format wider = {width < LEAST_WIDTH ? LEAST_WIDTH : width > 64 ? 64 : (uint8_t)width, true};
    Format type =
        value->kind == EXPR_CAST || value->kind == EXPR_OPERATION ? value->format : WIDEST;
    int64_t least =
        format_least(wider) > format_least(type) ? format_least(wider) : format_least(type);
    int64_t most = format_greatest(wider) < format_greatest(type) ? format_greatest(wider)
                                                                  : format_greatest(type);
    Domain range = {low >= own.low ? own.low
                    : low < 0      ? least
                                   : 0,
                    high > own.high ? most : own.high};
    uint32_t index = int_map_get_or_put(experience->arena, &experience->range_of, variable->key,
                                        experience->ranges.count);
    if (index == experience->ranges.count) {
        vec_push(experience->arena, &experience->ranges, range);
    }
    Domain *known = &experience->ranges.items[index];
    *known = (Domain){range.low < known->low ? range.low : known->low,
                      range.high > known->high ? range.high : known->high};
}

uint32_t experience_room(const Experience *experience, uint64_t key) {
    uint32_t room = 0;
    int_map_get(&experience->rooms, key, &room);
    return room;
}

void experience_add_room(Experience *experience, uint64_t key) {
    uint32_t room = experience_room(experience, key);
    int_map_put(experience->arena, &experience->rooms, key, room + 1 + room / 2);
}
