// Heap blocks and stacks pass from thread to thread with no lock of the program's between them.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local int calls;

static void fill(char *buffer, size_t size) {
    memset(buffer, ++calls, size);
    buffer[0] = 0;
}

static void *worker(void *argument) {
    char local[64];
    for (int i = 0; i < 4; i++) {
        char *block = malloc(4096);
        if (block) {
            fill(block, 4096);
        }
        free(block);
        fill(local, sizeof local);
    }
    return argument;
}

static void *spawner(void *argument) {
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
    }
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, spawner, NULL);
    spawner(NULL);
    return pthread_join(thread, NULL);
}
