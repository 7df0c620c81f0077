// What was written before a flag went up may be read by one who has seen it up, and by no other.
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int is_ready, answer, hint;

static void *solver(void *arg) {
    answer = 42;
    hint = 1; // expect: data-race
    pthread_mutex_lock(&lock);
    is_ready = 1;
    pthread_mutex_unlock(&lock);
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, solver, NULL);
    pthread_mutex_lock(&lock);
    int was_ready = is_ready;
    pthread_mutex_unlock(&lock);
    int result = 0;
    if (was_ready) {
        result = answer;
    }
    result += hint; // expect: data-race
    pthread_join(thread, NULL);
    return result;
}
