// The environment is shared, and a function that `atexit` calls runs beside the other threads.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long lines;

static void print_total(void) {
    printf("%ld\n", lines); // expect: data-race
}

static void *worker(void *arg) {
    puts(getenv("TZ")); // expect: data-race
    lines++;            // expect: data-race
    return arg;
}

int main(void) {
    pthread_t thread;
    atexit(print_total);
    pthread_create(&thread, NULL, worker, NULL);
    setenv("TZ", "UTC", 1); // expect: data-race
    return 0;
}
