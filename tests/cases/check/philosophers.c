// Each takes the left fork and then the right one, so the last closes a cycle.
#include <pthread.h>
#include <stdint.h>

static pthread_mutex_t forks[5];

static void *philosopher(void *arg) {
    intptr_t seat = (intptr_t)arg;
    pthread_mutex_lock(&forks[seat]);
    pthread_mutex_lock(&forks[(seat + 1) % 5]); // expect: deadlock
    pthread_mutex_unlock(&forks[(seat + 1) % 5]);
    pthread_mutex_unlock(&forks[seat]);
    return NULL;
}

int main(void) {
    pthread_t threads[5];
    for (intptr_t i = 0; i < 5; i++) {
        pthread_create(&threads[i], NULL, philosopher, (void *)i);
    }
    pthread_exit(NULL);
}
