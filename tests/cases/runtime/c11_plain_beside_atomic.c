// An access is atomic only if the other one is too.
#include <threads.h>

static int jobs;

static int worker(void *argument) {
    (void)argument;
    return __atomic_fetch_add(&jobs, 1, __ATOMIC_SEQ_CST); // expect: data-race
}

int main(void) {
    thrd_t thread;
    thrd_create(&thread, worker, NULL);
    int seen = jobs; // expect: data-race
    thrd_join(thread, NULL);
    return seen > 1;
}
