// A flag that atomic functions claim and clear is a lock.
#include <pthread.h>

void __VERIFIER_assume(int condition);

static int taken, inside, outside;

static void __VERIFIER_atomic_enter(int *flag) {
    __VERIFIER_assume(*flag == 0);
    *flag = 1;
}

static void __VERIFIER_atomic_leave(int *flag) {
    __VERIFIER_assume(*flag == 1);
    *flag = 0;
}

static void *worker(void *arg) {
    __VERIFIER_atomic_enter(&taken);
    inside++;
    __VERIFIER_atomic_leave(&taken);
    outside++; // expect: data-race
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    worker(NULL);
    return pthread_join(thread, NULL);
}
