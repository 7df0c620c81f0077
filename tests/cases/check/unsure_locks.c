// An unlock through another pointer may leave the lock held, and a pointer may lead to another
// lock.
#include <pthread.h>

static pthread_mutex_t left, right, table, plain, spare;
static pthread_mutex_t *current = &plain;
static int hits;

static void *worker(void *arg) {
    pthread_mutex_lock(&table);
    pthread_mutex_lock(&left); // expect: deadlock
    pthread_mutex_unlock(&left);
    pthread_mutex_unlock(&table);
    pthread_mutex_lock(&plain);
    hits++; // expect: data-race
    pthread_mutex_unlock(&plain);
    return arg;
}

int main(int count, char **words) {
    if (count > 3) {
        current = &spare;
    }
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_mutex_lock(current);
    hits++; // expect: data-race
    pthread_mutex_unlock(current);
    pthread_mutex_t *mine = count > 1 ? &left : &right;
    pthread_mutex_t *other = words[1] ? &right : &left;
    pthread_mutex_lock(mine);
    pthread_mutex_unlock(other);
    pthread_mutex_lock(&table); // expect: deadlock
    pthread_mutex_unlock(&table);
    pthread_mutex_unlock(mine);
    return pthread_join(thread, NULL);
}
