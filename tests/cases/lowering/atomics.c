// C11's atomics and the compiler's builtins, on one thread and on two.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    ROUNDS = 20000
};

static atomic_long counter;
static _Atomic double ratio = 1.5;
static _Thread_local int own = 5;

static void *count(void *argument) {
    for (int i = 0; i < ROUNDS; i++) {
        counter++;
        atomic_fetch_add_explicit(&counter, 2, memory_order_relaxed);
        own++;
    }
    return argument;
}

static void standard(void) {
    atomic_int value;
    atomic_init(&value, 3);
    value *= 5;
    value |= 16;
    ratio += 2;
    int expected = 1;
    int failed = atomic_compare_exchange_strong(&value, &expected, 8);
    int succeeded = atomic_compare_exchange_strong(&value, &expected, 9);
    int old = atomic_exchange(&value, 4);
    printf("%d %d %d %d %d %g\n", failed, succeeded, expected, old, atomic_load(&value),
           atomic_load(&ratio));
    atomic_flag flag = ATOMIC_FLAG_INIT;
    int first = atomic_flag_test_and_set(&flag);
    int second = atomic_flag_test_and_set(&flag);
    atomic_flag_clear(&flag);
    atomic_thread_fence(memory_order_acquire);
    printf("%d %d %d\n", first, second, atomic_flag_test_and_set(&flag));
    long items[4] = {1, 2, 3, 4};
    _Atomic(long *) cursor = items;
    cursor++;
    ++cursor;
    printf("%ld\n", *cursor--);
    printf("%ld\n", *cursor);
}

static void builtins(void) {
    unsigned char byte = 250;
    printf("%d\n", __sync_add_and_fetch(&byte, 10));
    printf("%d\n", __sync_fetch_and_or(&byte, 3));
    printf("%d\n", __atomic_nand_fetch(&byte, 5, __ATOMIC_SEQ_CST));
    printf("%d\n", __sync_val_compare_and_swap(&byte, 250, 1));
    printf("%d\n", __sync_bool_compare_and_swap(&byte, 2, 3));
    printf("%d\n", __sync_lock_test_and_set(&byte, 1));
    __sync_lock_release(&byte);
    __sync_synchronize();
    printf("%d\n", __atomic_load_n(&byte, __ATOMIC_ACQUIRE));
}

int main(void) {
    standard();
    builtins();
    pthread_t thread;
    pthread_create(&thread, NULL, count, NULL);
    count(NULL);
    pthread_join(thread, NULL);
    printf("%ld %d\n", counter, own);
    return 0;
}
