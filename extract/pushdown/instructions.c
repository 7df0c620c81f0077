// Lowering all instructions but calls and returns.
#include "base/text.h"
#include "extract/pushdown/builder.h"
#include "extract/pushdown/memory.h"

static const Expr *operand(Builder *builder, uint32_t index) {
    return lowered_value(builder, builder->instruction->operands[index]);
}

static const Expr *unfollowed(Builder *builder) {
    return expr_unknown(
        builder->exprs,
        "floating point, vectors, `__int128` and the overflow builtins have no model");
}

// A number needs no variable, wherever it is used.
static void define(Builder *builder, const Expr *value) {
    Value result = builder->instruction->result;
    if (value->kind == EXPR_NUMBER && result.kind == VALUE_TEMP && type_is_followed(result.type)) {
        builder->activation->temp_numbers[result.temp.index] = value;
    } else {
        set_result(builder, value);
    }
}

static const Expr *calculate(Builder *builder, Operator operation, Format format, const Expr *left,
                             const Expr *right) {
    Exprs *exprs = builder->exprs;
    unsigned bits = builder->options->bits;
    if (operation == OPERATOR_DIVIDE || operation == OPERATOR_REMAINDER) {
        const Expr *overflows =
            expr_and(exprs, expr_is(exprs, right, -1), expr_is(exprs, left, format_least(format)));
        draft_fault_if(builder,
                       expr_or(exprs, expr_is(exprs, right, 0),
                               format.is_signed ? overflows : number(builder, 0)),
                       MODEL_DIVISION);
    }
    const Expr *result = expr_operate(exprs, operation, format, left, right);
    bool may_grow = operation <= OPERATOR_MULTIPLY || operation == OPERATOR_SHIFT_LEFT;
    return bits && bits < format.bits && may_grow
               ? expr_make(exprs, (Expr){EXPR_CAST, .format = {(uint8_t)bits, format.is_signed},
                                         .number = 1, .operands = {result}})
               : result;
}

// A lost pointer is still known not to be null. A difference is taken of pointers made integers.
static void check_not_lost(Builder *builder) {
    const Instruction *own = builder->instruction;
    const Expr *is_lost = number(builder, 0);
    if (own->result.type->kind == TYPE_POINTER || own->result.type->kind == TYPE_BOOL) {
        return;
    }
    for (uint32_t i = 0; i < own->operand_count; i++) {
        const Expr *value = operand(builder, i);
        if (expr_is_number(value, 0)) {
            return;
        }
        if (own->operands[i].type->kind == TYPE_POINTER && !value->unknown) {
            is_lost = expr_or(builder->exprs, is_lost, pointer_is_lost(builder->exprs, value));
        }
    }
    draft_end_if(builder, is_lost,
                 (Move){MOVE_LIMIT, .limit = "this compares, subtracts or converts a pointer that "
                                             "has been more than one element outside its object"});
}

static const Expr *compute(Builder *builder) {
    const Instruction *own = builder->instruction;
    const Type *type = own->operands[0].type;
    Format format = type_format(type);
    const Expr *first = operand(builder, 0);
    if (own->result.kind != VALUE_TEMP || !type_is_followed(own->result.type) ||
        (own->operands[0].kind <= VALUE_FLOAT && !type_is_followed(type))) {
        return unfollowed(builder);
    }
    check_not_lost(builder);
    if (own->opcode == OP_CONVERT) {
        Format wanted = type_format(own->result.type);
        bool fits = format_least(wanted) <= format_least(format) &&
                    format_greatest(wanted) >= format_greatest(format);
        return own->result.type->kind == TYPE_BOOL ? expr_truth(builder->exprs, first)
               : fits                              ? first
                                                   : expr_cast(builder->exprs, wanted, first);
    }
    if (own->opcode == OP_BINARY) {
        return calculate(builder, own->operation, format, first, operand(builder, 1));
    }
    return calculate(
        builder, OPERATOR_SUBTRACT, format,
        number(builder, format_wrap(format, own->operation == OPERATOR_NEGATE ? 0 : -1)), first);
}

// The object around an inner array would hide that its end is passed.
static void check_indexes(Builder *builder, Value address) {
    Exprs *exprs = builder->exprs;
    const Function *function = builder->activation->function;
    for (const Instruction *made; (made = value_definition(function, address)) &&
                                  (made->opcode == OP_FIELD || made->opcode == OP_ELEMENT);) {
        address = made->operands[0];
        const Type *array = address.type->target;
        if (made->opcode == OP_ELEMENT && address.kind == VALUE_TEMP && array &&
            array->kind == TYPE_ARRAY && array->length_kind == LENGTH_FIXED && array->length > 1) {
            draft_fault_if(builder,
                           expr_operate(exprs, OPERATOR_GREATER_EQUAL, (Format){64},
                                        lowered_value(builder, made->operands[1]),
                                        number(builder, (int64_t)array->length)),
                           MODEL_OUT_OF_BOUNDS);
        }
    }
}

static const Region *known_region(Builder *builder, Value address) {
    const Function *function = builder->activation->function;
    for (const Instruction *made; (made = value_definition(function, address)) &&
                                  (made->opcode == OP_FIELD || made->opcode == OP_ELEMENT);) {
        address = made->operands[0];
    }
    const Expr *start = lowered_value(builder, address);
    uint32_t region =
        start->kind == EXPR_NUMBER ? region_around(builder->system, start->number) : NOWHERE;
    return region == NOWHERE ? NULL : &builder->system->regions.items[region];
}

static bool is_update(const Builder *builder) {
    const Function *function = builder->activation->function;
    const Instruction *made = value_definition(function, builder->instruction->operands[1]);
    while (made && (made->opcode == OP_CONVERT || made->opcode == OP_BINARY)) {
        made = value_definition(function, made->operands[0]);
    }
    return made && made->opcode == OP_LOAD && made->at.line == builder->instruction->at.line &&
           made->at.column == builder->instruction->at.column;
}

static void move_record(Builder *builder, const Expr *address) {
    const Instruction *own = builder->instruction;
    PartVec parts = {0};
    if (!type_parts(builder->arena, own->type, 0, &parts)) {
        draft_give_up(builder, "this record is too large to copy");
        return;
    }
    ExprVec values =
        own->opcode == OP_STORE ? lowered_parts(builder, own->operands[1]) : (ExprVec){0};
    for (uint32_t i = 0; i < parts.count; i++) {
        const Part *part = &parts.items[i];
        const Expr *at = pointer_step(builder, address, number(builder, (int64_t)part->offset), 1);
        const Expr *flaw =
            expr_make(builder->exprs, (Expr){EXPR_FLAW, .touch = part->touch, .operands = {at}});
        draft_end_if(
            builder, expr_truth(builder->exprs, flaw),
            (Move){MOVE_LIMIT, .limit = "a member of this record is also used at another size"});
        if (own->opcode == OP_LOAD) {
            draft_put(builder, result_variable(builder) + i,
                      draft_load(builder, at, part->touch, part->format));
        } else if (i < values.count) {
            draft_store(builder, at, part->touch, values.items[i], false);
        }
    }
}

static const Expr *updated(Builder *builder, const Expr *old, Format format) {
    const Instruction *own = builder->instruction;
    Exprs *exprs = builder->exprs;
    const Expr *given = operand(builder, 1);
    if (own->opcode == OP_COMPARE_EXCHANGE) {
        return expr_select(exprs, expr_operate(exprs, OPERATOR_EQUAL, format, old, given),
                           operand(builder, 2), old);
    }
    if (own->operation == OPERATOR_EXCHANGE) {
        return given;
    }
    if (own->operation == OPERATOR_NAND) {
        return expr_operate(exprs, OPERATOR_SUBTRACT, format, number(builder, -1),
                            expr_operate(exprs, OPERATOR_AND, format, old, given));
    }
    if (own->type->kind == TYPE_POINTER && own->operation <= OPERATOR_SUBTRACT) {
        return pointer_step(builder, old,
                            expr_operate(exprs, own->operation, WIDEST, number(builder, 0), given),
                            1);
    }
    return calculate(builder, own->operation, format, old, given);
}

// Returns what the access is to be told with.
static const Expr *touch_scalar(Builder *builder, const Expr *address, Touch touch) {
    const Instruction *own = builder->instruction;
    Format format = {touch.bits, type_format(own->type).is_signed};
    if (own->opcode == OP_STORE) {
        const Expr *value = operand(builder, 1);
        value = own->field ? expr_cast(builder->exprs, format, value) : value;
        draft_store(builder, address, touch, value, is_update(builder));
        return value;
    }
    const Expr *old = draft_load(builder, address, touch, format);
    if (own->opcode != OP_LOAD) {
        draft_store(builder, address, touch, updated(builder, old, format), true);
    }
    set_result(builder, old);
    return old;
}

static int did_of(const Instruction *access) {
    if (access->order == ORDER_PLAIN) {
        return access->opcode == OP_LOAD ? DID_READ : DID_WRITE;
    }
    return access->opcode == OP_LOAD    ? DID_LOAD
           : access->opcode == OP_STORE ? DID_STORE
                                        : DID_UPDATE;
}

// A standard stream is some pointer of its own into the library.
static const Expr *foreign_value(Builder *builder, const Region *region) {
    if (region->global && global_is_stream(region->global)) {
        return number(builder, region_address((uint32_t)(region - builder->system->regions.items)));
    }
    return expr_unknown(builder->exprs,
                        arena_printf(builder->arena, "`%s` is a library's", region->name));
}

static void touch_memory(Builder *builder) {
    const Instruction *own = builder->instruction;
    const Region *region = known_region(builder, own->operands[0]);
    bool is_unseen = region && region->kind == REGION_FRAME;
    bool reads = own->opcode == OP_LOAD;
    if (reads && region && region->kind == REGION_FOREIGN) {
        set_result(builder, foreign_value(builder, region));
        return;
    }
    draft_pause(builder, AWAIT_ACCESS + (reads ? MODE_READ : MODE_WRITE) +
                             (own->order == ORDER_PLAIN ? 0 : MODE_ATOMIC));
    const Expr *address = operand(builder, 0);
    Touch touch = type_touch(own->type, own->opcode <= OP_STORE ? own->field : NULL,
                             reads || own->is_initialization ? TOUCH_READ : TOUCH_WRITE);
    const Expr *told = NULL;
    touch.bits = own->opcode == OP_ZERO ? 0 : touch.bits;
    check_indexes(builder, own->operands[0]);
    check_touch(builder, address, touch);
    if (own->opcode == OP_ZERO) {
        draft_store(builder, address, touch, number(builder, 0), false);
    } else if (touch.bits) {
        told = touch_scalar(builder, address, touch);
    } else if (own->type->kind == TYPE_RECORD && own->opcode <= OP_STORE) {
        move_record(builder, address);
    } else if (own->type->kind == TYPE_FLOAT) {
        set_result(builder, unfollowed(builder));
    } else {
        draft_give_up(builder, "an access of this type has no model");
    }
    if (!is_unseen) {
        draft_act(builder, did_of(own), told);
    }
}

static void lower_access(Builder *builder) {
    const Instruction *own = builder->instruction;
    Value address = own->operands[0];
    uint32_t variable = address.kind == VALUE_LOCAL
                            ? builder->activation->local_variables[address.local.index]
                            : NOWHERE;
    if (variable == NOWHERE) {
        touch_memory(builder);
    } else if (own->opcode == OP_LOAD) {
        set_result(builder, draft_value(builder, variable));
    } else {
        draft_put(builder, variable,
                  own->opcode == OP_ZERO ? number(builder, 0) : operand(builder, 1));
    }
}

static const Expr *case_condition(Builder *builder, const Expr *value, CaseRange range) {
    Exprs *exprs = builder->exprs;
    Format format = type_format(builder->instruction->operands[0].type);
    return range.low == range.high ? expr_is(exprs, value, range.low)
                                   : expr_and(exprs,
                                              expr_operate(exprs, OPERATOR_GREATER_EQUAL, format,
                                                           value, number(builder, range.low)),
                                              expr_operate(exprs, OPERATOR_LESS_EQUAL, format,
                                                           value, number(builder, range.high)));
}

static void branch(Builder *builder, const Block *block) {
    const Instruction *own = builder->instruction;
    const uint32_t *points = builder->activation->block_points;
    const Expr *value = operand(builder, 0);
    bool is_switch = own->opcode == OP_SWITCH;
    for (uint32_t i = is_switch; i < (is_switch ? block->successors.count : 1); i++) {
        const Expr *taken = is_switch ? case_condition(builder, value, own->cases[i - 1])
                                      : expr_truth(builder->exprs, value);
        Fork fork = draft_fork(builder, taken);
        draft_go(builder, points[block->successors.items[i].index]);
        draft_otherwise(builder, &fork);
    }
    draft_go(builder, points[block->successors.items[!is_switch].index]);
}

static void lower_address(Builder *builder) {
    const Instruction *own = builder->instruction;
    const Type *target = own->result.type->target;
    uint64_t stride = target && target->kind != TYPE_VOID ? type_size(target) : 1;
    define(builder,
           own->opcode == OP_FIELD
               ? pointer_step(builder, operand(builder, 0),
                              number(builder, (int64_t)own->field->offset), 1)
               : pointer_step(builder, operand(builder, 0), operand(builder, 1), (int64_t)stride));
}

void translate_instruction(Builder *builder, const Block *block) {
    const Instruction *own = builder->instruction;
    switch (own->opcode) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ZERO:
    case OP_ATOMIC_UPDATE:
    case OP_COMPARE_EXCHANGE:
        lower_access(builder);
        break;
    case OP_FIELD:
    case OP_ELEMENT:
    case OP_OFFSET:
        lower_address(builder);
        break;
    case OP_ALLOCATE:
        translate_allocation(builder, operand(builder, 0), REGION_STACK);
        break;
    case OP_CONVERT:
    case OP_UNARY:
    case OP_BINARY:
        define(builder, compute(builder));
        break;
    case OP_CALL:
        translate_call(builder);
        break;
    case OP_FENCE:
    case OP_VA_START:
    case OP_VA_COPY:
    case OP_VA_END:
        break;
    case OP_VA_ARG:
        set_result(builder, expr_unknown(builder->exprs, "`va_arg` has no model"));
        break;
    case OP_UNKNOWN:
        draft_give_up(builder, arena_printf(builder->arena, "%s has no model", own->spelling));
        break;
    case OP_JUMP:
        draft_go(builder, builder->activation->block_points[block->successors.items[0].index]);
        break;
    case OP_BRANCH:
    case OP_SWITCH:
        branch(builder, block);
        break;
    case OP_RETURN:
        translate_return(builder);
        break;
    case OP_UNREACHABLE:
        draft_fault_if(builder, number(builder, 1), MODEL_UNREACHABLE);
        break;
    }
    result_variable(builder);
}
