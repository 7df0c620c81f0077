/* Expected: assertion failure in 3 contexts, none in 2 (one adder, one stopper).
 * Bluetooth driver, version 1: the flag is tested before the request is counted.
 * main is the first adder, so starting the threads costs no extra context. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#ifndef ADDERS
#define ADDERS 1
#endif
#ifndef STOPPERS
#define STOPPERS 1
#endif

static atomic_int pending = 1; /* requests in flight, plus one for the driver */
static atomic_bool stopping, stopped;

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t idle_changed = PTHREAD_COND_INITIALIZER;
static bool idle;

static void leave(void) {
    if (atomic_fetch_sub(&pending, 1) == 1) {
        pthread_mutex_lock(&idle_lock);
        idle = true;
        pthread_cond_broadcast(&idle_changed);
        pthread_mutex_unlock(&idle_lock);
    }
}

static bool enter(void) {
    if (stopping) { // the bug
        return false;
    }
    atomic_fetch_add(&pending, 1);
    return true;
}

static void *adder(void *unused) {
    if (enter()) {
        assert(!stopped); // expect: assertion
        leave();
    }
    return unused;
}

static void *stopper(void *unused) {
    stopping = true;
    leave();
    pthread_mutex_lock(&idle_lock);
    while (!idle) {
        pthread_cond_wait(&idle_changed, &idle_lock);
    }
    pthread_mutex_unlock(&idle_lock);
    stopped = true;
    return unused;
}

int main(void) {
    pthread_t others[ADDERS - 1 + STOPPERS];

    for (int i = 0; i < ADDERS - 1 + STOPPERS; i++) {
        pthread_create(&others[i], NULL, i < STOPPERS ? stopper : adder, NULL);
    }
    adder(NULL);
    for (int i = 0; i < ADDERS - 1 + STOPPERS; i++) {
        pthread_join(others[i], NULL);
    }
    return 0;
}
