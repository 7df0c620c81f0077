#include <pthread.h>

#include "heddle.h"

struct queue {
    pthread_mutex_t lock;
    int length HEDDLE_GUARDED_BY(lock);
};

int queue_length(struct queue *queue) {
    pthread_mutex_lock(&queue->lock);
    int length = queue->length;
    pthread_mutex_unlock(&queue->lock);
    return length;
}
