#include "extract/pushdown/memory.h"

#include "base/hash.h"

enum {
    LOST = 1 << 30
};

// Where a pointer to no object gets to by a step. Both lie just below the first region.
static int64_t lost_from(bool is_null) {
    return region_address(0) - ((int64_t)1 << 32) + (is_null ? -LOST : LOST);
}

uint32_t region_around(const System *system, int64_t address) {
    uint64_t index = ((uint64_t)address - (uint64_t)region_address(0) + INT32_MAX) >> 32;
    return index < system->regions.count ? (uint32_t)index : NOWHERE;
}

static int64_t floor_divide(int64_t number, int64_t divisor) {
    return number / divisor - (number % divisor < 0);
}

Domain region_steps(const System *system, int64_t address, int64_t stride) {
    uint32_t region = region_around(system, address);
    if (region == NOWHERE) {
        return stride > 0 && address != lost_from(true) ? (Domain){0, 0} : NO_VALUES;
    }
    int64_t offset = address - region_address(region);
    if (offset >= LOST || offset <= -LOST || stride <= 0) {
        return NO_VALUES;
    }
    int64_t size = system->regions.items[region].size;
    return (Domain){-floor_divide(offset, stride) - 1, floor_divide(size - offset, stride) + 1};
}

int64_t region_step(const System *system, int64_t address, int64_t count, int64_t stride) {
    Domain steps = region_steps(system, address, stride);
    if (domain_is_empty(steps) || domain_has(steps, count)) {
        return domain_is_empty(steps) ? address : address + count * stride;
    }
    uint32_t region = region_around(system, address);
    return region == NOWHERE ? lost_from(!address)
                             : region_address(region) + (count < steps.low ? -LOST : LOST);
}

uint32_t variable_add(System *system, Variable variable) {
    variable.domain =
        variable.scope == SCOPE_FRAME ? NO_VALUES : (Domain){variable.initial, variable.initial};
    variable.region = variable.shape.bits ? variable.region : NOWHERE;
    vec_push(system->arena, &system->variables, variable);
    return system->variables.count - 1;
}

static int64_t address_of(const System *system, Value value) {
    uint64_t key = pair_key(value.kind,
                            value.kind == VALUE_GLOBAL ? value.global.index : value.function.index);
    for (uint32_t i = 0; i < system->regions.count; i++) {
        if (system->regions.items[i].key == key) {
            return region_address(i);
        }
    }
    return 0;
}

// False if the initialiser has something of another shape there.
static bool find_initial(const System *system, const Region *region, Variable *cell) {
    vec_each(given, &region->global->initial) {
        bool is_bits = given->field && given->field->is_bit_field;
        uint64_t start = given->offset * 8 + (is_bits ? given->field->bit_offset : 0);
        uint64_t bits = is_bits ? given->field->bit_width : type_size(given->type) * 8;
        uint64_t own = (uint64_t)cell->offset * 8 + cell->shape.bit_offset;
        if (own >= start + bits || own + cell->shape.bits <= start) {
            continue;
        }
        if (given->value.kind == VALUE_NONE) {
            cell->initial =
                format_wrap((Format){8, true}, (uint8_t)given->bytes[cell->offset - given->offset]);
            return cell->shape.bits == 8;
        }
        cell->initial = given->value.kind == VALUE_INTEGER
                            ? given->value.integer
                            : address_of(system, given->value) + given->addend;
        return own == start && bits == cell->shape.bits && given->value.kind != VALUE_FLOAT;
    }
    return true;
}

uint32_t cell_at(System *system, int64_t address, Touch touch) {
    uint32_t index = region_around(system, address);
    Region *region = index == NOWHERE ? NULL : &system->regions.items[index];
    int64_t offset = region ? address - region_address(index) : 0;
    if (!region || region->kind == REGION_FOREIGN || offset < 0 ||
        offset + touch.size > region->size) {
        return NOWHERE;
    }
    int64_t start = offset * 8 + touch.bit_offset;
    vec_each(known, &region->cells) {
        const Variable *cell = &system->variables.items[*known];
        int64_t own = (int64_t)cell->offset * 8 + cell->shape.bit_offset;
        if (own < start + touch.bits && start < own + cell->shape.bits) {
            return own == start && cell->shape.bits == touch.bits ? *known : NOWHERE;
        }
    }
    Variable cell = {region->kind == REGION_FRAME ? SCOPE_FRAME : SCOPE_SHARED,
                     region->strand,
                     hash_combine(region->key, (uint64_t)start),
                     region->name,
                     .region = index,
                     (uint32_t)offset,
                     touch};
    cell.is_repeated = region->is_repeated;
    if (region->global && !find_initial(system, region, &cell)) {
        return NOWHERE;
    }
    uint32_t made = variable_add(system, cell);
    if (region->is_cleared) {
        Domain *domain = &system->variables.items[made].domain;
        *domain = domain_join(system->arena, *domain, (Domain){0, 0});
    }
    vec_push(system->arena, &region->cells, made);
    return made;
}

static int fixed_flaw(System *system, const Region *region, int64_t address, Touch touch) {
    int64_t offset = address - region_address((uint32_t)(region - system->regions.items));
    if (touch.mode == TOUCH_FREE) {
        return region->kind == REGION_HEAP && !offset ? 0 : MODEL_BAD_FREE;
    }
    if (region->kind == REGION_FOREIGN) {
        return LIMIT_UNMODELLED;
    }
    if (offset < 0 || offset + touch.size > region->size) {
        return MODEL_OUT_OF_BOUNDS;
    }
    if (region->kind == REGION_CONSTANT && touch.mode == TOUCH_WRITE) {
        return MODEL_READ_ONLY;
    }
    return touch.bits && cell_at(system, address, touch) == NOWHERE ? LIMIT_UNMODELLED : 0;
}

const Expr *touch_flaw(System *system, int64_t address, Touch touch) {
    Exprs *exprs = &system->exprs;
    uint32_t index = region_around(system, address);
    if (index == NOWHERE) {
        return expr_number(exprs, touch.mode == TOUCH_FREE ? (address ? MODEL_BAD_FREE : 0)
                                  : address && address != lost_from(true) ? MODEL_WILD_POINTER
                                                                          : MODEL_NULL_POINTER);
    }
    const Region *region = &system->regions.items[index];
    int flaw = fixed_flaw(system, region, address, touch);
    if (flaw || region->life == NOWHERE) {
        return expr_number(exprs, flaw);
    }
    const Expr *life = expr_variable(exprs, region->life);
    const Expr *end = expr_number(exprs, address - region_address(index) + touch.size);
    const Expr *lacking = expr_select(
        exprs, expr_operate(exprs, OPERATOR_LESS, WIDEST, life, expr_number(exprs, 1)),
        expr_number(exprs, region->kind == REGION_HEAP ? MODEL_FREED : MODEL_DEAD_FRAME),
        expr_number(exprs, MODEL_OUT_OF_BOUNDS));
    return expr_select(exprs, expr_operate(exprs, OPERATOR_GREATER, WIDEST, life, end),
                       expr_number(exprs, 0), lacking);
}

int64_t cell_bits_within(const System *system, uint32_t cell, int64_t address, Touch touch) {
    const Variable *variable = &system->variables.items[cell];
    int64_t bits = variable->shape.bits;
    int64_t low = 8 * (address - region_address(variable->region) - variable->offset) -
                  variable->shape.bit_offset;
    int64_t high = low + 8 * (int64_t)touch.size;
    if (touch.mode == TOUCH_FREE) {
        return -1;
    }
    if (low >= bits || high <= 0) {
        return 0;
    }
    return (int64_t)((low > 0 ? UINT64_MAX << low : UINT64_MAX) &
                     (high < bits ? ~(UINT64_MAX << high) : UINT64_MAX));
}

const Expr *pointer_is_lost(Exprs *exprs, const Expr *pointer) {
    const Expr *offset = expr_cast(exprs, (Format){32, true}, pointer);
    return expr_and(exprs,
                    expr_operate(exprs, OPERATOR_GREATER_EQUAL, WIDEST, pointer,
                                 expr_number(exprs, lost_from(true))),
                    expr_or(exprs, expr_is(exprs, offset, LOST), expr_is(exprs, offset, -LOST)));
}
