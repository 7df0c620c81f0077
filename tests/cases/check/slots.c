// Each thread has its own argument and its own element of an array, but not its own total.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

struct part {
    int id, sum;
    int *total;
};

static int by_index[4], by_id[4];

static void *indexed(void *arg) {
    by_index[(intptr_t)arg] = 1;
    return NULL;
}

static void *summing(void *arg) {
    struct part *part = arg;
    part->sum++;
    by_id[part->id]++;
    *part->total += part->sum; // expect: data-race
    free(part);
    return NULL;
}

int main(void) {
    static int total;
    pthread_t thread;
    for (intptr_t i = 0; i < 4; i++) {
        struct part *part = malloc(sizeof *part);
        *part = (struct part){(int)i, 0, &total};
        by_index[i] = 0;
        pthread_create(&thread, NULL, indexed, (void *)i);
        pthread_create(&thread, NULL, summing, part);
    }
    pthread_exit(NULL);
}
