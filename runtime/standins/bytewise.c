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

int OWN(tolower)(int character) {
    return OWN(isupper)(character) ? character - 'A' + 'a' : character;
}

int OWN(toupper)(int character) {
    return OWN(islower)(character) ? character - 'a' + 'A' : character;
}
