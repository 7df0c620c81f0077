// The flag races. What it guards does not, since the reader can't pass before the write.
#include <pthread.h>

static volatile int ready;
static int payload;

static void *producer(void *argument) {
    payload = 1;
    ready = 1; // expect: data-race
    return argument;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, producer, NULL);
    while (!ready) { // expect: data-race
    }
    int result = payload - 1;
    pthread_join(thread, NULL);
    return result;
}
