// C's unary and binary operators on values, with the conversions that they imply.
#include "analyzer/front/limits.h"
#include "analyzer/front/lower/lowering.h"

static const Type *difference_type(const Lowering *lowering) {
    return basic(lowering, lowering->types->target->difference_type);
}

Value move_pointer(Lowering *lowering, Value pointer, Value count) {
    Builder *builder = lowering->builder;
    const Type *target = pointer.type->target;
    if (!type_is_integer(count.type)) {
        return ill_typed(lowering, "moving a pointer by what is no integer", pointer.type,
                         (Value[]){pointer, count}, 2);
    }
    if (type_size(target) > 0) {
        return emit_offset(builder, pointer, count);
    }
    Value size = convert(lowering, size_of_type(lowering, target), difference_type(lowering));
    if (size.kind != VALUE_INTEGER || size.integer != 1) {
        count = emit_binary(builder, OPERATOR_MULTIPLY, convert(lowering, count, size.type), size);
    }
    Value bytes =
        emit_convert(builder, pointer, make_pointer(lowering->types, basic(lowering, BASIC_CHAR)));
    return emit_convert(builder, emit_offset(builder, bytes, count), pointer.type);
}

static Value distance_in_bytes(Lowering *lowering, Value left, Value right) {
    Value bases[2];
    int64_t offsets[2];
    const Function *draft = &lowering->builder->draft;
    if (fold_static(draft, left, &bases[0], &offsets[0]) &&
        fold_static(draft, right, &bases[1], &offsets[1]) && bases[0].kind == VALUE_GLOBAL &&
        bases[1].kind == VALUE_GLOBAL && bases[0].global.index == bases[1].global.index) {
        return integer_value(difference_type(lowering),
                             (int64_t)((uint64_t)offsets[0] - (uint64_t)offsets[1]));
    }
    left = convert(lowering, left, difference_type(lowering));
    return emit_binary(lowering->builder, OPERATOR_SUBTRACT, left,
                       convert(lowering, right, left.type));
}

static Value subtract_pointers(Lowering *lowering, Value left, Value right) {
    Value bytes = distance_in_bytes(lowering, left, right);
    Value size = convert(lowering, size_of_type(lowering, left.type->target), bytes.type);
    return size.kind == VALUE_INTEGER && size.integer == 1
               ? bytes
               : emit_binary(lowering->builder, OPERATOR_DIVIDE, bytes, size);
}

static Value bad_operands(Lowering *lowering, Value left, Value right) {
    return ill_typed(lowering, "an operator on these types", lowering->types->opaque,
                     (Value[]){left, right}, 2);
}

static Value apply_to_pointer(Lowering *lowering, Operator operation, Value left, Value right) {
    bool is_left = left.type->kind == TYPE_POINTER;
    bool is_right = right.type->kind == TYPE_POINTER;
    if (operator_is_comparison(operation)) {
        return emit_binary(lowering->builder, operation,
                           is_left ? left : convert(lowering, left, right.type),
                           is_right ? right : convert(lowering, right, left.type));
    }
    if (operation == OPERATOR_ADD) {
        return is_left ? move_pointer(lowering, left, right) : move_pointer(lowering, right, left);
    }
    if (operation == OPERATOR_SUBTRACT && is_left && is_right) {
        return subtract_pointers(lowering, left, right);
    }
    if (operation == OPERATOR_SUBTRACT && type_is_integer(right.type)) {
        return move_pointer(lowering, left,
                            emit_unary(lowering->builder, OPERATOR_NEGATE,
                                       convert(lowering, right, difference_type(lowering))));
    }
    return bad_operands(lowering, left, right);
}

// The address of a vector's lane, or of a complex number's part.
static Value part_address(Lowering *lowering, Value whole, uint64_t index) {
    const Type *type = whole.type->target;
    Value first =
        emit_convert(lowering->builder, whole,
                     make_pointer(lowering->types,
                                  make_qualified(lowering->types, type->target, type->qualifiers)));
    return index
               ? emit_offset(lowering->builder, first, int_value(lowering->builder, (int64_t)index))
               : first;
}

static Value lane_of(Lowering *lowering, Operand operand, uint64_t index) {
    return operand.is_place
               ? emit_load(lowering->builder, part_address(lowering, operand.value, index))
               : operand.value;
}

// Works lane by lane; a scalar operand stands in every lane, and a true comparison gives -1.
static Value apply_to_vector(Lowering *lowering, Operator operation, Value left, Value right) {
    const Type *type = left.type->kind == TYPE_VECTOR ? left.type : right.type;
    Operand sides[2] = {plain(left), plain(right)};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const Type *side = sides[i].value.type;
        if (side->kind == TYPE_VECTOR &&
            (side->length != type->length || side->length > MOST_LANES)) {
            return bad_operands(lowering, left, right);
        }
        sides[i] = side->kind == TYPE_VECTOR
                       ? as_place(lowering, sides[i])
                       : plain(convert(lowering, sides[i].value, type->target));
    }
    bool compares = operator_is_comparison(operation);
    if (compares && integer_of_size(lowering->types, type->target->size, true)) {
        type = make_vector(lowering->types,
                           integer_of_size(lowering->types, type->target->size, true), type->size);
    }
    Value result = new_local(lowering->builder, (Local){.type = type});
    for (uint64_t i = 0; i < type->length; i++) {
        Value first = lane_of(lowering, sides[0], i);
        Value lane = apply_binary(lowering, operation, first, lane_of(lowering, sides[1], i));
        lane = convert(lowering,
                       compares ? emit_unary(lowering->builder, OPERATOR_NEGATE, lane) : lane,
                       type->target);
        emit_store(lowering->builder, part_address(lowering, result, i), lane);
    }
    return emit_load(lowering->builder, result);
}

Value apply_binary(Lowering *lowering, Operator operation, Value left, Value right) {
    if (left.type->kind == TYPE_POINTER || right.type->kind == TYPE_POINTER) {
        return apply_to_pointer(lowering, operation, left, right);
    }
    if (left.type->kind == TYPE_VECTOR || right.type->kind == TYPE_VECTOR) {
        return apply_to_vector(lowering, operation, left, right);
    }
    bool needs_integers = operation >= OPERATOR_REMAINDER && operation <= OPERATOR_SHIFT_RIGHT;
    bool (*is_allowed)(const Type *) = needs_integers ? type_is_integer : type_is_arithmetic;
    if (!is_allowed(left.type) || !is_allowed(right.type)) {
        return bad_operands(lowering, left, right);
    }
    if (operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT) {
        left = promote(lowering, left);
        return emit_binary(lowering->builder, operation, left, promote(lowering, right));
    }
    const Type *type = common_type(lowering->types, left.type, right.type);
    left = convert(lowering, left, type);
    return emit_binary(lowering->builder, operation, left, convert(lowering, right, type));
}

Value apply_unary(Lowering *lowering, TokenKind sign, Value value) {
    if (sign == TOKEN_NOT) {
        return apply_binary(lowering, OPERATOR_EQUAL, value, int_value(lowering->builder, 0));
    }
    const Type *lane = value.type->kind == TYPE_VECTOR ? value.type->target : value.type;
    if (!type_is_arithmetic(lane) || (sign == TOKEN_TILDE && lane->kind == TYPE_FLOAT)) {
        return ill_typed(lowering, "an operator on this type", lowering->types->opaque, &value, 1);
    }
    value = promote(lowering, value);
    return sign == TOKEN_PLUS
               ? value
               : emit_unary(lowering->builder,
                            sign == TOKEN_MINUS ? OPERATOR_NEGATE : OPERATOR_COMPLEMENT, value);
}

Operand complex_part(Lowering *lowering, Operand whole, bool is_imaginary) {
    const Type *type = operand_type(whole);
    if (type->kind != TYPE_COMPLEX) {
        return is_imaginary ? plain(zero_of(lowering, type)) : whole;
    }
    whole = as_place(lowering, whole);
    return place_at(part_address(lowering, whole.value, is_imaginary), whole.range);
}

Value make_complex_value(Lowering *lowering, Value real, Value imaginary) {
    if (real.type->kind != TYPE_FLOAT) {
        reject(lowering, "the parts of a complex number are not floating");
    }
    Value whole =
        new_local(lowering->builder, (Local){.type = make_complex(lowering->types, real.type)});
    emit_store(lowering->builder, part_address(lowering, whole, 0), real);
    imaginary = convert(lowering, imaginary, real.type);
    emit_store(lowering->builder, part_address(lowering, whole, 1), imaginary);
    return emit_load(lowering->builder, whole);
}
