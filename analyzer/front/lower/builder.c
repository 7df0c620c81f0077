#include "analyzer/front/lower/builder.h"

Builder builder_create(Arena *arena, Types *types, Origins *origins, TokenRange here) {
    Builder builder = {.arena = arena, .types = types, .origins = origins, .here = here};
    builder.current = new_block(&builder);
    return builder;
}

BlockId new_block(Builder *builder) {
    vec_push(builder->arena, &builder->draft.blocks, (Block){0});
    return (BlockId){builder->draft.blocks.count - 1};
}

BlockId switch_to_block(Builder *builder, BlockId block) {
    BlockId before = builder->current;
    builder->current = block;
    return before;
}

BlockId suspend(Builder *builder) {
    return switch_to_block(builder, new_block(builder));
}

Value local_address(Builder *builder, LocalId local) {
    return (Value){.kind = VALUE_LOCAL,
                   .type =
                       make_pointer(builder->types, function_local(&builder->draft, local)->type),
                   .local = local};
}

Value new_local(Builder *builder, Local local) {
    uint32_t natural = type_alignment(local.type);
    local.alignment = local.alignment > natural ? local.alignment : natural;
    vec_push(builder->arena, &builder->draft.locals, local);
    return local_address(builder, (LocalId){builder->draft.locals.count - 1});
}

Value void_value(const Builder *builder) {
    return (Value){.type = basic_type(builder->types, BASIC_VOID)};
}

Value int_value(const Builder *builder, int64_t number) {
    return integer_value(basic_type(builder->types, BASIC_INT), number);
}

Instruction *emit(Builder *builder, Opcode opcode, const Type *result, const Value *operands,
                  uint32_t count) {
    if (builder->here.first != builder->located.first ||
        builder->here.last != builder->located.last) {
        builder->located = builder->here;
        builder->location = origin_location(builder->origins, builder->here);
    }
    Block *block = &builder->draft.blocks.items[builder->current.index];
    Instruction instruction = {
        .opcode = opcode,
        .operands = arena_copy(builder->arena, operands, count * sizeof *operands),
        .operand_count = count,
        .result = void_value(builder),
        .at = builder->location,
    };
    if (result && result->kind != TYPE_VOID) {
        instruction.result =
            (Value){.kind = VALUE_TEMP, .type = result, .temp = {builder->draft.temps.count}};
        vec_push(builder->arena, &builder->draft.temps,
                 (Temp){result, builder->current, block->instructions.count});
    }
    vec_push(builder->arena, &block->instructions, instruction);
    return &vec_last(&block->instructions);
}

Value emit_convert(Builder *builder, Value value, const Type *type) {
    if (type_same(value.type, type) || (value.kind >= VALUE_LOCAL && type->kind == TYPE_POINTER)) {
        value.type = type;
        return value;
    }
    Value folded;
    return fold_conversion(builder->types->keep, value, type, &folded)
               ? folded
               : EMIT(builder, OP_CONVERT, type, value)->result;
}

Value emit_unary(Builder *builder, Operator operation, Value value) {
    Value folded;
    if (fold_unary(builder->types->keep, operation, value, &folded)) {
        return folded;
    }
    Instruction *instruction = EMIT(builder, OP_UNARY, value.type, value);
    instruction->operation = operation;
    return instruction->result;
}

Value emit_binary(Builder *builder, Operator operation, Value left, Value right) {
    const Type *type =
        operator_is_comparison(operation) ? basic_type(builder->types, BASIC_INT) : left.type;
    Value folded = {.type = type};
    if (fold_binary(builder->types->keep, operation, left, right, &folded)) {
        return folded;
    }
    Instruction *instruction = EMIT(builder, OP_BINARY, type, left, right);
    instruction->operation = operation;
    return instruction->result;
}

Value emit_field(Builder *builder, Value record, const Field *field) {
    const Type *type =
        make_pointer(builder->types,
                     make_qualified(builder->types, field->type, record.type->target->qualifiers));
    if (record.kind == VALUE_INTEGER) { // As in the old way to write `offsetof`.
        return integer_value(type, (int64_t)((uint64_t)record.integer + field->offset));
    }
    Instruction *instruction = EMIT(builder, OP_FIELD, type, record);
    instruction->field = field;
    return instruction->result;
}

static Value emit_step(Builder *builder, Opcode opcode, const Type *type, Value address,
                       Value count) {
    if (address.kind == VALUE_INTEGER && count.kind == VALUE_INTEGER) {
        return integer_value(type, (int64_t)((uint64_t)address.integer +
                                             (uint64_t)count.integer * type_size(type->target)));
    }
    return EMIT(builder, opcode, type, address, count)->result;
}

Value emit_element(Builder *builder, Value array, Value index) {
    return emit_step(builder, OP_ELEMENT, make_pointer(builder->types, array.type->target->target),
                     array, index);
}

Value emit_offset(Builder *builder, Value pointer, Value count) {
    return emit_step(builder, OP_OFFSET, pointer.type, pointer, count);
}

Value emit_unknown(Builder *builder, const char *what, const Type *result, const Value *operands,
                   uint32_t count) {
    Instruction *instruction = emit(builder, OP_UNKNOWN, result, operands, count);
    instruction->spelling = what;
    return instruction->result;
}

Value emit_load(Builder *builder, Value address) {
    const Type *type = address.type->target;
    Instruction *load = EMIT(builder, OP_LOAD, make_unqualified(builder->types, type), address);
    load->type = type;
    return load->result;
}

void emit_store(Builder *builder, Value address, Value value) {
    EMIT(builder, OP_STORE, NULL, address, value)->type = address.type->target;
}

// Ends the open block, whose last instruction is a terminator.
static void close_block(Builder *builder, const BlockId *successors, uint32_t count) {
    BlockIdVec *list = &builder->draft.blocks.items[builder->current.index].successors;
    *list = (BlockIdVec){arena_copy(builder->arena, successors, count * sizeof *successors), count,
                         count};
    suspend(builder);
}

void emit_jump(Builder *builder, BlockId target) {
    emit(builder, OP_JUMP, NULL, NULL, 0);
    close_block(builder, &target, 1);
}

void emit_branch(Builder *builder, Value condition, BlockId if_true, BlockId if_false) {
    if (value_is_number(condition)) {
        emit_jump(builder, value_is_zero(condition) ? if_false : if_true);
        return;
    }
    EMIT(builder, OP_BRANCH, NULL, condition);
    close_block(builder, (BlockId[]){if_true, if_false}, 2);
}

static bool case_holds(CaseRange range, Value value) {
    return (uint64_t)value.integer - (uint64_t)range.low <=
           (uint64_t)range.high - (uint64_t)range.low;
}

void emit_switch(Builder *builder, Value value, const CaseRange *cases,
                 const BlockIdVec *successors) {
    uint32_t count = successors->count - 1;
    if (value.kind == VALUE_INTEGER) {
        while (count > 0 && !case_holds(cases[count - 1], value)) {
            count--;
        }
        emit_jump(builder, successors->items[count]);
        return;
    }
    EMIT(builder, OP_SWITCH, NULL, value)->cases =
        arena_copy(builder->types->keep, cases, count * sizeof *cases);
    close_block(builder, successors->items, successors->count);
}

void emit_return(Builder *builder, Value value) {
    emit(builder, OP_RETURN, NULL, &value, value.kind != VALUE_NONE);
    close_block(builder, NULL, 0);
}

void emit_unreachable(Builder *builder) {
    emit(builder, OP_UNREACHABLE, NULL, NULL, 0);
    close_block(builder, NULL, 0);
}

void fall_into(Builder *builder, BlockId block) {
    emit_jump(builder, block);
    switch_to_block(builder, block);
}
