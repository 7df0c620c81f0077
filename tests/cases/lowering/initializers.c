// The same initialisers for static and for automatic objects.
#include <stdio.h>
#include <wchar.h>

#pragma clang diagnostic ignored "-Winitializer-overrides"

struct point {
    int x, y;
};
struct shape {
    char name[6];
    struct point corners[2];
    union {
        int sides;
        char code[4];
    };
    unsigned flag : 2;
};
struct list {
    int count;
    short items[];
};

static int table[10];
static const int base = 40;
static int derived = base + 2;
static int *inside = &table[3] + 2;
static long distance = &table[7] - &table[2];
static const char *tail = &"prefix"[3];
static struct point *literal = &(struct point){.y = 9};
static struct list flexible = {3, {7, 8, 9}};
static struct ring {
    struct ring *next;
    int (*print)(const char *);
} ring = {&ring, puts};
static double ratios[] = {1, 1.0F / 3, -0.0, 1e308 * 10, 0x1p-3};
static __int128 huge = -(((__int128)1 << 100) + 0xFFFFFFFFFFFFFFFF) >> 4;
extern int late[];
int late[] = {[4] = 1};

static void show(const char *name, const void *object, size_t size) {
    printf("%s %zu:", name, size);
    for (size_t i = 0; i < size; i++) {
        printf(" %x", ((const unsigned char *)object)[i]);
    }
    puts("");
}

#define SHOW(object) show(#object, &(object), sizeof(object))

// NOLINTBEGIN(bugprone-macro-parentheses): `storage` is a keyword.
#define DECLARE_AND_SHOW(storage)                                                       \
    do {                                                                                \
        storage int elided[][2] = {1, 2, 3, 4, 5};                                      \
        storage int sparse[] = {[5] = 1, 2, [1] = 3, 4, [5] = 6};                       \
        storage int ranges[8] = {[0 ... 5] = 7, [2 ... 3] = 0};                         \
        storage struct point replaced[2] = {{1, 2}, {3, 4}, [0] = {.y = 5}, [1].x = 6}; \
        storage struct shape shape = {"tri", 1, 2, .corners[1].y = 4, 3, 2};            \
        storage char exact[3] = "abc";                                                  \
        storage char braced[] = {"hi"                                                   \
                                 "\x21\n"};                                             \
        storage char words[][4] = {"one", {'t', 'w'}, "six", [0][1] = 'w'};             \
        storage wchar_t wide[] = L"gr\u00f6"                                            \
                                 "\u00dfe";                                             \
        storage unsigned short utf16[] = u"\U0001F9F5";                                 \
        storage int scalar = {3};                                                       \
        storage union {                                                                 \
            struct point at;                                                            \
            int all[2];                                                                 \
        } turned = {.at.y = 1, .all[0] = 2};                                            \
        SHOW(turned);                                                                   \
        SHOW(elided);                                                                   \
        SHOW(sparse);                                                                   \
        SHOW(ranges);                                                                   \
        SHOW(replaced);                                                                 \
        SHOW(exact);                                                                    \
        SHOW(braced);                                                                   \
        SHOW(words);                                                                    \
        SHOW(wide);                                                                     \
        SHOW(utf16);                                                                    \
        SHOW(scalar);                                                                   \
        SHOW(shape.name);                                                               \
        SHOW(shape.corners);                                                            \
        printf("%d %d\n", shape.sides, shape.flag);                                     \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

static int next(void) {
    static int calls = 10;
    return calls++;
}

int main(void) {
    DECLARE_AND_SHOW(static);
    DECLARE_AND_SHOW(auto);
    struct point origin = {next()};
    struct point pair[] = {origin, {.y = next()}, (struct point){5, 6}};
    int once[3] = {[1] = next(), (int){1} = 2};
    SHOW(pair);
    SHOW(once);
    SHOW(ratios);
    SHOW(late);
    SHOW(huge);
    for (int round = 0; round < 2; round++) {
        int *fresh = (int[2]){round};
        printf("%d %d\n", fresh[0], fresh[1]++);
    }
    printf("%d %td %ld %s %d %d\n", derived, inside - table, distance, tail, literal->y,
           flexible.items[2]);
    return ring.next->print(__func__) < 0;
}
