#include <pthread.h>

#include "heddle.h"

struct queue {
    pthread_mutex_t lock;
    int length HEDDLE_GUARDED_BY(lock);
};

int queue_length(struct queue *queue) {
    return queue->length; // Without `queue->lock`.
}
