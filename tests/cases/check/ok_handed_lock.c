// A lock that is still held across a `longjmp` guards what comes before its unlock.
#include <pthread.h>
#include <setjmp.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jmp_buf rescue;
static int failures;

static void *worker(void *arg) {
    pthread_mutex_lock(&lock);
    failures = 0;
    pthread_mutex_unlock(&lock);
    return arg;
}

static void attempt(void) {
    pthread_mutex_lock(&lock);
    longjmp(rescue, 1);
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    if (!setjmp(rescue)) {
        attempt();
    }
    failures++;
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
