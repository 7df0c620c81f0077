// Ways to divide an array among threads, the parent among them, and a reach into the next share.
#include <pthread.h>

static int size = 100, count = 4, values[100], edges[5], halves[100];

static void *fill(void *arg) {
    long id = (long)arg;
    for (long i = id * size / count; i < (id + 1) * size / count; i++) {
        values[i] = 1;
    }
    edges[id] = edges[id + 1]; // expect: data-race
    return NULL;
}

static void *fill_lower_half(void *arg) {
    for (int i = 0; i < 50; i++) {
        halves[i] = i;
    }
    return arg;
}

int main(void) {
    pthread_t threads[4];
    pthread_create(&threads[0], NULL, fill_lower_half, NULL);
    for (long i = 1; i < 4; i++) {
        pthread_create(&threads[i], NULL, fill, (void *)i);
    }
    fill(0);
    for (int i = 50; i < 100; i++) {
        halves[i] = i;
    }
    pthread_exit(NULL);
}
