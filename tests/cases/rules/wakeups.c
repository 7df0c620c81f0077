// A wait that tests nothing, beside two that can't miss their signal.
#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static pthread_cond_t started = PTHREAD_COND_INITIALIZER;
static pthread_cond_t stopped = PTHREAD_COND_INITIALIZER;
static atomic_int stop;

static void *worker(void *argument) {
    pthread_mutex_lock(&lock);
    pthread_cond_signal(&started);
    while (!stop) {
        pthread_cond_wait(&stopped, &lock);
    }
    pthread_cond_signal(&finished);
    pthread_mutex_unlock(&lock);
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, worker, NULL);
    pthread_cond_wait(&started, &lock);
    pthread_mutex_unlock(&lock);

    stop = 1; // Taking the mutex before the signal is enough.
    pthread_mutex_lock(&lock);
    pthread_cond_signal(&stopped);
    pthread_mutex_unlock(&lock);

    pthread_mutex_lock(&lock);
    pthread_cond_wait(&finished, &lock); // expect: lost-wakeup
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
