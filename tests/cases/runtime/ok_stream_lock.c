// A stream's own lock guards as well as any.
#include <pthread.h>
#include <stdio.h>

static int lines;

static void *worker(void *argument) {
    flockfile(stdout);
    printf("%d\n", ++lines);
    funlockfile(stdout);
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    worker(NULL);
    return pthread_join(thread, NULL);
}
