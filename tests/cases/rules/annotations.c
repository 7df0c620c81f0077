// heddle.h as a discipline: each function is judged on its own, called or not.
#include <pthread.h>
#include <stdlib.h>

#include "heddle.h"

struct queue {
    pthread_mutex_t lock;
    int items[8] HEDDLE_GUARDED_BY(lock);
    int length HEDDLE_GUARDED_BY(lock);
};

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static int table HEDDLE_GUARDED_BY(table_lock);

HEDDLE_REQUIRES(queue->lock) static void push_locked(struct queue *queue, int item) {
    queue->items[queue->length++] = item;
}

// Its one caller holds the lock, but it does not say that it needs that.
static int length_of(const struct queue *queue) {
    return queue->length; // expect: guard-violation
}

struct queue *queue_create(void) {
    struct queue *queue = malloc(sizeof *queue);
    if (queue) {
        queue->length = 0;
    }
    return queue;
}

HEDDLE_ATOMIC int push(struct queue *queue, int item) {
    pthread_mutex_lock(&queue->lock);
    push_locked(queue, item);
    int length = length_of(queue);
    pthread_mutex_unlock(&queue->lock);
    return length;
}

void move(struct queue *from, struct queue *to) {
    pthread_mutex_lock(&from->lock);
    push_locked(to, from->items[0]); // expect: guard-violation
    pthread_mutex_unlock(&from->lock);
}

HEDDLE_ATOMIC void push_twice(struct queue *queue) {
    pthread_mutex_lock(&queue->lock);
    push_locked(queue, 1);
    pthread_mutex_unlock(&queue->lock);
    pthread_mutex_lock(&queue->lock); // expect: atomicity-violation
    push_locked(queue, 2);
    pthread_mutex_unlock(&queue->lock);
}

int bump_table(void) {
    pthread_rwlock_rdlock(&table_lock);
    int old = table;
    table = old + 1; // expect: guard-violation
    pthread_rwlock_unlock(&table_lock);
    return old;
}

int main(void) {
    return 0;
}
