// Threads move money between accounts on the heap, each of which has a lock.
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

#ifndef THREADS
#define THREADS 3
#endif

enum {
    ACCOUNTS = 4,
    ROUNDS = 3
};

static struct account {
    pthread_mutex_t lock;
    int balance;
} * accounts;

static void *move_money(void *argument) {
    for (long round = 0; round < ROUNDS; round++) {
        long first = ((long)argument + round) % (ACCOUNTS - 1);
        struct account *from = &accounts[first];
        struct account *to = &accounts[first + 1];
        pthread_mutex_lock(&from->lock);
        pthread_mutex_lock(&to->lock);
        from->balance--;
        to->balance++;
        pthread_mutex_unlock(&to->lock);
        pthread_mutex_unlock(&from->lock);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    accounts = calloc(ACCOUNTS, sizeof *accounts);
    for (long i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, move_money,
                       (void *)i); // NOLINT(performance-no-int-to-ptr)
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    int total = 0;
    for (int i = 0; i < ACCOUNTS; i++) {
        total += accounts[i].balance;
    }
    assert(total == 0);
    return 0;
}
