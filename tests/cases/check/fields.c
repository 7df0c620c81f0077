// Fields are separate locations, except neighbouring bit-fields; `memset` covers them all.
#include <pthread.h>
#include <string.h>

static struct {
    int left, right;
    unsigned ready : 1, failed : 1;
} state;

static struct { int first, last; } range;

static _Thread_local int own;
static _Atomic int shared;

static void *worker(void *arg) {
    state.left = own++ + shared++;
    state.ready = 1; // expect: data-race
    range.last = 1;  // expect: data-race
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    state.right = own++ + shared++;
    state.failed = 1;                // expect: data-race
    memset(&range, 0, sizeof range); // expect: data-race
    return pthread_join(thread, NULL);
}
