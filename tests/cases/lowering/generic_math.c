// <tgmath.h> picks a function by the types of its arguments.
#include <stdio.h>
#include <tgmath.h>

#define SHOW(call) printf("%zu %La\n", sizeof(call), (long double)(call))

int main(void) {
    float two = 2;
    double complex z = -4;
    SHOW(sqrt(two));
    SHOW(sqrt(2));
    SHOW(pow(two, 0.3));
    SHOW(pow(two, 0.3L));
    SHOW(ldexp(two, 3));
    SHOW(cimag(sqrt(z)));
    SHOW(fabs(z));
    return 0;
}
