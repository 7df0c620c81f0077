// With no condition to test, a signal that comes first is lost.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;

static void *worker(void *argument) {
    pthread_cond_signal(&finished);
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_mutex_lock(&lock);
    pthread_cond_wait(&finished, &lock); // expect: lost-wakeup
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
