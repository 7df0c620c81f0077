// Every access is guarded, but main counts on the worker being quick.
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int *limit;

static void *loader(void *value) {
    pthread_mutex_lock(&lock);
    limit = value;
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(void) {
    static int value;
    pthread_t thread;
    pthread_create(&thread, NULL, loader, &value);
    sleep(1);
    pthread_mutex_lock(&lock);
    int result = *limit; // expect: crash
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    return result;
}
