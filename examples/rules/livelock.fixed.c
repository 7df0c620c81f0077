#include <pthread.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;

static void eat(pthread_mutex_t *first, pthread_mutex_t *second) {
    pthread_mutex_lock(first);
    while (pthread_mutex_trylock(second) != 0) {
        pthread_mutex_unlock(first);
        pthread_mutex_lock(first);
    }
    pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
}

static void *guest(void *unused) {
    eat(&left, &right);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, guest, NULL);
    eat(&left, &right);
    return pthread_join(thread, NULL);
}
