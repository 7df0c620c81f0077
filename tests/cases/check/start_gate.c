// A thread that first takes a lock which its parent holds waits for all that the parent does under
// it.
#include <pthread.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static int behind, in_front;

static void *worker(void *arg) {
    in_front++; // expect: data-race
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    behind++;
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_mutex_lock(&gate);
    pthread_create(&thread, NULL, worker, NULL);
    in_front = 1; // expect: data-race
    behind = 1;
    pthread_mutex_unlock(&gate);
    return pthread_join(thread, NULL);
}
