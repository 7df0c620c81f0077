// The lock of the next bucket, or of the next record, guards nothing.
#include <pthread.h>
#include <stdlib.h>

struct bucket {
    int size;
};

struct account {
    pthread_mutex_t lock;
    int balance;
};

static pthread_mutex_t stripes[9];
static struct bucket *buckets[8];
static struct account accounts[9];

static void grow(struct bucket *bucket) {
    bucket->size++; // expect: data-race
}

static void pay_next(struct account *account) {
    pthread_mutex_lock(&account->lock);
    account->balance--;   // expect: data-race
    account[1].balance++; // expect: data-race
    pthread_mutex_unlock(&account->lock);
}

static void *worker(void *arg) {
    for (int i = 0; i < 8; i++) {
        pthread_mutex_lock(&stripes[i + 1]);
        grow(buckets[i]);
        pthread_mutex_unlock(&stripes[i + 1]);
        pay_next(&accounts[i]);
    }
    return arg;
}

int main(void) {
    for (int i = 0; i < 8; i++) {
        buckets[i] = calloc(1, sizeof(struct bucket));
    }
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    for (int i = 0; i < 8; i++) {
        pthread_mutex_lock(&stripes[i]);
        grow(buckets[i]);
        pthread_mutex_unlock(&stripes[i]);
        pay_next(&accounts[i]);
    }
    return pthread_join(thread, NULL);
}
