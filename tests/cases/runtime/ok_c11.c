// C11 threads and atomics, with a spin lock and a flag made of atomics.
#include <assert.h>
#include <stdatomic.h>
#include <threads.h>

static mtx_t lock;
static cnd_t changed;
static once_flag once = ONCE_FLAG_INIT;
static atomic_flag busy = ATOMIC_FLAG_INIT;
static atomic_int published, total;
static int payload, spun, arrived, setting;

static void set_up(void) {
    setting++;
}

static int worker(void *argument) {
    (void)argument;
    call_once(&once, set_up);
    while (!atomic_load_explicit(&published, memory_order_acquire)) {
        thrd_yield();
    }
    int seen = atomic_load(&total);
    while (!atomic_compare_exchange_weak(&total, &seen, seen + payload)) {
    }
    while (atomic_flag_test_and_set(&busy)) {
    }
    spun += setting;
    atomic_flag_clear(&busy);
    mtx_lock(&lock);
    arrived++;
    cnd_broadcast(&changed);
    mtx_unlock(&lock);
    return 7;
}

int main(void) {
    thrd_t threads[2];
    mtx_init(&lock, mtx_plain);
    cnd_init(&changed);
    for (int i = 0; i < 2; i++) {
        thrd_create(&threads[i], worker, NULL);
    }
    payload = 5;
    atomic_store_explicit(&published, 1, memory_order_release);
    mtx_lock(&lock);
    while (arrived < 2) {
        cnd_wait(&changed, &lock);
    }
    mtx_unlock(&lock);
    for (int i = 0; i < 2; i++) {
        int result = 0;
        thrd_join(threads[i], &result);
        assert(result == 7);
    }
    assert(total == 10 && spun == 2);
    return 0;
}
