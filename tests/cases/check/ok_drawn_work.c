// Work that is drawn from a queue or a counter, a lock that counts its depth, and a drained count.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock, outer_lock;
static pthread_cond_t drained;
static _Thread_local int depth;
static int queue[8], head, results[8], next_row, rows[100], users, is_closing, setting;

static int pop(void) {
    pthread_mutex_lock(&lock);
    int id = head < 8 ? queue[head++] : -1;
    pthread_mutex_unlock(&lock);
    return id;
}

static int draw_rows(int *first, int *end) {
    pthread_mutex_lock(&lock);
    *first = next_row;
    *end = next_row += 10;
    pthread_mutex_unlock(&lock);
    return *first < 100;
}

static void take(void) {
    if (depth++ == 0) {
        pthread_mutex_lock(&outer_lock);
    }
}

static void give(void) {
    if (--depth == 0) {
        pthread_mutex_unlock(&outer_lock);
    }
}

static int enter(void) {
    pthread_mutex_lock(&lock);
    int is_open = !is_closing;
    if (is_open) {
        users++;
    }
    pthread_mutex_unlock(&lock);
    return is_open;
}

static void leave(void) {
    pthread_mutex_lock(&lock);
    if (--users == 0) {
        pthread_cond_broadcast(&drained);
    }
    pthread_mutex_unlock(&lock);
}

static void *worker(void *arg) {
    for (int id = pop(); id >= 0; id = pop()) {
        results[id] = rand();
    }
    for (int first, end; draw_rows(&first, &end);) {
        for (int i = first; i < end; i++) {
            rows[i]++;
        }
    }
    take();
    take();
    give();
    give();
    while (enter()) {
        srand(setting);
        leave();
    }
    return arg;
}

int main(void) {
    for (int i = 0; i < 8; i++) {
        queue[i] = i;
    }
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
    }
    pthread_mutex_lock(&lock);
    is_closing = 1;
    while (users) {
        pthread_cond_wait(&drained, &lock);
    }
    pthread_mutex_unlock(&lock);
    setting = 1;
    pthread_exit(NULL);
}
