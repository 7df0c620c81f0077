// A callee takes the lock of another object of the same kind; a retry takes its own lock again.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t retry_lock;
static struct set {
    pthread_mutex_t lock;
    int size;
} sets[4];

static int size_of(struct set *set) {
    pthread_mutex_lock(&set->lock); // expect: deadlock
    int size = set->size;
    pthread_mutex_unlock(&set->lock);
    return size;
}

static void add_all(struct set *to, struct set *from) {
    pthread_mutex_lock(&to->lock);
    to->size += size_of(from);
    pthread_mutex_unlock(&to->lock);
}

static void *worker(void *arg) {
    add_all(&sets[rand() % 4], &sets[rand() % 4]);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    worker(NULL);
    do {
        pthread_mutex_lock(&retry_lock);
    } while (rand() % 2); // expect: lock-misuse
    pthread_mutex_unlock(&retry_lock);
    return 0;
}
