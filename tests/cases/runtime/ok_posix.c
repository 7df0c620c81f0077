// Each POSIX primitive orders the accesses that it should, and still does its job.
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

enum {
    WORKERS = 3
};

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t count_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t all_done = PTHREAD_COND_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static sem_t ready;
static int table, spun, done, setting, message;
static int slots[WORKERS];

static void set_up(void) {
    setting++;
}

static void *worker(void *argument) {
    int *slot = argument;
    pthread_once(&once, set_up);
    assert(setting == 1);

    *slot = 1;
    pthread_barrier_wait(&barrier);
    assert(slots[0] + slots[1] + slots[2] == WORKERS);

    sem_wait(&ready);
    assert(message == 42);

    pthread_rwlock_rdlock(&table_lock);
    assert(table < WORKERS);
    pthread_rwlock_unlock(&table_lock);
    pthread_rwlock_wrlock(&table_lock);
    table++;
    pthread_rwlock_unlock(&table_lock);

    pthread_spin_lock(&spin);
    spun++;
    pthread_spin_unlock(&spin);

    while (pthread_mutex_trylock(&count_lock) == EBUSY) {
    }
    done++;
    pthread_cond_signal(&all_done);
    pthread_mutex_unlock(&count_lock);
    return NULL;
}

int main(void) {
    pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    pthread_barrier_init(&barrier, NULL, WORKERS);
    sem_init(&ready, 0, 0);
    for (int i = 0; i < WORKERS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, &slots[i]);
        pthread_detach(thread);
    }
    message = 42;
    for (int i = 0; i < WORKERS; i++) {
        sem_post(&ready);
    }
    pthread_mutex_lock(&count_lock);
    while (done < WORKERS) {
        pthread_cond_wait(&all_done, &count_lock);
    }
    pthread_mutex_unlock(&count_lock);
    assert(table == WORKERS && spun == WORKERS);
    return 0;
}
