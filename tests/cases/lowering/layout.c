// Sizes, alignments and offsets, and the bytes that bit-fields take.
#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct mixed {
    char tag;
    double ratio;
    short count;
};
struct bits {
    unsigned low : 3;
    int middle : 9;
    unsigned : 0;
    _Bool flag : 1;
    long wide : 40;
    char last;
};
struct straddling {
    char first;
    int value : 25;
    short rest : 9;
    unsigned : 5;
    unsigned char end : 7;
};
struct __attribute__((packed)) wire {
    char tag;
    int size;
    unsigned kind : 3;
    unsigned long rest : 50;
};
struct partly_packed {
    char tag;
    int size __attribute__((packed));
    short after;
};
struct raised {
    char tag;
    int value __attribute__((aligned(32)));
    alignas(long) char last;
};
struct whole {
    char tag;
} __attribute__((aligned(64)));
#pragma pack(push, 2)
struct by_two {
    char tag;
    long value;
    int bits : 20;
    int more : 20;
};
#pragma pack(push, 1)
struct by_one {
    char tag;
    struct by_two inner;
    unsigned : 0;
    char last;
};
#pragma pack(pop)
#pragma pack(pop)
struct flexible {
    short count;
    long items[];
};
struct nested {
    char tag;
    union {
        int number;
        struct {
            char low, high;
        };
    };
    struct mixed parts[3];
};
union overlay {
    char bytes[5];
    int number : 17;
};
typedef int loose_int __attribute__((aligned(1)));
struct loose {
    char tag;
    loose_int value;
};
enum __attribute__((packed)) small {
    SMALL = 200
};
enum negative {
    BELOW = -1
};
enum large {
    LARGE = 0x100000000
};
typedef int word __attribute__((mode(DI)));

#define SHOW(type) printf(#type ": %zu %zu\n", sizeof(type), alignof(type))

static void show_bytes(const void *object, size_t size) {
    for (size_t i = 0; i < size; i++) {
        printf("%02x", ((const unsigned char *)object)[i]);
    }
    puts("");
}

static struct bits fixed = {5, -100, 1, -3, 'x'};
static struct wire sent = {'w', 0x01020304, 6, 0x123456789abc};
static struct by_one tight = {1, {2, 3, -4, 5}, 6};

int main(void) {
    SHOW(struct mixed);
    SHOW(struct bits);
    SHOW(struct straddling);
    SHOW(struct wire);
    SHOW(struct partly_packed);
    SHOW(struct raised);
    SHOW(struct whole);
    SHOW(struct by_two);
    SHOW(struct by_one);
    SHOW(struct flexible);
    SHOW(struct nested);
    SHOW(union overlay);
    SHOW(struct loose);
    SHOW(enum small);
    SHOW(enum large);
    SHOW(word);
    SHOW(long double);
    SHOW(max_align_t);
    SHOW(_Atomic struct { char bytes[4]; });
    printf("%zu %zu %zu\n", offsetof(struct nested, high), offsetof(struct nested, parts[2].count),
           (size_t) & ((struct raised *)0)->last);
    printf("%d %d\n", (enum negative)0 - 1 < 0, (enum large)0 - 1 < 1);
    show_bytes(&fixed, sizeof fixed);
    show_bytes(&sent, sizeof sent);
    show_bytes(&tight, sizeof tight);

    struct straddling local;
    memset(&local, 0, sizeof local);
    local.value = -2;
    local.rest = 255;
    local.rest++;
    local.end = 127;
    show_bytes(&local, sizeof local);
    int wrapped = (fixed.low += 7);
    int negative = fixed.low - 5 < 0;
    printf("%d %d %d %ld\n", wrapped, negative, local.rest, (long)fixed.wide);
    struct whole aligned;
    printf("%d\n", (int)((uintptr_t)&aligned % 64));
    return 0;
}
