// Waiting with a lock that the awaited thread needs: for its signal, and for its end.
#include <pthread.h>

static pthread_mutex_t outer, inner, log_lock;
static pthread_cond_t filled;
static int count, logged;

static void *producer(void *arg) {
    pthread_mutex_lock(&outer); // expect: deadlock
    pthread_mutex_lock(&inner);
    count++;
    pthread_cond_signal(&filled);
    pthread_mutex_unlock(&inner);
    pthread_mutex_unlock(&outer);
    pthread_mutex_lock(&log_lock); // expect: deadlock
    logged++;
    pthread_mutex_unlock(&log_lock);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, producer, NULL);
    pthread_mutex_lock(&outer);
    pthread_mutex_lock(&inner);
    while (count == 0) {
        pthread_cond_wait(&filled, &inner); // expect: deadlock
    }
    pthread_mutex_unlock(&inner);
    pthread_mutex_unlock(&outer);
    pthread_mutex_lock(&log_lock);
    pthread_join(thread, NULL); // expect: deadlock
    pthread_mutex_unlock(&log_lock);
    return 0;
}
