// C11 threads: a lock guards, a join orders, and what has neither races.
#include <threads.h>

static mtx_t lock;
static int guarded, joined, bare;

static int worker(void *arg) {
    mtx_lock(&lock);
    guarded++;
    mtx_unlock(&lock);
    joined++;
    bare++; // expect: data-race
    return arg != NULL;
}

int main(void) {
    mtx_init(&lock, mtx_plain);
    thrd_t thread;
    thrd_create(&thread, worker, NULL);
    mtx_lock(&lock);
    guarded++;
    mtx_unlock(&lock);
    bare++; // expect: data-race
    thrd_join(thread, NULL);
    return joined;
}
