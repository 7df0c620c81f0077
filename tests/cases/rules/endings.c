// Locks that outlive a thread or a function, and a variable that does not outlive its function.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static pthread_mutex_t work_lock, wait_lock, count_lock, state_lock, stray_lock;
static pthread_cond_t woken;
static sem_t door;
static int left = 5, is_woken, count, is_closing;

static void take_work(void) {
    pthread_mutex_lock(&work_lock);
    if (!left) {
        pthread_exit(NULL); // expect: lock-misuse
    }
    left--;
    pthread_mutex_unlock(&work_lock);
}

static int get_count(void) {
    pthread_mutex_lock(&count_lock);
    return count; // expect: lock-misuse
}

static void touch_state(void) {
    pthread_mutex_lock(&state_lock);
    if (!is_closing) { // expect: lock-misuse
        pthread_mutex_unlock(&state_lock);
    }
}

static void pass_door(int size) {
    sem_wait(&door);
    if (size < 0) {
        return; // expect: lock-misuse
    }
    sem_post(&door);
}

static void parse(pthread_mutex_t *lock, int size) {
    if (size < 0) {
        pthread_mutex_unlock(lock); // expect: lock-misuse
    }
}

static void *worker(void *arg) {
    take_work();
    pthread_mutex_lock(&wait_lock);
    while (!is_woken) {
        pthread_cond_wait(&woken, &wait_lock); // expect: lock-misuse
    }
    pthread_mutex_unlock(&wait_lock);
    return arg;
}

static void *add(void *arg) {
    int step = *(int *)arg; // expect: use-after-free
    pthread_mutex_lock(&count_lock);
    count += step;
    pthread_mutex_unlock(&count_lock);
    return NULL;
}

static void start_adding(int step) {
    pthread_t thread;
    pthread_create(&thread, NULL, add, &step);
}

int main(void) {
    pthread_t threads[2];
    sem_init(&door, 0, 1);
    start_adding(2);
    for (int i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, worker, NULL);
    }
    for (int i = 0; i < 2; i++) {
        pthread_cancel(threads[i]);
        pthread_join(threads[i], NULL);
    }
    touch_state();
    pass_door(rand() - 9);
    parse(&stray_lock, rand() - 9);
    return get_count();
}
