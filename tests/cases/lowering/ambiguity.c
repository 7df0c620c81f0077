// What reads differently depending on whether a name is a type.
#include <stdio.h>

#pragma clang diagnostic ignored "-Wparentheses"

typedef int T;
typedef struct {
    int b;
} Box;

static int twice(T(x)) {
    return 2 * x;
}

static T (*pick(int which))(int) {
    return which ? twice : NULL;
}

static int shadow(int T) {
    int x = 3;
    return (T)*x + (T)-x + (int)sizeof(T);
}

int main(void) {
    int a = 7;
    int b = 3;
    int c = 2;
    int *x = &a;
    Box box = {4};
    const Box *p = &box;
    T (*fp)(int) = pick(1);
    T(y) = 5;
    int true = 1;
    printf("%d %d %d %d\n", (T)*x, (T)-a, (T)(a) + y, (a)-b * c);
    printf("%zu %zu %zu\n", sizeof(int) - 1, sizeof(p)->b, sizeof(T){1} * 2);
    printf("%d %d %d\n", fp(a) + true, (**fp)(b), shadow(4));
    printf("%d\n", -a++ + p->b);
    printf("%d\n", b-- - -c);
    printf("%d %d\n", a & b == 2 | c << 1 + 1, a > 1 ? b : c ? 10 : 20);
    {
        enum {
            T = 9
        };
        printf("%d\n", (T)*2);
    }
    *x += b *= c;
    printf("%d %d %c\n", a, b, 1 ["text"]);
    return 0;
}
