// A count of live threads that has fallen to zero orders them, unless it falls too fast.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t quiet = PTHREAD_COND_INITIALIZER;
static int busy, hasty;
static int sum, early;

static void *careful(void *arg) {
    pthread_mutex_lock(&lock);
    sum++;
    busy--;
    pthread_mutex_unlock(&lock);
    return arg;
}

static void *careless(void *arg) {
    pthread_mutex_lock(&lock);
    early++; // expect: data-race
    hasty -= 2;
    pthread_cond_signal(&quiet);
    pthread_mutex_unlock(&lock);
    return arg;
}

int main(void) {
    pthread_t threads[8];
    pthread_mutex_lock(&lock);
    for (int i = 0; i < 4; i++) {
        busy++;
        hasty++;
        pthread_create(&threads[i], NULL, careful, NULL);
        pthread_create(&threads[i + 4], NULL, careless, NULL);
    }
    while (busy > 0) {
        pthread_mutex_unlock(&lock);
        sched_yield();
        pthread_mutex_lock(&lock);
    }
    while (hasty > 0) {
        pthread_cond_wait(&quiet, &lock);
    }
    pthread_mutex_unlock(&lock);
    int total = sum;
    return total + early; // expect: data-race
}
