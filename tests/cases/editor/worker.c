#include "counter.h"

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int hits;

static void add(struct tally *tally) {
    tally->sums[0]++;
}

void *worker(void *tally) {
    struct tally *own = tally;
    ENTER();
    hits++;
    LEAVE();
    pthread_mutex_lock(&own->mutex);
    add(own);
    pthread_mutex_unlock(&own->mutex);
    return NULL;
}
