// Only what is accessed between a thread's start and its join races with it.
#include <pthread.h>

static int before, during, after, in_turn;

static void *worker(void *arg) {
    before++;
    during++; // expect: data-race
    after++;
    return arg;
}

static void *one_at_a_time(void *arg) {
    in_turn++;
    return arg;
}

int main(void) {
    pthread_t thread;
    before = 1;
    if (pthread_create(&thread, NULL, worker, NULL) != 0) {
        return after;
    }
    during = 1; // expect: data-race
    pthread_join(thread, NULL);
    for (int i = 0; i < 3; i++) {
        pthread_create(&thread, NULL, one_at_a_time, NULL);
        pthread_join(thread, NULL);
    }
    return after + in_turn;
}
