// Only a recursive mutex may be taken by the thread that holds it.
#include <pthread.h>

static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t recursive;

static void touch(pthread_mutex_t *lock) {
    pthread_mutex_lock(lock); // expect: deadlock
    pthread_mutex_unlock(lock);
}

int main(void) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&recursive, &attributes);
    pthread_mutex_lock(&recursive);
    pthread_mutex_lock(&recursive);
    pthread_mutex_lock(&plain);
    touch(&plain);
    return 0;
}
