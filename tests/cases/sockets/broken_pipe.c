// The reader may have gone before the second write.
#include "dial.h"

static int ends[2];

static void *read_one(void *unused) {
    char byte;
    read(ends[0], &byte, 1);
    close(ends[0]);
    return unused;
}

int main(void) {
    pthread_t reader;
    pipe(ends);
    pthread_create(&reader, NULL, read_one, NULL);
    write(ends[1], "a", 1);
    write(ends[1], "b", 1); // expect: crash
    return pthread_join(reader, NULL);
}
