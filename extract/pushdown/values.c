// The IR's values and types as expressions, and the touching of memory.
#include "base/hash.h"
#include "extract/pushdown/builder.h"
#include "extract/pushdown/memory.h"
enum {
    MOST_PARTS = 256
};

bool type_is_followed(const Type *type) {
    return (type_is_integer(type) || type->kind == TYPE_POINTER) &&
           type_size(type) <= sizeof(int64_t);
}

Format type_format(const Type *type) {
    return type_is_followed(type) && type->kind != TYPE_POINTER
               ? (Format){(uint8_t)(type_size(type) * 8), type->is_signed}
               : WIDEST;
}

Touch type_touch(const Type *type, const Field *field, TouchMode mode) {
    if (field && field->is_bit_field) {
        return (Touch){(field->bit_offset + field->bit_width + 7U) / 8, field->bit_width,
                       field->bit_offset, (uint8_t)mode};
    }
    uint64_t size = type_size(type);
    return (Touch){size < INT32_MAX ? (uint32_t)size : INT32_MAX,
                   type_is_followed(type) ? (uint8_t)(size * 8) : 0, 0, (uint8_t)mode};
}

static bool parts_of_record(Arena *arena, const Record *record, uint64_t offset, PartVec *parts) {
    vec_each(field, &record->fields) {
        if (record->is_union && type_size(field->type) < record->size) {
            continue;
        }
        if (field->is_bit_field && field->bit_width) {
            vec_push(arena, parts,
                     (Part){offset + field->offset,
                            type_touch(field->type, field, TOUCH_READ),
                            {field->bit_width, field->type->is_signed}});
        } else if (!field->is_bit_field &&
                   !type_parts(arena, field->type, offset + field->offset, parts)) {
            return false;
        }
        if (record->is_union) {
            return true;
        }
    }
    return !record->is_union;
}

bool type_parts(Arena *arena, const Type *type, uint64_t offset, PartVec *parts) {
    if (type->kind == TYPE_RECORD) {
        return parts_of_record(arena, type->record, offset, parts);
    }
    if (type_is_followed(type)) {
        vec_push(arena, parts,
                 (Part){offset, type_touch(type, NULL, TOUCH_READ), type_format(type)});
    }
    for (uint64_t i = 0; type->kind == TYPE_ARRAY && i < type->length; i++) {
        if (i > MOST_PARTS ||
            !type_parts(arena, type->target, offset + i * type_size(type->target), parts)) {
            return false;
        }
    }
    return parts->count <= MOST_PARTS;
}

static uint32_t count_parts(Arena *arena, const Type *type) {
    PartVec parts = {0};
    return type->kind == TYPE_RECORD && type_parts(arena, type, 0, &parts) && parts.count
               ? parts.count
               : 1;
}

uint32_t new_part_variables(Builder *builder, const Type *type, VariableScope scope, uint64_t key) {
    uint32_t first = builder->system->variables.count;
    for (uint32_t i = 0, count = count_parts(builder->arena, type); i < count; i++) {
        new_variable(builder, scope, hash_combine(key, i), NULL);
    }
    return first;
}

static uint32_t add_global(Builder *builder, const Global *global, uint64_t key) {
    uint32_t region = new_region(builder,
                                 !global->is_defined           ? REGION_FOREIGN
                                 : global_is_read_only(global) ? REGION_CONSTANT
                                                               : REGION_STATIC,
                                 key, global->name, (int64_t)global_size(global));
    builder->system->regions.items[region].global = global;
    return region;
}

void add_static_regions(Builder *builder) {
    const Program *program = builder->program;
    for (uint32_t i = 0; i < program->globals.count; i++) {
        add_global(builder, &program->globals.items[i], pair_key(VALUE_GLOBAL, i));
    }
    for (uint32_t i = 0; i < program->functions.count; i++) {
        new_region(builder, REGION_FOREIGN, pair_key(VALUE_FUNCTION, i), NULL, 0);
    }
}

// `global` is NULL for errno.
static int64_t thread_local_address(Builder *builder, const Global *global, uint32_t index) {
    System *system = builder->system;
    uint64_t key = hash_string(system->strands.items[builder->strand].name, index);
    uint32_t region =
        int_map_get_or_put(builder->arena, &builder->region_of, key, system->regions.count);
    if (region == system->regions.count && global) {
        add_global(builder, global, key);
        Variable life = {SCOPE_SHARED, builder->strand, hash_combine(key, UINT64_MAX),
                         .initial = system->regions.items[region].size + 1, .is_life = true};
        system->regions.items[region].life = variable_add(system, life);
    } else if (region == system->regions.count) {
        new_region(builder, REGION_STATIC, key, "errno", sizeof(int));
    }
    return region_address(region);
}

int64_t address_of_global(Builder *builder, uint32_t global) {
    const Global *own = &builder->program->globals.items[global];
    return own->is_thread_local ? thread_local_address(builder, own, global)
                                : region_address(global);
}

int64_t address_of_errno(Builder *builder) {
    return thread_local_address(builder, NULL, NOWHERE);
}

int64_t address_of_function(Builder *builder, uint32_t function) {
    return region_address(builder->program->globals.count + function);
}

const Expr *lowered_value(Builder *builder, Value value) {
    const Activation *activation = builder->activation;
    switch (value.kind) {
    case VALUE_TEMP:
        return activation->temp_numbers[value.temp.index]
                   ? activation->temp_numbers[value.temp.index]
                   : draft_value(builder, activation->temp_variables[value.temp.index]);
    case VALUE_INTEGER:
        return number(builder, value.integer);
    case VALUE_FLOAT:
        return expr_unknown(builder->exprs, "floating point has no model");
    case VALUE_LOCAL:
        return number(builder, activation->local_addresses[value.local.index]);
    case VALUE_GLOBAL:
        return number(builder, address_of_global(builder, value.global.index));
    case VALUE_FUNCTION:
        return number(builder, address_of_function(builder, value.function.index));
    case VALUE_NONE:
        break;
    }
    return number(builder, 0);
}

ExprVec lowered_parts(Builder *builder, Value value) {
    ExprVec parts = {0};
    vec_push(builder->arena, &parts, lowered_value(builder, value));
    uint32_t count = value.kind == VALUE_TEMP ? count_parts(builder->arena, value.type) : 1;
    for (uint32_t i = 1; i < count; i++) {
        vec_push(builder->arena, &parts,
                 draft_value(builder, builder->activation->temp_variables[value.temp.index] + i));
    }
    return parts;
}

uint32_t result_variable(Builder *builder) {
    Activation *activation = builder->activation;
    Value result = builder->instruction->result;
    if (result.kind != VALUE_TEMP) {
        return NOWHERE;
    }
    uint32_t *variable = &activation->temp_variables[result.temp.index];
    if (!*variable) {
        *variable = new_part_variables(builder, result.type, SCOPE_FRAME,
                                       hash_combine(activation->key, result.temp.index));
    }
    return *variable;
}

void set_result(Builder *builder, const Expr *value) {
    uint32_t variable = result_variable(builder);
    uint32_t count =
        variable == NOWHERE ? 0 : count_parts(builder->arena, builder->instruction->result.type);
    for (uint32_t i = 0; i < count; i++) {
        draft_put(builder, variable + i, value);
    }
}

const Expr *pointer_step(Builder *builder, const Expr *address, const Expr *count, int64_t stride) {
    System *system = builder->system;
    uint32_t region =
        address->kind == EXPR_NUMBER ? region_around(system, address->number) : NOWHERE;
    if (region != NOWHERE && count->kind == EXPR_NUMBER && system->regions.items[region].size > 0) {
        return number(builder, region_step(system, address->number, count->number, stride));
    }
    return expr_make(builder->exprs,
                     (Expr){EXPR_STEP, .number = stride, .operands = {address, count}});
}

const Expr *draft_load(Builder *builder, const Expr *address, Touch touch, Format format) {
    touch.mode = TOUCH_READ;
    return expr_cast(
        builder->exprs, format,
        expr_make(builder->exprs, (Expr){EXPR_LOAD, .touch = touch, .operands = {address}}));
}

void draft_store(Builder *builder, const Expr *address, Touch touch, const Expr *value,
                 bool is_update) {
    vec_push(builder->arena, &builder->draft.assignments,
             (Assignment){NOWHERE, address, touch, value, is_update});
}

void check_touch(Builder *builder, const Expr *address, Touch touch) {
    Exprs *exprs = builder->exprs;
    const Expr *flaw = expr_make(exprs, (Expr){EXPR_FLAW, .touch = touch, .operands = {address}});
    uint32_t site = site_here(builder);
    const char *name = builder->system->model.sites.items[site].object;
    const char *limit = arena_printf(
        builder->arena,
        "%s is a library's or part of `argv`, holds a floating-point number, "
        "or is also used at another size",
        name ? arena_printf(builder->arena, "the memory at `%s`", name) : "this memory");
    draft_end_if(builder, expr_is(exprs, flaw, LIMIT_UNMODELLED),
                 (Move){MOVE_LIMIT, .limit = limit});
    draft_end_if(builder, expr_is(exprs, flaw, LIMIT_COUNT),
                 (Move){MOVE_LIMIT, .limit = "this pointer can have too many values"});
    draft_end_if(builder, expr_truth(exprs, flaw), (Move){MOVE_FAULT, .fault = flaw});
}
