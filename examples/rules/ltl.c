#include <pthread.h>
#include <stdatomic.h>

// The formula is [] (stock >= 0).
static atomic_int stock = 1;

static void *sell(void *unused) {
    if (stock > 0) {
        stock--;
    }
    return unused;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, sell, NULL);
    sell(NULL);
    return pthread_join(thread, NULL);
}
