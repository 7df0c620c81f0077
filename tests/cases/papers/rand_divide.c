/* Draws a from 0..1 and b from 0..2 and prints a / (a + b - 2).
 * Bug: the divisor is zero for a=0, b=2 and for a=1, b=1. An ordinary run sees
 * only the one pair that its seed gives. */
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
    int c = a / (a + b - 2); // expect: crash
    printf("c=%d\n", c);
    return 0;
}
