// SV-COMP's atomic sections are one lock, its values are any, and its assumptions cut paths.
#include <pthread.h>
#include <stdlib.h>

void __VERIFIER_atomic_begin(void);
void __VERIFIER_atomic_end(void);
void __VERIFIER_assume(int condition);
int __VERIFIER_nondet_int(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int steps, assumed, required, unreached, sometimes;

static void require(int condition) {
    if (!condition) {
        abort();
    }
}

static void __VERIFIER_atomic_step(void) {
    steps++;
}

static void *worker(void *arg) {
    __VERIFIER_atomic_step();
    __VERIFIER_atomic_begin();
    steps--;
    __VERIFIER_atomic_end();
    __VERIFIER_assume(pthread_mutex_trylock(&lock) == 0);
    assumed++;
    pthread_mutex_unlock(&lock);
    require(!pthread_mutex_trylock(&lock));
    required++;
    pthread_mutex_unlock(&lock);
    if (__VERIFIER_nondet_int()) {
        __VERIFIER_assume(0);
        unreached++;
    }
    if (__VERIFIER_nondet_int() == 7) {
        sometimes++; // expect: data-race
    }
    return arg;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    worker(NULL);
    return pthread_join(thread, NULL);
}
