#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *worker(void *name) {
    puts(name);
    return NULL;
}

int main(void) {
    pthread_t thread;
    char *name = strdup("job");
    pthread_create(&thread, NULL, worker, name);
    free(name); // The worker may not have printed it yet.
    return pthread_join(thread, NULL);
}
