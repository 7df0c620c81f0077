#include <pthread.h>
#include <stdio.h>

#include "counter.h"

static void *worker(void *unused) {
    counter_add(1);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    printf("so far: %d\n", counter_read());
    pthread_join(thread, NULL);
    return counter_read() != 1;
}
