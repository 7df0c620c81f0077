// A start gate holds back the children of the thread behind it, and waits for the helpers before
// it.
#include <pthread.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static int table, version;

static void *loader(void *arg) {
    table = 1;
    return arg;
}

static void *user(void *arg) {
    return table + version ? arg : NULL;
}

static void *manager(void *arg) {
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    pthread_t thread;
    pthread_create(&thread, NULL, user, arg);
    pthread_join(thread, NULL);
    return arg;
}

int main(void) {
    pthread_t first;
    pthread_t second;
    pthread_mutex_lock(&gate);
    pthread_create(&first, NULL, manager, NULL);
    pthread_create(&second, NULL, loader, NULL);
    version = 2;
    pthread_join(second, NULL);
    pthread_mutex_unlock(&gate);
    return pthread_join(first, NULL);
}
