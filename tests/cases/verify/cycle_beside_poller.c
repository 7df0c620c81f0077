// Two threads deadlock while a third runs on for ever.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second = PTHREAD_MUTEX_INITIALIZER;
static atomic_int finished;

static void *forwards(void *unused) {
    pthread_mutex_lock(&first);
    pthread_mutex_lock(&second); // expect: deadlock
    pthread_mutex_unlock(&second);
    pthread_mutex_unlock(&first);
    finished++;
    return unused;
}

static void *backwards(void *unused) {
    pthread_mutex_lock(&second);
    pthread_mutex_lock(&first); // expect: deadlock
    pthread_mutex_unlock(&first);
    pthread_mutex_unlock(&second);
    finished++;
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, forwards, NULL);
    pthread_create(&thread, NULL, backwards, NULL);
    while (finished < 2) {
        usleep(1000);
    }
    return 0;
}
