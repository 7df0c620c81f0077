// The one unguarded write comes after thousands of guarded ones, from a line that is long since
// hot.
#include <pthread.h>

enum {
    ROUNDS = 5000
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long sum;

static void add(long amount) {
    sum += amount; // expect: data-race
}

static void *worker(void *forgetful) {
    for (int i = 0; i < ROUNDS; i++) {
        if (forgetful && i == ROUNDS - 10) {
            add(0);
        }
        pthread_mutex_lock(&lock);
        add(1);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, &thread);
    worker(NULL);
    return pthread_join(thread, NULL);
}
