#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_saved;

static void *poll_until_saved(void *unused) {
    while (!is_saved) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, poll_until_saved, NULL);
    while (pthread_mutex_trylock(&lock) != 0) {
    }
    is_saved = 1;
    pthread_mutex_unlock(&lock);
    return pthread_join(thread, NULL);
}
