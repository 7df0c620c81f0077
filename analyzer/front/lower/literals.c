// The types and values of numbers, characters and strings.
#include <string.h>

#include "analyzer/front/lower/lowering.h"
#include "analyzer/front/text/literal.h"

static const Type *integer_literal_type(const Lowering *lowering, const Number *number) {
    for (Basic candidate = BASIC_INT + 2 * number->longs; candidate < BASIC_UNSIGNED_LONG_LONG;
         candidate++) {
        const Type *type = basic(lowering, candidate);
        bool is_allowed =
            type->is_signed ? !number->is_unsigned : number->is_unsigned || !number->is_decimal;
        if (is_allowed &&
            number->integer <= UINT64_MAX >> (64 - 8 * type->size + type->is_signed)) {
            return type;
        }
    }
    return basic(lowering, BASIC_UNSIGNED_LONG_LONG);
}

Value lower_number(Lowering *lowering, uint32_t token) {
    const char *text = token_start(lowering->stream, token);
    uint32_t length = lowering->stream->tokens.items[token].length;
    Number number;
    if (!literal_number(lowering->scratch, text, length, &number)) {
        reject(lowering, "`%.*s` is not a valid number", length < 40 ? (int)length : 40, text);
    }
    if (!number.is_floating) {
        return integer_value(integer_literal_type(lowering, &number), (int64_t)number.integer);
    }
    Value value =
        float_value(lowering->keep, basic(lowering, BASIC_HALF + number.precision), number.real);
    return number.is_imaginary ? make_complex_value(lowering, zero_of(lowering, value.type), value)
                               : value;
}

static const Type *unit_type(const Lowering *lowering, uint32_t token) {
    const char *text = token_start(lowering->stream, token);
    if (text[0] == 'u' && text[1] != '8') {
        return basic(lowering, BASIC_UNSIGNED_SHORT);
    }
    return basic(lowering, text[0] == 'U'   ? BASIC_UNSIGNED
                           : text[0] == 'L' ? lowering->types->target->wide_character
                                            : BASIC_CHAR);
}

static void decode(const Lowering *lowering, uint32_t token, const Type *unit, Text *units) {
    literal_decode(token_start(lowering->stream, token),
                   lowering->stream->tokens.items[token].length, (unsigned)unit->size, units);
}

Value lower_character(Lowering *lowering, uint32_t token) {
    const Type *unit = unit_type(lowering, token);
    Text units = {.arena = lowering->scratch};
    decode(lowering, token, unit, &units);
    if (units.length == 0) {
        reject(lowering, "a character constant is empty");
    }
    uint64_t number = 0;
    if (unit->size > 1) {
        memcpy(&number, units.data + units.length - unit->size, unit->size);
        return integer_value(unit, (int64_t)number);
    }
    for (size_t i = 0; i < units.length; i++) {
        number = number << 8 | (unsigned char)units.data[i];
    }
    return int_value(lowering->builder, units.length == 1
                                            ? integer_value(unit, (int64_t)number).integer
                                            : (int64_t)number);
}

const Type *decode_strings(Lowering *lowering, TokenRange range, Text *units) {
    const Type *unit = basic(lowering, BASIC_CHAR);
    for (uint32_t token = range.first; token <= range.last; token++) {
        if (token_kind(lowering->stream, token) == TOKEN_STRING && unit->size == 1) {
            unit = unit_type(lowering, token);
        }
    }
    for (uint32_t token = range.first; token <= range.last; token++) {
        if (token_kind(lowering->stream, token) == TOKEN_STRING) {
            decode(lowering, token, unit, units);
        }
    }
    return unit;
}

Operand string_place(Lowering *lowering, const Type *element, Text *units) {
    text_add_bytes(units, "\0\0\0", element->size);
    const Type *type =
        make_array(lowering->types, element, LENGTH_FIXED, units->length / element->size);
    InitialValue bytes = {.type = type,
                          .bytes = arena_copy(lowering->keep, units->data, units->length)};
    GlobalId id = add_global(
        lowering, (Global){
                      .kind = GLOBAL_STRING,
                      .type = type,
                      .linkage = LINKAGE_INTERNAL,
                      .is_defined = true,
                      .initial = {arena_copy(lowering->keep, &bytes, sizeof bytes), 1, 1},
                      .at = origin_location(lowering->origins, lowering->builder->here),
                  });
    return place_at(global_address(lowering, id), lowering->builder->here);
}
