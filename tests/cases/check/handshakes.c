// A semaphore, a barrier and `pthread_once` order what comes before them, and not what comes after.
#include <pthread.h>
#include <semaphore.h>

static sem_t posted;
static pthread_barrier_t barrier;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static int table, early, late, staged;

static void make_table(void) {
    table = 1;
}

static void *worker(void *arg) {
    pthread_once(&once, make_table);
    early = table;
    sem_post(&posted);
    late = 1; // expect: data-race
    staged = 1;
    pthread_barrier_wait(&barrier);
    return arg;
}

int main(void) {
    pthread_t thread;
    sem_init(&posted, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, worker, NULL);
    pthread_once(&once, make_table);
    sem_wait(&posted);
    int sum = table + early;
    sum += late; // expect: data-race
    pthread_barrier_wait(&barrier);
    return sum + staged;
}
