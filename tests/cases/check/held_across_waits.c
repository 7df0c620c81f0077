// A lock is held while a semaphore, a barrier, a flag or a pool of threads is awaited.
#include <pthread.h>
#include <semaphore.h>

static pthread_mutex_t item_lock, sum_lock, flag_lock, pool_lock, exit_lock;
static pthread_cond_t exited;
static pthread_barrier_t barrier;
static sem_t items;
static int is_busy = 1, has_exited;

static void *worker(void *arg) {
    pthread_mutex_lock(&item_lock); // expect: deadlock
    pthread_mutex_unlock(&item_lock);
    sem_post(&items);
    pthread_mutex_lock(&sum_lock);  // expect: deadlock
    pthread_barrier_wait(&barrier); // expect: deadlock
    pthread_mutex_unlock(&sum_lock);
    pthread_mutex_lock(&flag_lock); // expect: deadlock
    is_busy = 0;
    pthread_mutex_unlock(&flag_lock);
    pthread_mutex_lock(&pool_lock); // expect: deadlock
    pthread_mutex_unlock(&pool_lock);
    return arg;
}

static void *polite(void *arg) {
    pthread_mutex_lock(&exit_lock);
    has_exited = 1;
    pthread_cond_signal(&exited);
    pthread_mutex_unlock(&exit_lock);
    return arg;
}

static void stop(pthread_t *threads) {
    pthread_mutex_lock(&pool_lock);
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL); // expect: deadlock
    }
    pthread_mutex_unlock(&pool_lock);
}

int main(void) {
    pthread_t threads[2];
    pthread_t other;
    sem_init(&items, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&other, NULL, polite, NULL);
    for (int i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, worker, NULL);
    }
    pthread_mutex_lock(&item_lock);
    sem_wait(&items); // expect: deadlock
    pthread_mutex_unlock(&item_lock);
    pthread_mutex_lock(&flag_lock);
    while (is_busy) { // expect: deadlock
    }
    pthread_mutex_unlock(&flag_lock);
    stop(threads);
    pthread_mutex_lock(&exit_lock);
    while (!has_exited) {
        pthread_cond_wait(&exited, &exit_lock);
    }
    pthread_join(other, NULL);
    pthread_mutex_unlock(&exit_lock);
    return 0;
}
