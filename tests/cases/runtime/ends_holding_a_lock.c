// A thread returns without unlocking, so the next to lock waits for good.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *worker(void *argument) {
    pthread_mutex_lock(&lock); // expect: deadlock lock-misuse
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    pthread_mutex_lock(&lock); // expect: deadlock
    return pthread_mutex_unlock(&lock);
}
