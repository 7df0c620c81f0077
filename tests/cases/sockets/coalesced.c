// Two messages may come out of one read, or not.
#include "dial.h"

#ifndef WANTED
#define WANTED 1
#endif

static int ends[2];

static void *report(void *unused) {
    write(ends[1], "a", 1);
    write(ends[1], "b", 1);
    return unused;
}

int main(void) {
    pthread_t writer;
    char message[8];
    pipe(ends);
    pthread_create(&writer, NULL, report, NULL);
    ssize_t size = read(ends[0], message, sizeof message);
    assert(size == WANTED); // expect: assertion
    return pthread_join(writer, NULL);
}
