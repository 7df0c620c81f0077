// One thread receives into a buffer that another sends from.
#include "dial.h"

static int ends[2];
static char buffer[1];

static void *take(void *unused) {
    read(ends[0], buffer, 1); // expect: data-race
    return unused;
}

int main(void) {
    pthread_t reader;
    pipe(ends);
    pthread_create(&reader, NULL, take, NULL);
    write(ends[1], "a", 1);
    write(ends[1], buffer, 1); // expect: data-race
    return pthread_join(reader, NULL);
}
