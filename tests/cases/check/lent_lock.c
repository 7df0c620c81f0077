// A thread that is started and joined under a lock runs under it, unless the lock is dropped first.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int inside, outside;

static void *locker(void *arg) {
    pthread_mutex_lock(&lock);
    inside++;
    outside++; // expect: data-race
    pthread_mutex_unlock(&lock);
    return arg;
}

static void *enclosed(void *arg) {
    inside++;
    return arg;
}

static void *outliving(void *arg) {
    outside++; // expect: data-race
    return arg;
}

int main(void) {
    pthread_t threads[3];
    pthread_create(&threads[0], NULL, locker, NULL);
    pthread_mutex_lock(&lock);
    pthread_create(&threads[1], NULL, enclosed, NULL);
    pthread_create(&threads[2], NULL, outliving, NULL);
    pthread_join(threads[1], NULL);
    pthread_mutex_unlock(&lock);
    pthread_exit(NULL);
}
