// Code that only one of several like threads runs, and set-up on first use under a lock.
#include <pthread.h>
#include <stdatomic.h>

static pthread_barrier_t barrier;
static pthread_mutex_t lock;
static atomic_int left = 4;
static int by_first, by_two, by_serial, by_last, is_ready, table[16];

static int look_up(int key) {
    pthread_mutex_lock(&lock);
    if (!is_ready) {
        table[3] = 9;
        is_ready = 1;
    }
    pthread_mutex_unlock(&lock);
    return table[key];
}

static void *worker(void *arg) {
    long id = (long)arg;
    if (id == 0) {
        by_first++;
    }
    if (id < 2) {
        by_two += look_up((int)id); // expect: data-race
    }
    int role = pthread_barrier_wait(&barrier);
    if (role == PTHREAD_BARRIER_SERIAL_THREAD) {
        by_serial++;
    }
    if (atomic_fetch_sub(&left, 1) == 1) {
        by_last++;
    }
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    pthread_barrier_init(&barrier, NULL, 4);
    for (long i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, worker, (void *)i);
    }
    pthread_exit(NULL);
}
