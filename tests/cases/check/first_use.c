// Set-up on first use is safe in the one thread that starts the others, and not among those.
#include <pthread.h>

static int is_configured, level, is_cached, cache;

static void *worker(void *arg) {
    if (!is_cached) {  // expect: data-race
        cache = level; // expect: data-race
        is_cached = 1; // expect: data-race
    }
    return arg;
}

int main(void) {
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        if (!is_configured) {
            level = 3;
            is_configured = 1;
        }
        pthread_create(&thread, NULL, worker, NULL);
    }
    pthread_exit(NULL);
}
