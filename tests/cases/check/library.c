// With no `main`, exported functions run at once, and a race is a breach of the library's own
// habit.
#include <pthread.h>

struct counter {
    pthread_mutex_t lock;
    long value;
    int verbose;
};

void counter_add(struct counter *counter) {
    pthread_mutex_lock(&counter->lock);
    counter->value++; // expect: data-race
    pthread_mutex_unlock(&counter->lock);
}

void counter_clear(struct counter *counter) {
    pthread_mutex_lock(&counter->lock);
    counter->value = 0; // expect: data-race
    pthread_mutex_unlock(&counter->lock);
}

long counter_get(struct counter *counter) {
    return counter->value; // expect: data-race
}

void counter_set_verbose(struct counter *counter, int verbose) {
    counter->verbose = verbose;
}
