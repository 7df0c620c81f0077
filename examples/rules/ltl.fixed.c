#include <pthread.h>
#include <stdatomic.h>

// The formula is [] (stock >= 0).
static atomic_int stock = 1;

static void *sell(void *unused) {
    int seen = stock;
    while (seen > 0 && !atomic_compare_exchange_weak(&stock, &seen, seen - 1)) {
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, sell, NULL);
    sell(NULL);
    return pthread_join(thread, NULL);
}
