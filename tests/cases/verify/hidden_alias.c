// The pointer goes through an integer and a choice, so only the search sees which slot it names.
#include <pthread.h>
#include <stdint.h>

#include "heddle.h"

static int slots[3];
static uintptr_t masked;

static void *work(void *unused) {
    int *slot = (int *)(masked ^ 0x55); // NOLINT(performance-no-int-to-ptr)
    *slot = 1;                          // expect: data-race
    return unused;
}

int main(void) {
    masked = (uintptr_t)&slots[heddle_choose(3)] ^ 0x55;
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    slots[2] = 2; // expect: data-race
    return pthread_join(worker, NULL);
}
