// Records that share one pool of bytes are told apart by their types.
#include <pthread.h>

struct header {
    int length;
};

struct trailer {
    int checksum;
};

static _Alignas(int) char pool[64];

static void *carve(int offset) {
    return pool + offset;
}

static void *worker(void *arg) {
    struct trailer *trailer = carve(32);
    trailer->checksum = 1;
    pool[63] = 1; // expect: data-race
    return arg;
}

int main(void) {
    pthread_t thread;
    struct header *header = carve(0);
    pthread_create(&thread, NULL, worker, NULL);
    header->length = 1;
    pool[63] = 2; // expect: data-race
    return pthread_join(thread, NULL);
}
