// Each takes the fork with the lower number first.
#include <pthread.h>
#include <stdint.h>

static pthread_mutex_t forks[5];

static void *philosopher(void *arg) {
    intptr_t left = (intptr_t)arg;
    intptr_t right = (left + 1) % 5;
    pthread_mutex_lock(&forks[left < right ? left : right]);
    pthread_mutex_lock(&forks[left < right ? right : left]);
    pthread_mutex_unlock(&forks[left]);
    pthread_mutex_unlock(&forks[right]);
    return NULL;
}

int main(void) {
    pthread_t threads[5];
    for (intptr_t i = 0; i < 5; i++) {
        pthread_create(&threads[i], NULL, philosopher, (void *)i);
    }
    pthread_exit(NULL);
}
