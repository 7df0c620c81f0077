// Reading and writing places, and converting values.
#include "analyzer/front/lower/lowering.h"
#include "analyzer/front/lower/static_data.h"

void require_value(Lowering *lowering, Value value) {
    if (value.kind == VALUE_NONE) {
        reject(lowering, "a void value is used");
    }
}

Value ill_typed(Lowering *lowering, const char *what, const Type *result, const Value *operands,
                uint32_t count) {
    bool has_values = true;
    bool has_guessed_type = lowering->lacks_headers;
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *definition = value_definition(&lowering->builder->draft, operands[i]);
        has_guessed_type |= definition && definition->opcode == OP_UNKNOWN;
        has_values &= operands[i].kind != VALUE_NONE;
    }
    if (!has_guessed_type || !has_values) {
        reject(lowering, "%s is not valid C", what);
    }
    return emit_unknown(lowering->builder, what, result, operands, count);
}

static const char *spell_place(Lowering *lowering, Operand place) {
    const char *text = origin_spelling(lowering->origins, place.range);
    if (!place.is_spelled_by_address) {
        return text;
    }
    return arena_printf(lowering->keep, place.range.first == place.range.last ? "*%s" : "*(%s)",
                        text);
}

Instruction *emit_access(Lowering *lowering, Opcode opcode, Operand place, const Value *values,
                         uint32_t count) {
    Builder *builder = lowering->builder;
    const Type *type = operand_type(place);
    Value operands[3] = {place.value};
    for (uint32_t i = 0; i < count; i++) {
        operands[i + 1] = values[i];
    }
    TokenRange outer = builder->here;
    builder->here = place.range.first ? place.range : outer;
    bool has_result = opcode != OP_STORE && opcode != OP_ZERO;
    Instruction *access =
        emit(builder, opcode, has_result ? make_unqualified(lowering->types, type) : NULL, operands,
             count + 1);
    builder->here = outer;
    access->type = type;
    access->field = place.bit_field;
    access->is_volatile = type->qualifiers & QUALIFIER_VOLATILE;
    access->spelling = place.range.first ? spell_place(lowering, place) : NULL;
    return access;
}

static MemoryOrder implicit_order(Operand place) {
    return (operand_type(place)->qualifiers & QUALIFIER_ATOMIC) && !place.bit_field
               ? ORDER_SEQUENTIAL
               : ORDER_PLAIN;
}

// A bit-field whose values all fit an `int` acts as one.
static Value promote_bit_field(Lowering *lowering, Value value, const Field *field) {
    if (!field || field->bit_width > 32 || value.type->kind == TYPE_BOOL) {
        return value;
    }
    return emit_convert(lowering->builder, value,
                        basic(lowering, field->bit_width < 32 || value.type->is_signed
                                            ? BASIC_INT
                                            : BASIC_UNSIGNED));
}

// Compilers let a static initialiser read a constant.
static bool read_constant(Lowering *lowering, Operand place, Value *value) {
    Value base;
    int64_t offset = 0;
    if (place.bit_field || !fold_static(&lowering->builder->draft, place.value, &base, &offset) ||
        base.kind != VALUE_GLOBAL) {
        return false;
    }
    return static_data_read(&lowering->module->globals.items[base.global.index], (uint64_t)offset,
                            make_unqualified(lowering->types, operand_type(place)), value);
}

Value value_of(Lowering *lowering, Operand operand) {
    if (!operand.is_place) {
        return operand.value;
    }
    const Type *type = operand_type(operand);
    const Type *decayed = make_decayed(lowering->types, type);
    if (type->kind == TYPE_ARRAY && !type_is_variable(type->target)) {
        return emit_element(lowering->builder, operand.value, int_value(lowering->builder, 0));
    }
    if (decayed != type) {
        return emit_convert(lowering->builder, operand.value, decayed);
    }
    if (type->kind == TYPE_VOID) {
        return void_value(lowering->builder);
    }
    if (!type_is_complete(type)) {
        return ill_typed(lowering, "reading an incomplete type", lowering->types->opaque,
                         &operand.value, 1);
    }
    Value constant;
    if (lowering->body.is_static && read_constant(lowering, operand, &constant)) {
        return constant;
    }
    Instruction *load = emit_access(lowering, OP_LOAD, operand, NULL, 0);
    load->order = implicit_order(operand);
    return promote_bit_field(lowering, load->result, operand.bit_field);
}

Operand as_place(Lowering *lowering, Operand operand) {
    if (operand.is_place) {
        return operand;
    }
    require_value(lowering, operand.value);
    Value address = new_local(lowering->builder, (Local){.type = operand.value.type});
    emit_store(lowering->builder, address, operand.value);
    return place_at(address, (TokenRange){0});
}

static Value cut_to_width(Lowering *lowering, Value value, const Field *field) {
    if (!field || value.type->kind == TYPE_BOOL) {
        return value;
    }
    value = promote(lowering, value);
    Value spare = int_value(lowering->builder, (int64_t)(8 * value.type->size) - field->bit_width);
    if (!field->type->is_signed) {
        value = emit_convert(lowering->builder, value,
                             integer_of_size(lowering->types, value.type->size, false));
    }
    value = emit_binary(lowering->builder, OPERATOR_SHIFT_LEFT, value, spare);
    return promote_bit_field(
        lowering, emit_binary(lowering->builder, OPERATOR_SHIFT_RIGHT, value, spare), field);
}

Value assign(Lowering *lowering, Operand place, Value value) {
    const Type *type = operand_type(place);
    if (!place.is_place || !type_is_complete(type) || type->kind == TYPE_ARRAY ||
        type->kind == TYPE_FUNCTION) {
        return ill_typed(lowering, "an assignment to what is no modifiable object",
                         lowering->types->opaque, (Value[]){place.value, value}, 2);
    }
    value = convert(lowering, value, type);
    emit_access(lowering, OP_STORE, place, &value, 1)->order = implicit_order(place);
    return cut_to_width(lowering, value, place.bit_field);
}

static bool is_convertible(const Type *from, const Type *to) {
    if (from->kind == TYPE_VECTOR || to->kind == TYPE_VECTOR) {
        const Type *other = from->kind == TYPE_VECTOR ? to : from;
        return from->size == to->size &&
               (other->kind == TYPE_VECTOR || other->kind == TYPE_INTEGER);
    }
    if (from->kind == TYPE_POINTER || to->kind == TYPE_POINTER) {
        return from->kind == to->kind || type_is_integer(from) || type_is_integer(to);
    }
    return (type_is_scalar(from) && type_is_scalar(to)) || type_same(from, to);
}

Value convert(Lowering *lowering, Value value, const Type *type) {
    if (type->kind == TYPE_VOID) {
        return void_value(lowering->builder);
    }
    require_value(lowering, value);
    type = make_unqualified(lowering->types, type);
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION) {
        reject(lowering, "a value is converted to an array or a function");
    }
    if (!is_convertible(value.type, type)) {
        return ill_typed(lowering, "a conversion between unrelated types", type, &value, 1);
    }
    return emit_convert(lowering->builder, value, type);
}

Value promote(Lowering *lowering, Value value) {
    return convert(lowering, value, promoted_type(lowering->types, value.type));
}

Value zero_of(Lowering *lowering, const Type *type) {
    if (type->kind != TYPE_VECTOR) {
        return convert(lowering, int_value(lowering->builder, 0), type);
    }
    Operand vector = place_at(new_local(lowering->builder, (Local){.type = type}), (TokenRange){0});
    emit_access(lowering, OP_ZERO, vector, NULL, 0);
    return value_of(lowering, vector);
}

Value as_pointer(Lowering *lowering, Value value) {
    if (value.type->kind == TYPE_POINTER) {
        return value;
    }
    const Type *pointer = make_pointer(lowering->types, lowering->types->opaque);
    return type_is_opaque(lowering->types, value.type)
               ? convert(lowering, value, pointer)
               : ill_typed(lowering, "following what is no pointer", pointer, &value, 1);
}
