// In the first run, the reader's `mode` comes from the racer, after its write of `total`. The race
// shows only if the reader takes the equal value that main stored.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int mode, total;

static void *racer(void *argument) {
    total = 1; // expect: data-race
    pthread_mutex_lock(&lock);
    mode = 2;
    pthread_mutex_unlock(&lock);
    return argument;
}

static void *reader(void *argument) {
    pthread_mutex_lock(&lock);
    int seen = mode;
    pthread_mutex_unlock(&lock);
    if (seen == 2) {
        total = 2; // expect: data-race
    }
    return argument;
}

int main(void) {
    pthread_t threads[2];
    mode = 2;
    pthread_create(&threads[0], NULL, racer, NULL);
    pthread_create(&threads[1], NULL, reader, NULL);
    pthread_join(threads[0], NULL);
    return pthread_join(threads[1], NULL);
}
