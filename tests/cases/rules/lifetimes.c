// A lock that is initialised too late, and one that is destroyed too soon.
#include <pthread.h>

static pthread_mutex_t late;
static pthread_mutex_t brief;
static pthread_mutex_t timely;

static void pass(pthread_mutex_t *lock) {
    pthread_mutex_lock(lock); // expect: typestate
    pthread_mutex_unlock(lock);
}

static void *worker(void *argument) {
    pass(&late);
    pass(&brief);
    pass(&timely);
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_mutex_init(&brief, NULL);
    pthread_mutex_init(&timely, NULL);
    pthread_create(&thread, NULL, worker, NULL);
    pthread_mutex_init(&late, NULL); // expect: order-violation
    pthread_mutex_destroy(&brief);
    pthread_join(thread, NULL);
    return pthread_mutex_destroy(&timely);
}
