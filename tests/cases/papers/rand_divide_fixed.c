/* Draws a from 0..1 and b from 0..2 and prints a / (a + b - 2).
 * The two pairs that make the divisor zero are reported instead. */
#include <stdio.h>
#include <stdlib.h>

/* Returns any of 0..n-1. */
__attribute__((weak)) int heddle_choose(int n) {
    return rand() % n;
}

int main(void) {
    srand(42);
    int a = heddle_choose(2);
    printf("a=%d\n", a);
    int b = heddle_choose(3);
    printf("b=%d\n", b);
    if (a + b == 2) {
        puts("c is undefined");
        return 0;
    }
    int c = a / (a + b - 2);
    printf("c=%d\n", c);
    return 0;
}
