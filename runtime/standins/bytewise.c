// Functions of libc as plain C, for the pushdown engine to read. No build links this.
#include <stddef.h>

#define OWN(name) heddle_bytewise_##name

size_t OWN(strnlen)(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) {
        length++;
    }
    return length;
}

size_t OWN(strlen)(const char *text) {
    size_t length = 0;
    while (text[length]) {
        length++;
    }
    return length;
}

int OWN(strcmp)(const unsigned char *left, const unsigned char *right) {
    for (; *left && *left == *right; left++) {
        right++;
    }
    return *left - *right;
}

int OWN(strncmp)(const unsigned char *left, const unsigned char *right, size_t most) {
    for (size_t i = 0; i < most; i++) {
        if (!left[i] || left[i] != right[i]) {
            return left[i] - right[i];
        }
    }
    return 0;
}

int OWN(memcmp)(const unsigned char *left, const unsigned char *right, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (left[i] != right[i]) {
            return left[i] - right[i];
        }
    }
    return 0;
}

char *OWN(strcpy)(char *into, const char *from) {
    for (char *next = into; (*next = *from); next++) {
        from++;
    }
    return into;
}

char *OWN(strncpy)(char *into, const char *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        into[i] = *from;
        from += *from != '\0';
    }
    return into;
}

char *OWN(strcat)(char *into, const char *from) {
    OWN(strcpy)(into + OWN(strlen)(into), from);
    return into;
}

const char *OWN(strchr)(const char *text, int wanted) {
    while (*text && *text != (char)wanted) {
        text++;
    }
    return *text == (char)wanted ? text : NULL;
}

void *OWN(memcpy)(char *into, const char *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        into[i] = from[i];
    }
    return into;
}

void *OWN(memmove)(char *into, const char *from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        size_t at = into > from ? size - 1 - i : i;
        into[at] = from[at];
    }
    return into;
}

void *OWN(memset)(char *into, int byte, size_t size) {
    for (size_t i = 0; i < size; i++) {
        into[i] = (char)byte;
    }
    return into;
}

// It has no model, so a path that calls it ends at a limit of that name.
void heddle_size_that_splits_an_integer(void);

static size_t OWN(count_words)(size_t size, size_t width) {
    if (size & (width - 1)) {
        heddle_size_that_splits_an_integer();
    }
    return size / width;
}

// The same for memory that holds scalars of `width` bytes.
#define BY_WORDS(width, Word)                                                     \
    void *OWN(memcpy_##width)(Word into[], const Word from[], size_t size) {      \
        size_t count = OWN(count_words)(size, width);                             \
        for (size_t i = 0; i < count; i++) {                                      \
            into[i] = from[i];                                                    \
        }                                                                         \
        return into;                                                              \
    }                                                                             \
    void *OWN(memmove_##width)(Word into[], const Word from[], size_t size) {     \
        size_t count = OWN(count_words)(size, width);                             \
        for (size_t i = 0; i < count; i++) {                                      \
            size_t at = into > from ? count - 1 - i : i;                          \
            into[at] = from[at];                                                  \
        }                                                                         \
        return into;                                                              \
    }                                                                             \
    void *OWN(memset_##width)(Word into[], int byte, size_t size) {               \
        size_t count = OWN(count_words)(size, width);                             \
        for (size_t i = 0; i < count; i++) {                                      \
            into[i] = (Word)((unsigned char)byte * 0x0101010101010101U);          \
        }                                                                         \
        return into;                                                              \
    }                                                                             \
    int OWN(memcmp_##width)(const Word left[], const Word right[], size_t size) { \
        size_t count = OWN(count_words)(size, width);                             \
        for (size_t i = 0; i < count; i++) {                                      \
            if (left[i] != right[i]) {                                            \
                return OWN(compare_bytes)(left[i], right[i]);                     \
            }                                                                     \
        }                                                                         \
        return 0;                                                                 \
    }

// Of two words that differ, the lowest byte first.
static int OWN(compare_bytes)(unsigned long long left, unsigned long long right) {
    for (; (unsigned char)left == (unsigned char)right; left >>= 8) {
        right >>= 8;
    }
    return (unsigned char)left - (unsigned char)right;
}

BY_WORDS(2, short)
BY_WORDS(4, int)
BY_WORDS(8, long long)

int OWN(popcountll)(unsigned long long bits) {
    int count = 0;
    for (; bits; bits >>= 1) {
        count += (int)(bits & 1);
    }
    return count;
}

int OWN(popcountl)(unsigned long bits) {
    return OWN(popcountll)(bits);
}

int OWN(popcount)(unsigned bits) {
    return OWN(popcountll)(bits);
}

int OWN(abs)(int number) {
    return number < 0 ? -number : number;
}

long OWN(labs)(long number) {
    return number < 0 ? -number : number;
}

int OWN(isdigit)(int character) {
    return character >= '0' && character <= '9';
}

int OWN(isupper)(int character) {
    return character >= 'A' && character <= 'Z';
}

int OWN(islower)(int character) {
    return character >= 'a' && character <= 'z';
}

int OWN(isalpha)(int character) {
    return OWN(isupper)(character) || OWN(islower)(character);
}

int OWN(isalnum)(int character) {
    return OWN(isalpha)(character) || OWN(isdigit)(character);
}

int OWN(isspace)(int character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

int OWN(atoi)(const char *text) {
    int number = 0;
    while (OWN(isspace)(*text)) {
        text++;
    }
    int is_negative = *text == '-';
    for (text += is_negative || *text == '+'; OWN(isdigit)(*text); text++) {
        number = 10 * number + (*text - '0');
    }
    return is_negative ? -number : number;
}

int OWN(tolower)(int character) {
    return OWN(isupper)(character) ? character - 'A' + 'a' : character;
}

int OWN(toupper)(int character) {
    return OWN(islower)(character) ? character - 'a' + 'A' : character;
}
