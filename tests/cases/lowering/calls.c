// Ways to pass arguments: variadic, old style, by value, and arrays of variable length.
#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pair {
    double ratio;
    int count;
};
struct large {
    long items[5];
};
typedef union {
    int *number;
    long *wide;
} __attribute__((transparent_union)) Either;

static double add_list(int count, va_list list) {
    double total = 0;
    while (count--) {
        int factor = va_arg(list, int);
        total += factor * va_arg(list, struct pair).ratio;
    }
    return total;
}

static double add_twice(int count, ...) {
    va_list list;
    va_list again;
    va_start(list, count);
    va_copy(again, list);
    double total = va_arg(again, int);
    total += add_list(count, list);
    va_end(again);
    va_end(list);
    return total;
}

static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}

static double old_style();

static struct large shifted(struct large copy) {
    copy.items[0] = copy.items[4];
    return copy;
}

static int first_of(Either either) {
    return *either.number;
}

static long trace(int size, long matrix[size][size]) {
    long total = 0;
    int column = 0;
    for (long(*row)[size] = matrix; row < matrix + size; row++) {
        total += (*row)[column++];
    }
    return total + (long)sizeof *matrix;
}

static void variable_lengths(int size) {
    typedef long Row[size];
    Row matrix[size++];
    for (int i = 0; i < size - 1; i++) {
        for (int j = 0; j < size - 1; j++) {
            matrix[i][j] = 10 * i + j;
        }
    }
    char *text = strcpy(alloca(size), "ab");
    printf("%zu %zu %ld %s\n", sizeof matrix, sizeof(char[size][2]), trace(size - 1, matrix), text);
}

int renamed(const char *text) __asm__("puts");
static int original(void) {
    return 7;
}
int aliased(void) __attribute__((alias("original")));

__attribute__((constructor)) static void before_main(void) {
    renamed("first");
}

int main(void) {
    struct large large = {{1, 2, 3, 4, 5}};
    int number = 6;
    say("%g %g %c\n", add_twice(1, 3, (struct pair){1.5, 0}), old_style('a', 0.25F, "xyz"),
        (char)65);
    printf("%ld %ld %d %d\n", shifted(large).items[0], large.items[0], first_of(&number),
           aliased());
    printf("%d %ld\n", div(17, 5).rem, ldiv(17, 5).quot);
    char text[8];
    __builtin___snprintf_chk(text, sizeof text, 0, __builtin_object_size(text, 0), "%d", number);
    say("%s\n", text);
    variable_lengths(3);
    return 0;
}

static double old_style(letter, part, text)
char *text, letter;
float part;
{ return letter + part + (double)strlen(text); }
