// Unlocks and waits without the mutex.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void twice(void) {
    pthread_mutex_lock(&lock);
    if (!getenv("READY")) {
        pthread_mutex_unlock(&lock);
        goto out;
    }
    pthread_cond_signal(&changed);
out:
    pthread_mutex_unlock(&lock); // expect: lock-misuse
}

static void wrong_mutex(void) {
    pthread_mutex_lock(&other);
    while (!getenv("READY")) {
        pthread_cond_wait(&changed, &lock); // expect: lock-misuse
    }
    pthread_mutex_unlock(&other);
}

static void never_taken(void) {
    pthread_mutex_unlock(&other); // expect: lock-misuse
}

static void releases_its_callers(void) {
    pthread_mutex_unlock(&lock);
}

static void *worker(void *argument) {
    twice();
    wrong_mutex();
    never_taken();
    pthread_mutex_lock(&lock);
    releases_its_callers();
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    return pthread_join(thread, NULL);
}
