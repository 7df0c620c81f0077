// Whoever drops the last reference frees the object, with no lock.
#include <pthread.h>
#include <stdlib.h>

struct object {
    pthread_mutex_t lock;
    int references;
};

static void *release(void *arg) {
    struct object *object = arg;
    pthread_mutex_lock(&object->lock);
    int left = --object->references;
    pthread_mutex_unlock(&object->lock);
    if (left == 0) {
        free(object);
    }
    return NULL;
}

int main(void) {
    pthread_t thread;
    struct object *object = calloc(1, sizeof *object);
    object->references = 2;
    pthread_create(&thread, NULL, release, object);
    release(object);
    return pthread_join(thread, NULL);
}
