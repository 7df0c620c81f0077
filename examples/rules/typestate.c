#include <pthread.h>
#include <stdio.h>

static FILE *journal;

static void *worker(void *unused) {
    fputs("started\n", journal);
    return unused;
}

int main(void) {
    pthread_t thread;
    journal = tmpfile();
    pthread_create(&thread, NULL, worker, NULL);
    fclose(journal); // The worker may not have written yet.
    return pthread_join(thread, NULL);
}
