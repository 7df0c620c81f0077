// The accesses that <stdio.h> makes to its caller's buffers. A write whose length is known only
// afterwards is reported then; no synchronisation lies between, so it races with the same accesses.
#include <stdarg.h>
#include <stdio.h>

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/text.h"

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool is_among(char character, const char *set) {
    while (*set && *set != character) {
        set++;
    }
    return *set != '\0';
}

typedef struct {
    size_t precision;
    bool is_long, is_long_double;
    char letter;
} Conversion;

// Reads what follows a `%`, taking the arguments that stars stand for.
static Conversion read_conversion(const char **next, va_list *arguments) {
    Conversion conversion = {.precision = SIZE_MAX};
    bool in_precision = false;
    for (; is_digit(**next) || is_among(**next, "#-+ 'I*.hlLqjzt"); ++*next) {
        char character = **next;
        if (character == '*') {
            int value = va_arg(*arguments, int);
            conversion.precision = in_precision && value >= 0 ? (size_t)value : SIZE_MAX;
        } else if (character == '.') {
            in_precision = true;
            conversion.precision = 0;
        } else if (in_precision && is_digit(character)) {
            conversion.precision = conversion.precision * 10 + (size_t)(character - '0');
        }
        conversion.is_long |= is_among(character, "lLqjzt");
        conversion.is_long_double |= character == 'L';
    }
    conversion.letter = **next;
    return conversion;
}

// Returns false at a conversion that it does not know, such as one with numbered arguments.
static bool take_argument(Conversion conversion, va_list *arguments, uintptr_t pc) {
    if (conversion.letter == 's' && !conversion.is_long) {
        report_text(va_arg(*arguments, const char *), conversion.precision, pc);
    } else if (is_among(conversion.letter, "spn")) {
        (void)va_arg(*arguments, void *);
    } else if (is_among(conversion.letter, "diouxXc")) {
        (void)(conversion.is_long ? va_arg(*arguments, long) : va_arg(*arguments, int));
    } else if (is_among(conversion.letter, "aAeEfFgG")) {
        (void)(conversion.is_long_double ? va_arg(*arguments, long double)
                                         : va_arg(*arguments, double));
    } else {
        return is_among(conversion.letter, "%m");
    }
    return true;
}

static void report_format(const char *format, va_list original, uintptr_t pc) {
    if (!run_is_scheduled() || !format) {
        return;
    }
    va_list arguments;
    va_copy(arguments, original);
    for (const char *next = format; *next; next++) {
        if (*next == '%' &&
            (next++, !take_argument(read_conversion(&next, &arguments), &arguments, pc))) {
            break;
        }
    }
    va_end(arguments);
}

int __real_vsnprintf(char *to, size_t size, const char *format, va_list arguments);
int __real_vsprintf(char *to, const char *format, va_list arguments);
int __real_vfprintf(FILE *stream, const char *format, va_list arguments);

// A `size` of SIZE_MAX stands for none.
static int print_into(char *to, size_t size, const char *format, va_list arguments, uintptr_t pc) {
    report_format(format, arguments, pc);
    int length = size == SIZE_MAX ? __real_vsprintf(to, format, arguments)
                                  : __real_vsnprintf(to, size, format, arguments);
    if (length >= 0) {
        report_write(to, (size_t)length < size ? (size_t)length + 1 : size, pc);
    }
    return length;
}

static int print_to(FILE *stream, const char *format, va_list arguments, uintptr_t pc) {
    report_format(format, arguments, pc);
    report_stream_use(stream, pc);
    return __real_vfprintf(stream, format, arguments);
}

#define WITH_ARGUMENTS(call)     \
    va_list arguments;           \
    va_start(arguments, format); \
    int length = call;           \
    va_end(arguments);           \
    return length

WRAPPER(int, vsnprintf, char *to, size_t size, const char *format, va_list arguments) {
    return print_into(to, size, format, arguments, CALLER);
}

WRAPPER(int, vsprintf, char *to, const char *format, va_list arguments) {
    return print_into(to, SIZE_MAX, format, arguments, CALLER);
}

WRAPPER(int, vfprintf, FILE *stream, const char *format, va_list arguments) {
    return print_to(stream, format, arguments, CALLER);
}

WRAPPER(int, snprintf, char *to, size_t size, const char *format, ...) {
    WITH_ARGUMENTS(print_into(to, size, format, arguments, CALLER));
}

WRAPPER(int, sprintf, char *to, const char *format, ...) {
    WITH_ARGUMENTS(print_into(to, SIZE_MAX, format, arguments, CALLER));
}

WRAPPER(int, fprintf, FILE *stream, const char *format, ...) {
    WITH_ARGUMENTS(print_to(stream, format, arguments, CALLER));
}

WRAPPER(int, printf, const char *format, ...) {
    WITH_ARGUMENTS(print_to(stdout, format, arguments, CALLER));
}

WRAPPER(int, puts, const char *text) {
    report_text(text, SIZE_MAX, CALLER);
    return __real_puts(text);
}

WRAPPER(int, fputs, const char *text, FILE *stream) {
    report_text(text, SIZE_MAX, CALLER);
    report_stream_use(stream, CALLER);
    return __real_fputs(text, stream);
}

WRAPPER(size_t, fwrite, const void *from, size_t size, size_t count, FILE *stream) {
    report_read(from, size * count, CALLER);
    report_stream_use(stream, CALLER);
    return __real_fwrite(from, size, count, stream);
}

WRAPPER(size_t, fread, void *to, size_t size, size_t count, FILE *stream) {
    report_stream_use(stream, CALLER);
    size_t taken = __real_fread(to, size, count, stream);
    report_write(to, size * taken, CALLER);
    return taken;
}

WRAPPER(char *, fgets, char *to, int size, FILE *stream) {
    report_stream_use(stream, CALLER);
    char *line = __real_fgets(to, size, stream);
    report_write(line, text_extent(line, (size_t)size), CALLER);
    return line;
}
