// Given with -include, this turns all that a program prints into one number. Built natively, the
// program prints that number at its end. With -DDIGEST=NUMBER it asserts the number instead, so a
// model that computes anything otherwise fails.
#include <assert.h>
#include <stdio.h>

static unsigned digest = 1;
static char digested[1024];

static int take_digest(int length) {
    for (int i = 0; i < length && digested[i]; i++) {
        digest = digest * 31 + (unsigned char)digested[i];
    }
    return length;
}

#ifdef DIGEST
#define END_DIGEST() assert(digest == DIGEST)
#else
#define END_DIGEST() (printf)("%uU", digest)
#endif

#ifndef MAIN_ARGUMENTS
#define MAIN_ARGUMENTS
#endif

int digested_main();

int main(void) {
    static char *words[] = {"program", NULL};
    (void)words;
    digested_main(MAIN_ARGUMENTS);
    END_DIGEST();
    return 0;
}

#define main digested_main
#define printf(...) take_digest(snprintf(digested, sizeof digested, __VA_ARGS__))
#define puts(text) printf("%s\n", text)
