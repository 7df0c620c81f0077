// A wait takes its caller's mutex again, under a lock of its own.
#include <pthread.h>

static pthread_mutex_t queue_lock, table_lock;
static pthread_cond_t filled;
static int is_full;

static void await_full(void) {
    pthread_mutex_lock(&table_lock);
    while (!is_full) {
        pthread_cond_wait(&filled, &queue_lock); // expect: deadlock
    }
    pthread_mutex_unlock(&table_lock);
}

static void *worker(void *arg) {
    pthread_mutex_lock(&queue_lock);
    await_full();
    pthread_mutex_unlock(&queue_lock);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_mutex_lock(&queue_lock);
    is_full = 1;
    pthread_cond_signal(&filled);
    pthread_mutex_lock(&table_lock); // expect: deadlock
    pthread_mutex_unlock(&table_lock);
    pthread_mutex_unlock(&queue_lock);
    return pthread_join(thread, NULL);
}
