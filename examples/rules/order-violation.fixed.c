#include <pthread.h>
#include <stdio.h>

static FILE *journal;

static void *worker(void *unused) {
    fputs("started\n", journal);
    return unused;
}

int main(void) {
    pthread_t thread;
    journal = stderr;
    pthread_create(&thread, NULL, worker, NULL);
    return pthread_join(thread, NULL);
}
