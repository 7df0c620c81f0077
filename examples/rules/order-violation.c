#include <pthread.h>
#include <stdio.h>

static FILE *journal;

static void *worker(void *unused) {
    fputs("started\n", journal);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    journal = stderr; // The worker may already have used it.
    return pthread_join(thread, NULL);
}
