// Each kind of object that threads synchronise on, used rightly.
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

static pthread_mutex_t nested, checked;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t gate;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static sem_t done;
static int total, table, set_ups, slots[2];

static void set_up(void) {
    set_ups++;
}

static void *work(void *argument) {
    long number = (long)argument;
    pthread_once(&once, set_up);
    slots[number] = set_ups;
    pthread_barrier_wait(&gate);
    assert(slots[1 - number] == 1);
    pthread_mutex_lock(&nested);
    pthread_mutex_lock(&nested);
    total++;
    pthread_mutex_unlock(&nested);
    pthread_mutex_unlock(&nested);
    pthread_rwlock_wrlock(&table_lock);
    table++;
    pthread_rwlock_unlock(&table_lock);
    sem_post(&done);
    return argument;
}

static void make_mutex(pthread_mutex_t *mutex, int type) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutex_init(mutex, &attributes);
}

int main(void) {
    make_mutex(&nested, PTHREAD_MUTEX_RECURSIVE);
    make_mutex(&checked, PTHREAD_MUTEX_ERRORCHECK);
    assert(pthread_mutex_unlock(&checked) == EPERM);
    pthread_barrier_init(&gate, NULL, 2);
    sem_init(&done, 0, 0);
    assert(sem_trywait(&done) == -1 && errno == EAGAIN);
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, work, (void *)0);
    pthread_create(&threads[1], NULL, work, (void *)1);
    pthread_rwlock_rdlock(&table_lock);
    assert(table <= 2);
    pthread_rwlock_unlock(&table_lock);
    sem_wait(&done);
    sem_wait(&done);
    assert(total == 2);
    void *result = NULL;
    pthread_join(threads[1], &result);
    assert(result == (void *)1);
    return pthread_join(threads[0], NULL);
}
