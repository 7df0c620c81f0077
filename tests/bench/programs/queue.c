// Synchronisation-bound work: a producer hands small jobs to workers through a bounded queue.
#include <pthread.h>
#include <stdlib.h>

enum {
    WORKERS = 3,
    JOBS = 200000,
    SLOTS = 64,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static long *slots[SLOTS];
static unsigned pushed, popped;

static void push(long *job) {
    pthread_mutex_lock(&lock);
    while (pushed - popped == SLOTS) {
        pthread_cond_wait(&has_room, &lock);
    }
    slots[pushed++ % SLOTS] = job;
    pthread_cond_signal(&has_work);
    pthread_mutex_unlock(&lock);
}

static long *pop(void) {
    pthread_mutex_lock(&lock);
    while (pushed == popped) {
        pthread_cond_wait(&has_work, &lock);
    }
    long *job = slots[popped++ % SLOTS];
    pthread_cond_signal(&has_room);
    pthread_mutex_unlock(&lock);
    return job;
}

static void *work(void *sum) {
    for (long *job; (job = pop()); free(job)) {
        *(long *)sum += *job;
    }
    return NULL;
}

int main(void) {
    pthread_t threads[WORKERS];
    long sums[WORKERS] = {0};
    for (int i = 0; i < WORKERS; i++) {
        pthread_create(&threads[i], NULL, work, &sums[i]);
    }
    for (int i = 0; i < JOBS; i++) {
        long *job = malloc(sizeof *job);
        if (!job) {
            abort();
        }
        *job = 1;
        push(job);
    }
    for (int i = 0; i < WORKERS; i++) {
        push(NULL);
    }
    long total = 0;
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
        total += sums[i];
    }
    return total != JOBS;
}
