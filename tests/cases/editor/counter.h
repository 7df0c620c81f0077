#ifndef COUNTER_H
#define COUNTER_H

#include <pthread.h>

#define ENTER() pthread_mutex_lock(&lock)
#define LEAVE() pthread_mutex_unlock(&lock)

struct tally {
    pthread_mutex_t mutex;
    int sums[4], rounds;
};

extern pthread_mutex_t lock;
extern int hits;

void *worker(void *tally);

#endif
