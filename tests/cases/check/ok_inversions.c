// Opposite orders are harmless behind a trylock, between readers, and after a join.
#include <pthread.h>

static pthread_mutex_t front, back;
static pthread_rwlock_t names, routes;

static void *worker(void *arg) {
    pthread_mutex_lock(&front);
    pthread_mutex_lock(&back);
    pthread_mutex_unlock(&back);
    pthread_mutex_unlock(&front);
    pthread_rwlock_rdlock(&names);
    pthread_rwlock_rdlock(&routes);
    pthread_rwlock_unlock(&routes);
    pthread_rwlock_unlock(&names);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_mutex_lock(&back);
    if (pthread_mutex_trylock(&front) == 0) {
        pthread_mutex_unlock(&front);
    }
    pthread_mutex_unlock(&back);
    pthread_rwlock_rdlock(&routes);
    pthread_rwlock_rdlock(&names);
    pthread_rwlock_unlock(&names);
    pthread_rwlock_unlock(&routes);
    pthread_join(thread, NULL);
    pthread_mutex_lock(&back);
    pthread_mutex_lock(&front);
    return 0;
}
