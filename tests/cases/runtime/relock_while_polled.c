// The worker is stuck on its own mutex, though main never stops running.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int done;

static void *worker(void *argument) {
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&lock); // expect: deadlock
    done = 1;
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    while (!done) {
        sleep(10);
    }
    return 0;
}
