// Conversions and operators, both folded and at run time.
#include <complex.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#pragma clang diagnostic ignored "-Wmultichar"

#define NAME(value) \
    _Generic((value), char: "char", int: "int", unsigned: "unsigned", long: "long", unsigned long: "unsigned long", float: "float", double: "double", char *: "text", const char *: "constant text", default: "other")

typedef int Lanes __attribute__((vector_size(16)));

static void integers(int minus, unsigned one, unsigned char byte) {
    printf("%d %d %d\n", minus < one, -1 < 1U, -1L < 1U);
    printf("%d %d %d %d\n", minus * 7 / 2, -7 % 2, minus >> 1, ~byte);
    byte += 200;
    byte <<= 1;
    printf("%d %d %d %u\n", byte, (signed char)200, (_Bool)0.5, -one);
    unsigned __int128 wide = (unsigned __int128)UINT64_MAX * (one + 2);
    printf("%d %d\n", (int)(wide >> 64), (int)(((__int128)1 << 100) >> 99));
    printf("%d %d %d\n", '\377', 'ab', 0b101 + 017);
}

static void overflows(long large) {
    int narrow = 0;
    unsigned long wide = 0;
    int first = __builtin_add_overflow(large, 1, &narrow);
    int second = __builtin_umull_overflow(ULONG_MAX, ULONG_MAX, &wide);
    printf("%d %d %d %lu\n", first, narrow, second, wide);
    enum {
        BITS = __builtin_popcount(0xF0) + __builtin_ctz(8) + __builtin_clzl(1)
    };
    printf("%d %d %x\n", BITS, __builtin_popcountl(large), __builtin_bswap16(0x1234));
}

static void floats(double half) {
    float third = 1.0F / 3;
    printf("%a %a %La\n", third, 0.1 + 0.2, 1.0L / 3);
    printf("%d %lu %a\n", (int)-2.9, (unsigned long)1.8e19, (double)ULONG_MAX * half);
    printf("%d %d %d\n", isnan(NAN * half) != 0, isinf(HUGE_VAL) != 0, NAN == NAN);
    double complex z = (1 + 2 * I) * (half - I);
    __imag__ z += 1;
    printf("%g %g\n", creal(z), __imag__(z / 2));
}

int main(void) {
    integers(-1, 1, 100);
    overflows(INT_MAX);
    floats(0.5);
    const char letter = 'a';
    printf("%s %s %s %s\n", NAME(letter), NAME(+letter), NAME(2147483648), NAME(0x80000000));
    printf("%s %s %s %s\n", NAME("a"), NAME(&letter), NAME(1 ? 1 : 1.0F), NAME(sizeof 0 + 1));
    printf("%s\n", NAME(letter ? (void *)0 : &letter));
    __auto_type copy = letter + 1L;
    __typeof__(copy) same =
        __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(copy), long), 1, 2.0);
    Lanes lanes = {1, 2, 3, 4};
    lanes = lanes * lanes + 1 + (lanes > 2);
    printf("%ld %d %d\n", copy + same, lanes[0], lanes[3]);
    return 0;
}
