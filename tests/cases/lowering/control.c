// Jumps of every kind, and the cleanups that they run.
#include <setjmp.h>
#include <stdio.h>

static void release(const int *value) {
    printf("release %d\n", *value);
}

#define GUARD(name, value) int name __attribute__((cleanup(release))) = (value)

static int leave(int how) {
    GUARD(outer, 1);
    for (int i = 0; i < 2; i++) {
        GUARD(inner, 10 + i);
        switch (how) {
        case 0:
            continue;
        case 1:
            return outer + inner;
        case 2:
            goto done;
        default:
            break;
        }
        break;
    }
    puts("after the loop");
done:
    return ({
        GUARD(last, 100);
        last + 1;
    });
}

static const char *classify(unsigned long number) {
    switch (number) {
    default:
        return "other";
    case 0:
    case 2 ... 9:
        return "small";
    case 'a' ... 'z':
        return "letter";
    case -1UL:
        return "largest";
    }
}

static int duff(int count) {
    int total = 0;
    int rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0:
        do {
            total += 1;
            __attribute__((fallthrough));
        case 2:
            total += 10;
            __attribute__((fallthrough));
        case 1:
            total += 100;
        } while (--rounds > 0);
    }
    return total;
}

static int interpret(const char *code) {
    static void *const operations[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *operations[*code++ - '0'];
add:
    value++;
    goto *operations[*code++ - '0'];
twice:
    value *= 2;
    goto *operations[*code++ - '0'];
stop:
    return value;
}

#define FIRST_ABOVE(limit)     \
    ({                         \
        __label__ found;       \
        int n = 1;             \
        for (;; n *= 2) {      \
            if (n > (limit)) { \
                goto found;    \
            }                  \
        }                      \
    found:                     \
        n;                     \
    })

static int noisy(int value) {
    printf("[%d]", value);
    return value;
}

static jmp_buf escape;

int main(void) {
    for (int how = 0; how < 4; how++) {
        printf("left with %d\n", leave(how));
    }
    printf("%s %s %s %s\n", classify(1), classify(9), classify('q'), classify(-1));
    printf("%d %d %d\n", duff(7), interpret("0010112"), FIRST_ABOVE(5) + FIRST_ABOVE(100));
    printf("%d\n", (noisy(0) && noisy(1)) || !noisy(2) || noisy(3));
    printf("%d\n", noisy(4) ?: noisy(5));
    printf("%d\n", (noisy(6), 0) ? noisy(7) : noisy(8) && 0);
    volatile int jumps = 0;
    if (setjmp(escape) < 3) {
        longjmp(escape, ++jumps);
    }
    goto inside;
    while (jumps < 5) {
        puts("top");
    inside:
        jumps++;
    }
}
