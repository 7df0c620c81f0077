// A flag that is polled under a lock, and a pipe, order what was written before them.
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];
static int is_ready, flagged, piped, late;

static int poll_flag(void) {
    while (pthread_mutex_trylock(&lock) == EBUSY) {
    }
    int seen = is_ready;
    pthread_mutex_unlock(&lock);
    return seen;
}

static void *producer(void *arg) {
    flagged = 1;
    pthread_mutex_lock(&lock);
    is_ready = 1;
    pthread_mutex_unlock(&lock);
    piped = 1;
    ssize_t written = write(ends[1], "x", 1);
    late = (int)written; // expect: data-race
    return arg;
}

int main(void) {
    pthread_t thread;
    char byte;
    if (pipe(ends) != 0 || pthread_create(&thread, NULL, producer, NULL) != 0) {
        return 1;
    }
    while (!poll_flag()) {
    }
    int sum = flagged;
    sum += (int)read(ends[0], &byte, 1);
    sum += piped;
    return sum + late; // expect: data-race
}
