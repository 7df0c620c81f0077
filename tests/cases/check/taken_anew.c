// A wait takes its mutex again under a later lock; a handler interrupts the thread that has no
// mask.
#include <pthread.h>
#include <signal.h>

static pthread_mutex_t queue_lock, table_lock, log_lock;
static pthread_cond_t filled;
static int is_full;

static void on_signal(int number) {
    (void)number;
    pthread_mutex_lock(&log_lock); // expect: deadlock
    pthread_mutex_unlock(&log_lock);
}

static void *worker(void *arg) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_mutex_lock(&queue_lock);
    pthread_mutex_lock(&table_lock);
    while (!is_full) {
        pthread_cond_wait(&filled, &queue_lock); // expect: deadlock
    }
    pthread_mutex_unlock(&table_lock);
    pthread_mutex_unlock(&queue_lock);
    return arg;
}

int main(void) {
    pthread_t thread;
    signal(SIGUSR1, on_signal);
    pthread_create(&thread, NULL, worker, NULL);
    pthread_mutex_lock(&queue_lock);
    is_full = 1;
    pthread_cond_signal(&filled);
    pthread_mutex_lock(&table_lock); // expect: deadlock
    pthread_mutex_unlock(&table_lock);
    pthread_mutex_unlock(&queue_lock);
    pthread_mutex_lock(&log_lock); // expect: deadlock
    pthread_mutex_unlock(&log_lock);
    return pthread_join(thread, NULL);
}
