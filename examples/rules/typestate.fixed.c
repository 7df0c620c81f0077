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
    pthread_join(thread, NULL);
    return fclose(journal);
}
