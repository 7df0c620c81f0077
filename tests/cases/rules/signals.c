// Flags that are raised without waking all who wait, and a wait whose test is not repeated.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock;
static pthread_cond_t started, filled, stopped;
static int may_start, count, must_stop, is_found, squares[8];

static int has_found(void) {
    pthread_mutex_lock(&lock);
    int found = is_found;
    pthread_mutex_unlock(&lock);
    return found;
}

// Two threads that raise one flag, or store one result, do no harm.
static void search(int key) {
    while (!has_found()) {
        if (rand() == key) {
            pthread_mutex_lock(&lock);
            is_found = 1;
            pthread_mutex_unlock(&lock);
        }
    }
    pthread_mutex_lock(&lock);
    int known = squares[key];
    pthread_mutex_unlock(&lock);
    if (!known) {
        pthread_mutex_lock(&lock);
        squares[key] = key * key;
        pthread_mutex_unlock(&lock);
    }
}

static void *worker(void *arg) {
    search(rand() % 8);
    pthread_mutex_lock(&lock);
    while (!may_start) {
        pthread_cond_wait(&started, &lock);
    }
    if (count == 0) {
        pthread_cond_wait(&filled, &lock); // expect: atomicity-violation
    }
    count--;
    while (!must_stop) {
        pthread_cond_wait(&stopped, &lock);
    }
    pthread_mutex_unlock(&lock);
    return arg;
}

int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, worker, NULL);
    }
    pthread_mutex_lock(&lock);
    may_start = 1; // expect: lost-wakeup
    pthread_cond_signal(&started);
    count += 2;
    pthread_cond_broadcast(&filled);
    must_stop = 1; // expect: lost-wakeup
    pthread_mutex_unlock(&lock);
    pthread_exit(NULL);
}
