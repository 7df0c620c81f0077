/* Expected: no error at any bound.
 * Bluetooth driver, repaired: count before testing, and release exactly once.
 * main is the first adder, so starting the threads costs no extra context. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#ifndef ADDERS
#define ADDERS 1
#endif
#ifndef STOPPERS
#define STOPPERS 2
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
    atomic_fetch_add(&pending, 1);
    if (stopping) {
        leave();
        return false;
    }
    return true;
}

static void *adder(void *unused) {
    if (enter()) {
        assert(!stopped);
        leave();
    }
    return unused;
}

static void *stopper(void *unused) {
    if (!atomic_exchange(&stopping, true)) {
        leave();
    }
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
