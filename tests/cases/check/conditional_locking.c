// A lock that is taken on a condition protects just the paths on which it was taken.
#include <pthread.h>
#include <stdbool.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int served, refused, steered, rested;

static bool try_enter(void) {
    return pthread_mutex_trylock(&lock) == 0;
}

static void steer(bool is_locked) {
    if (!is_locked) {
        pthread_mutex_lock(&lock);
    }
    steered++;
    if (!is_locked) {
        pthread_mutex_unlock(&lock);
    }
}

static void rest(void) {
    pthread_mutex_unlock(&lock);
    rested++; // expect: data-race
    pthread_mutex_lock(&lock);
}

static void *worker(void *arg) {
    if (try_enter()) {
        steer(true);
        rest();
        served++;
        pthread_mutex_unlock(&lock);
    } else {
        refused++; // expect: data-race
        steer(false);
    }
    return arg;
}

int main(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        pthread_create(&threads[i], NULL, worker, NULL);
    }
    pthread_exit(NULL);
}
