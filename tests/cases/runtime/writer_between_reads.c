// A lock that prefers writers can't be taken twice for reading once a writer waits.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void *writer(void *argument) {
    pthread_rwlock_wrlock(&lock); // expect: deadlock
    pthread_rwlock_unlock(&lock);
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_rwlock_rdlock(&lock);
    pthread_create(&thread, NULL, writer, NULL);
    pthread_rwlock_rdlock(&lock); // expect: deadlock
    pthread_rwlock_unlock(&lock);
    pthread_rwlock_unlock(&lock);
    return pthread_join(thread, NULL);
}
