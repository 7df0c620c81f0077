// The descriptor is closed while the reader may still be on its way to it.
#include "dial.h"

static int ends[2];

static void *drain(void *unused) {
    char byte;
    while (read(ends[0], &byte, 1) == 1) { // expect: typestate
    }
    return unused;
}

int main(void) {
    pthread_t reader;
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    pthread_create(&reader, NULL, drain, NULL);
    close(ends[1]);
    close(ends[0]); // expect: typestate
    return pthread_join(reader, NULL);
}
