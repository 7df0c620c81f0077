#include "counter.h"

static struct tally shared = {PTHREAD_MUTEX_INITIALIZER};

int main(void) {
    pthread_t first;
    pthread_t second;
    pthread_create(&first, NULL, worker, &shared);
    pthread_create(&second, NULL, worker, &shared);
    /* é😀 */ hits = 0; // expect: data-race
    pthread_join(first, NULL);
    return pthread_join(second, NULL);
}
