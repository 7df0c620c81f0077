// Three threads close a cycle that no two of them could.
#include <pthread.h>

static pthread_mutex_t locks[3];

static void *nest(pthread_mutex_t *outer, pthread_mutex_t *inner) {
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner); // expect: deadlock
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
    return NULL;
}

static void *first(void *arg) {
    return arg ? arg : nest(&locks[0], &locks[1]);
}

static void *second(void *arg) {
    return arg ? arg : nest(&locks[1], &locks[2]);
}

int main(void) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, first, NULL);
    pthread_create(&threads[1], NULL, second, NULL);
    nest(&locks[2], &locks[0]);
    pthread_exit(NULL);
}
