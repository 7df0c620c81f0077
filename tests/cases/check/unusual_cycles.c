// Cycles of semaphores, of opposite links and of two lookups; a mutex with plain attributes.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static sem_t first, second;
static pthread_mutex_t plain;
static struct node {
    pthread_mutex_t lock;
    struct node *parent, *child;
} * leaf;
static struct account { pthread_mutex_t lock; } * accounts[4];

static struct account *find(int id) {
    return accounts[id % 4];
}

static void transfer(void) {
    struct account *from = find(rand());
    struct account *to = find(rand());
    pthread_mutex_lock(&from->lock);
    pthread_mutex_lock(&to->lock); // expect: deadlock
    pthread_mutex_unlock(&to->lock);
    pthread_mutex_unlock(&from->lock);
}

static void *descend(void *arg) {
    struct node *node = arg;
    pthread_mutex_lock(&node->lock);
    pthread_mutex_lock(&node->child->lock); // expect: deadlock
    pthread_mutex_unlock(&node->child->lock);
    pthread_mutex_unlock(&node->lock);
    sem_wait(&second);
    sem_wait(&first); // expect: deadlock
    sem_post(&first);
    sem_post(&second);
    transfer();
    return NULL;
}

static void ascend(struct node *node) {
    pthread_mutex_lock(&node->lock);
    pthread_mutex_lock(&node->parent->lock); // expect: deadlock
    pthread_mutex_unlock(&node->parent->lock);
    pthread_mutex_unlock(&node->lock);
}

int main(void) {
    struct node *last = NULL;
    for (int i = 0; i < 4; i++) {
        accounts[i] = calloc(1, sizeof **accounts);
        struct node *node = calloc(1, sizeof *node);
        node->parent = last;
        if (last) {
            last->child = node;
        }
        leaf = last = node;
    }
    sem_init(&first, 0, 1);
    sem_init(&second, 0, 1);
    pthread_t thread;
    pthread_create(&thread, NULL, descend, leaf->parent);
    ascend(leaf);
    sem_wait(&first);
    sem_wait(&second); // expect: deadlock
    sem_post(&second);
    sem_post(&first);
    transfer();
    pthread_join(thread, NULL);

    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutex_init(&plain, &attributes);
    pthread_mutex_lock(&plain);
    pthread_mutex_lock(&plain); // expect: deadlock
    return 0;
}
