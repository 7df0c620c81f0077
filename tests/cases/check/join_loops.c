// A join loop ends all of a pool, unless it has fewer turns than the loop that started it.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int complete, partial;

static void *count(void *total) {
    pthread_mutex_lock(&lock);
    ++*(int *)total; // expect: data-race
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(void) {
    pthread_t all[4];
    pthread_t most[4];
    for (int i = 0; i < 4; i++) {
        pthread_create(&all[i], NULL, count, &complete);
        pthread_create(&most[i], NULL, count, &partial);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(all[i], NULL);
    }
    for (int i = 1; i < 4; i++) {
        pthread_join(most[i], NULL);
    }
    int sum = complete;
    return sum + partial; // expect: data-race
}
