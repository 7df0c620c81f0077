// Every access is guarded, but main counts on the worker being slow.
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int closed;

static void *worker(void *argument) {
    pthread_mutex_lock(&lock);
    closed = 1;
    pthread_mutex_unlock(&lock);
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_mutex_lock(&lock);
    assert(!closed); // expect: assertion
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
