// The only thread that could signal ends without doing so, while main already waits.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int done;

static void *worker(void *argument) {
    pthread_mutex_lock(&lock);
    done = 1;
    pthread_mutex_unlock(&lock);
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_mutex_lock(&lock);
    pthread_create(&thread, NULL, worker, NULL);
    while (!done) {
        pthread_cond_wait(&changed, &lock); // expect: lost-wakeup
    }
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
