// Acting on what was read in another critical section.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER;
static int lost, rechecked, enclosed, drained;

static int get(const int *counter) {
    pthread_mutex_lock(&lock);
    int value = *counter;
    pthread_mutex_unlock(&lock);
    return value;
}

static void set_lost(int value) {
    pthread_mutex_lock(&lock);
    lost = value; // expect: atomicity-violation
    pthread_mutex_unlock(&lock);
}

static void *worker(void *argument) {
    set_lost(get(&lost) + 1);

    if (get(&rechecked) < 5) {
        pthread_mutex_lock(&lock);
        if (rechecked < 5) {
            rechecked++;
        }
        pthread_mutex_unlock(&lock);
    }

    pthread_mutex_lock(&outer);
    if (get(&enclosed) < 5) {
        pthread_mutex_lock(&lock);
        enclosed++;
        pthread_mutex_unlock(&lock);
    }
    pthread_mutex_unlock(&outer);

    pthread_mutex_lock(&lock);
    drained++;
    pthread_mutex_unlock(&lock);
    return argument;
}

int main(void) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, worker, NULL);
    pthread_create(&threads[1], NULL, worker, NULL);
    // Only this thread takes away, so what it saw is still there.
    if (get(&drained) > 0) {
        pthread_mutex_lock(&lock);
        drained--;
        pthread_mutex_unlock(&lock);
    }
    pthread_join(threads[0], NULL);
    return pthread_join(threads[1], NULL);
}
