#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *name;

static void *worker(void *unused) {
    pthread_mutex_lock(&lock);
    name = "job";
    pthread_mutex_unlock(&lock);
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_mutex_lock(&lock);
    char initial = name[0]; // Null until the worker has run.
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    return initial == 'x';
}
