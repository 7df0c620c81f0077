#include "analyzer/front/text/literal.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/utf8.h"

// 16 for what is no digit.
static unsigned digit_value(char character) {
    if (!isxdigit((unsigned char)character)) {
        return 16;
    }
    return character <= '9' ? (unsigned)(character - '0')
                            : (unsigned)((character | 0x20) - 'a' + 10);
}

static bool read_integer(const char *text, unsigned base, Number *number) {
    number->is_decimal = base == 10;
    const char *next = text;
    for (; digit_value(*next) < base; next++) {
        number->integer = number->integer * base + digit_value(*next);
    }
    bool has_digits = next > text;
    for (; *next; next++) {
        if ((*next | 0x20) == 'u') {
            number->is_unsigned = true;
        } else if ((*next | 0x20) == 'l') {
            number->longs++;
        } else {
            return false;
        }
    }
    return has_digits && number->longs <= 2;
}

static bool read_floating(const char *text, Number *number) {
    static const struct {
        const char *suffix;
        unsigned precision;
    } suffixes[] = {
        {"", PRECISION_DOUBLE},       {"f", PRECISION_FLOAT},     {"l", PRECISION_LONG_DOUBLE},
        {"d", PRECISION_DOUBLE},      {"f16", PRECISION_HALF},    {"f32", PRECISION_FLOAT},
        {"f64", PRECISION_DOUBLE},    {"f32x", PRECISION_DOUBLE}, {"f64x", PRECISION_LONG_DOUBLE},
        {"w", PRECISION_LONG_DOUBLE}, {"f128", PRECISION_QUAD},   {"q", PRECISION_QUAD},
    };
    char *suffix = NULL;
    number->is_floating = true;
    number->real = strtold(text, &suffix);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (strcasecmp(suffix, suffixes[i].suffix) == 0) {
            number->precision = suffixes[i].precision;
            // Rounding a long double again could be off by one bit.
            if (number->precision == PRECISION_DOUBLE) {
                number->real = strtod(text, NULL);
            } else if (number->precision == PRECISION_FLOAT) {
                number->real = strtof(text, NULL);
            }
            return true;
        }
    }
    return false;
}

bool literal_number(Arena *arena, const char *token, size_t length, Number *number) {
    *number = (Number){0};
    char *text = arena_alloc(arena, length + 2);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        if ((token[i] | 0x20) == 'i' || (token[i] | 0x20) == 'j') {
            number->is_imaginary = true;
        } else if (token[i] != '\'') {
            text[kept++] = token[i];
        }
    }
    bool is_hexadecimal = text[0] == '0' && (text[1] | 0x20) == 'x';
    if (number->is_imaginary || strpbrk(text, is_hexadecimal ? ".pP" : ".eE")) {
        return read_floating(text, number);
    }
    if (is_hexadecimal || (text[0] == '0' && (text[1] | 0x20) == 'b')) {
        return read_integer(text + 2, is_hexadecimal ? 16 : 2, number);
    }
    return read_integer(text, text[0] == '0' ? 8 : 10, number);
}

static void add_unit(Text *units, unsigned width, uint32_t unit) {
    for (unsigned i = 0; i < width; i++) {
        text_add_char(units, (char)(unit >> (8 * i)));
    }
}

static void add_character(Text *units, unsigned width, uint32_t character) {
    if (width == 1) {
        utf8_add(units, character);
    } else if (width == 2 && character > 0xFFFF) {
        add_unit(units, width, 0xD800 + ((character - 0x10000) >> 10));
        add_unit(units, width, 0xDC00 + (character & 0x3FF));
    } else {
        add_unit(units, width, character);
    }
}

static uint32_t read_digits(const char **next, const char *end, unsigned base, size_t most) {
    uint32_t value = 0;
    for (; most > 0 && *next < end && digit_value(**next) < base; most--) {
        value = value * base + digit_value(*(*next)++);
    }
    return value;
}

// `*next` is just past the backslash.
static void read_escape(const char **next, const char *end, unsigned width, Text *units) {
    static const char letters[] = "abefnrtvE";
    static const char meanings[] = "\a\b\033\f\n\r\t\v\033";
    if (digit_value(**next) < 8) {
        add_unit(units, width, read_digits(next, end, 8, 3));
        return;
    }
    char letter = *(*next)++;
    if (letter == 'x') {
        add_unit(units, width, read_digits(next, end, 16, SIZE_MAX));
    } else if (letter == 'u' || letter == 'U') {
        add_character(units, width, read_digits(next, end, 16, letter == 'u' ? 4 : 8));
    } else {
        const char *known = strchr(letters, letter);
        add_unit(units, width, (unsigned char)(known ? meanings[known - letters] : letter));
    }
}

void literal_unescape(const char *next, const char *end, unsigned width, Text *units) {
    while (next < end) {
        if (*next == '\\' && next + 1 < end) {
            next++;
            read_escape(&next, end, width, units);
        } else if (width == 1) {
            text_add_char(units, *next++);
        } else {
            add_character(units, width, utf8_read(&next, end));
        }
    }
}

void literal_decode(const char *token, size_t length, unsigned width, Text *units) {
    literal_unescape(token + strcspn(token, "\"'") + 1, token + length - 1, width, units);
}
