// The printf and scanf families. Each conversion is handed to the real libc. Output to a stream is
// formatted, for its reads and its length, and then dropped.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inner.h"
#include "libc.h"
#include "table.h"

enum {
    LONGEST_SPECIFIER = 64,
    WIDEST_FIELD = 1 << 20,
    FLOAT_ROOM = 512,
};

typedef struct {
    const Word *next;
    int left;
} Arguments;

typedef struct {
    char flags[8];
    int width, precision; // -1 for none.
    int size;             // Of an integer argument, in bytes.
    char conversion;
} Specifier;

static char *output;
static size_t output_length, output_room;

static Word take(Arguments *arguments) {
    if (arguments->left-- <= 0) {
        model_fail(MODEL_OUT_OF_BOUNDS, library_call.site);
    }
    return *arguments->next++;
}

static Arguments arguments_from(const Word *argument, int first) {
    return (Arguments){argument + first, library_call.count - first};
}

static Arguments arguments_in(Word list) {
    Arguments arguments = {0};
#ifdef __x86_64__
    list = model_load(list, sizeof list, -library_call.site); // A va_list is an array here.
#endif
    arguments.next = values_of_list(list, &arguments.left);
    return arguments;
}

static int parse_count(const char **format, Arguments *arguments) {
    char *end = NULL;
    long count = strtol(*format, &end, 10);
    if (**format == '*' && arguments) {
        ++*format;
        count = (int)take(arguments);
    } else if (**format >= '0' && **format <= '9') {
        *format = end;
    } else {
        return INT32_MIN;
    }
    if (labs(count) > WIDEST_FIELD) {
        model_fail(LIMIT_MEMORY, library_call.site);
    }
    return (int)count;
}

static const char *parse_size(const char *format, Specifier *specifier) {
    specifier->size = sizeof(int);
    for (; *format && strchr("hlzjtq", *format); format++) {
        specifier->size = *format == 'h' ? (specifier->size + 1) / 2 : 8;
    }
    specifier->conversion = *format;
    if (specifier->size == 8 && *format && strchr("cs[", *format)) {
        model_fail(LIMIT_UNMODELLED, library_call.site); // Wide characters.
    }
    return *format ? format + 1 : format;
}

static const char *parse_specifier(const char *format, Arguments *arguments, Specifier *specifier) {
    *specifier = (Specifier){.precision = -1};
    size_t flags = strspn(format, "-+ #0'");
    memcpy(specifier->flags, format, flags < 6 ? flags : 6);
    format += flags;
    specifier->width = parse_count(&format, arguments);
    specifier->width = specifier->width == INT32_MIN ? 0 : specifier->width;
    if (*format == '.') {
        format++;
        specifier->precision = parse_count(&format, arguments);
        specifier->precision = specifier->precision == INT32_MIN ? 0 : specifier->precision;
    }
    return parse_size(format, specifier);
}

static Word narrowed(Word value, const Specifier *specifier) {
    unsigned spare = 64 - 8 * (unsigned)specifier->size;
    uint64_t high = (uint64_t)value << spare;
    return strchr("di", specifier->conversion) ? (Word)high >> spare : (Word)(high >> spare);
}

static Word own_errno(void) {
    return model_settings.has_errno
               ? model_load(AT_STACK(ERRNO_OFFSET), sizeof(int), -library_call.site)
               : 0;
}

static void print_one(const Specifier *specifier, Arguments *arguments) {
    char conversion = specifier->conversion;
    if (!conversion || !strchr("diouxXcsmpfFeEgGaA", conversion)) {
        model_fail(LIMIT_UNMODELLED, library_call.site);
    }
    Word value = conversion == 'm' ? libc_strerror(&(Word){own_errno()}) : take(arguments);
    conversion = conversion == 'm' ? 's' : conversion;
    int width = specifier->width;
    int precision = specifier->precision;
    size_t length = 0;
    const char *text = "(null)";
    if (conversion == 's' && value) {
        text = read_text(value, precision < 0 ? SIZE_MAX : (size_t)precision, &length);
    }
    size_t room = length + (size_t)abs(width) + (size_t)abs(precision) + FLOAT_ROOM;
    output = room_for(output, &output_room, output_length + room);
    char *end = output + output_length;
    char format[LONGEST_SPECIFIER];
    snprintf(format, sizeof format, "%%%s*.*%s%c", specifier->flags,
             strchr("diouxX", conversion) ? "ll" : "", conversion);
    int written = 0;
    if (conversion == 's') {
        written = snprintf(end, room, format, width, precision, text);
    } else if (conversion == 'c') {
        written = snprintf(end, room, format, width, precision, (int)value);
    } else if (strchr("diouxXp", conversion)) {
        written = snprintf(end, room, format, width, precision,
                           conversion == 'p' ? value : narrowed(value, specifier));
    } else {
        written = snprintf(end, room, format, width, precision, model_to_double(value));
    }
    output_length += written > 0 ? (size_t)written : 0;
}

static Word print(Word format_address, Arguments arguments) {
    size_t length = 0;
    const char *format = read_text(format_address, SIZE_MAX, &length);
    output_length = 0;
    for (output = room_for(output, &output_room, 1); *format;) {
        if (*format == '%' && format[1] != '%') {
            Specifier specifier;
            format = parse_specifier(format + 1, &arguments, &specifier);
            print_one(&specifier, &arguments);
        } else {
            output = room_for(output, &output_room, output_length + 2);
            output[output_length++] = *format;
            format += 1 + (*format == '%');
        }
    }
    return (Word)output_length;
}

static Word print_into(Word buffer, size_t size, Word format, Arguments arguments) {
    size_t length = (size_t)print(format, arguments);
    if (size) {
        size_t kept = length < size ? length : size - 1;
        output[kept] = '\0';
        write_bytes(buffer, output, kept + 1);
    }
    return (Word)length;
}

static Word fwrite_dropped(const Word *argument) {
    read_bytes(argument[0], (size_t)argument[1] * (size_t)argument[2]);
    return argument[1] ? argument[2] : 0;
}

DEFINE_LIBC(printf, print(argument[0], arguments_from(argument, 1)))
DEFINE_LIBC(fprintf, print(argument[1], arguments_from(argument, 2)))
DEFINE_LIBC(sprintf, print_into(argument[0], SIZE_MAX, argument[1], arguments_from(argument, 2)))
DEFINE_LIBC(snprintf,
            print_into(argument[0], (size_t)argument[1], argument[2], arguments_from(argument, 3)))
DEFINE_LIBC(vprintf, print(argument[0], arguments_in(argument[1])))
DEFINE_LIBC(vfprintf, print(argument[1], arguments_in(argument[2])))
DEFINE_LIBC(vsprintf, print_into(argument[0], SIZE_MAX, argument[1], arguments_in(argument[2])))
DEFINE_LIBC(vsnprintf,
            print_into(argument[0], (size_t)argument[1], argument[2], arguments_in(argument[3])))
DEFINE_LIBC(puts, libc_strlen(argument) + 1)
DEFINE_LIBC(fputs, libc_strlen(argument) >= 0)
DEFINE_LIBC(perror, argument[0] ? libc_strlen(argument) : 0)
DEFINE_LIBC(putchar, (unsigned char)argument[0])
DEFINE_LIBC(fputc, libc_putchar(argument))
DEFINE_LIBC(putc, libc_putchar(argument))
DEFINE_LIBC(fwrite, fwrite_dropped(argument))

// Returns the end of one directive: a conversion, or else a single character.
static const char *parse_directive(const char *format, Specifier *specifier, bool *stores) {
    *stores = *format == '%' && format[1] != '%' && format[1] != '*';
    *specifier = (Specifier){0};
    if (*format != '%') {
        return format + 1;
    }
    format += 1 + (format[1] == '*');
    specifier->width = parse_count(&format, NULL);
    format = parse_size(format, specifier);
    if (specifier->conversion == '[') {
        format += *format == '^';
        format = *format ? strchr(format + 1, ']') : NULL;
    }
    if (!format || !specifier->conversion || !strchr("diouxXcsfegn[%", specifier->conversion)) {
        model_fail(LIMIT_UNMODELLED, library_call.site);
    }
    return format + (specifier->conversion == '[');
}

static size_t stored_size(const Specifier *specifier) {
    if (specifier->conversion == 'c') {
        return specifier->width > 0 ? (size_t)specifier->width : 1;
    }
    return strchr("s[", specifier->conversion) ? strlen(output) + 1 : (size_t)specifier->size;
}

Word libc_sscanf(const Word *argument) {
    size_t length = 0;
    size_t format_length = 0;
    const char *start = read_text(argument[0], SIZE_MAX, &length);
    const char *format = read_text(argument[1], SIZE_MAX, &format_length);
    Arguments arguments = arguments_from(argument, 2);
    output = room_for(output, &output_room, length + WIDEST_FIELD);
    Word assigned = 0;
    for (const char *input = start; *format;) {
        Specifier specifier;
        bool stores = false;
        const char *end = parse_directive(format, &specifier, &stores);
        char one[LONGEST_SPECIFIER * 4];
        snprintf(one, sizeof one, "%.*s%%n", (int)(end - format), format);
        int used = -1;
        int result = stores ? sscanf(input, one, output, &used) : sscanf(input, one, &used);
        if (used < 0) {
            return result == EOF && !assigned ? EOF : assigned;
        }
        if (specifier.conversion == 'n') {
            memcpy(output, &(Word){input - start}, sizeof(Word));
        }
        if (stores) {
            write_bytes(take(&arguments), output, stored_size(&specifier));
            assigned += specifier.conversion != 'n';
        }
        input += used;
        format = end;
    }
    return assigned;
}
