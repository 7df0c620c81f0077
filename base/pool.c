#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    MAX_WORKERS = 256
};

typedef struct {
    PoolTask *task;
    void *context;
    size_t count;
    atomic_size_t next;
} Pool;

static void *work(void *argument) {
    Pool *pool = argument;
    for (size_t index = pool->next++; index < pool->count; index = pool->next++) {
        pool->task(pool->context, index);
    }
    return NULL;
}

void pool_run(unsigned workers, size_t count, PoolTask *task, void *context) {
    Pool pool = {.task = task, .context = context, .count = count};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, POOL_STACK_SIZE);
    pthread_t threads[MAX_WORKERS];
    size_t started = 0;
    while (started < workers && started < count && started < MAX_WORKERS &&
           pthread_create(&threads[started], &attributes, work, &pool) == 0) {
        started++;
    }
    pthread_attr_destroy(&attributes);
    if (started == 0) {
        work(&pool);
    }
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
}

unsigned pool_default_workers(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}
