// A pool whose workers share one record, report by a flag, pass a limit, and lock each other.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static pthread_mutex_t lock;
static atomic_int active;
static int peak;

struct worker {
    pthread_t thread;
    pthread_mutex_t lock;
    struct batch {
        int errors;
    } * batch;
    int result, is_done;
};

static void visit(struct worker *worker) {
    pthread_mutex_lock(&worker->lock); // expect: deadlock
    pthread_mutex_unlock(&worker->lock);
}

static void *work(void *arg) {
    struct worker *worker = arg;
    worker->batch->errors++; // expect: data-race
    if (atomic_fetch_add(&active, 1) < 8) {
        peak++; // expect: data-race
    }
    atomic_fetch_sub(&active, 1);
    worker->result = 1;
    pthread_mutex_lock(&lock);
    worker->is_done = 1;
    pthread_mutex_unlock(&lock);
    visit(worker);
    return NULL;
}

static void stop(struct worker *worker) {
    pthread_mutex_lock(&worker->lock);
    pthread_join(worker->thread, NULL); // expect: deadlock
    pthread_mutex_unlock(&worker->lock);
}

static int run_batch(void) {
    struct worker *workers = calloc(3, sizeof *workers);
    struct batch *batch = calloc(1, sizeof *batch);
    for (int i = 0; i < 3; i++) {
        workers[i].batch = batch;
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    int sum = 0;
    for (int i = 0; i < 3; i++) {
        pthread_mutex_lock(&lock);
        sum += workers[i].is_done ? workers[i].result : 0;
        pthread_mutex_unlock(&lock);
    }
    for (int i = 0; i < 3; i++) {
        stop(&workers[i]);
    }
    return sum;
}

int main(void) {
    while (run_batch()) {
    }
    return 0;
}
