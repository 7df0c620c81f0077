// The values that number, character and string tokens spell.
#pragma once

#include <stdint.h>

#include "base/text.h"

typedef struct {
    bool is_floating, is_imaginary;
    bool is_decimal, is_unsigned;
    unsigned longs; // Of an integer: how many `l`s follow it.
    enum {
        PRECISION_HALF,
        PRECISION_FLOAT,
        PRECISION_DOUBLE,
        PRECISION_LONG_DOUBLE,
        PRECISION_QUAD,
    } precision;
    uint64_t integer;
    long double real;
} Number;

// Fails if the token is no valid number.
bool literal_number(Arena *arena, const char *token, size_t length, Number *number);

// Appends the characters of a quoted token, without a terminator, as little-endian code units of
// `width` bytes: UTF-8, UTF-16 or UTF-32.
void literal_decode(const char *token, size_t length, unsigned width, Text *units);
// The same for text without its quotes.
void literal_unescape(const char *next, const char *end, unsigned width, Text *units);
