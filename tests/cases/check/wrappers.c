// Locks, threads and memory that all come from wrappers are told apart by the wrappers' callers.
#include <pthread.h>
#include <stdlib.h>

struct lock {
    pthread_mutex_t mutex;
};

struct task {
    pthread_t thread;
    void (*run)(void);
};

static struct lock *in_lock, *out_lock;
static int in, out;

static void *allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) {
        abort();
    }
    return memory;
}

static struct lock *lock_new(void) {
    struct lock *lock = allocate(sizeof *lock);
    pthread_mutex_init(&lock->mutex, NULL);
    return lock;
}

static void take(struct lock *lock) {
    pthread_mutex_lock(&lock->mutex);
}

static void give(struct lock *lock) {
    pthread_mutex_unlock(&lock->mutex);
}

static void *trampoline(void *task) {
    ((struct task *)task)->run();
    return NULL;
}

static struct task *launch(void (*run)(void)) {
    struct task *task = allocate(sizeof *task);
    task->run = run;
    pthread_create(&task->thread, NULL, trampoline, task);
    return task;
}

static void reader(void) {
    take(in_lock);
    in++;
    out++; // expect: data-race
    give(in_lock);
}

int main(void) {
    in_lock = lock_new();
    out_lock = lock_new();
    struct task *task = launch(reader);
    take(in_lock);
    in--;
    give(in_lock);
    take(out_lock);
    out--; // expect: data-race
    give(out_lock);
    pthread_join(task->thread, NULL);
    return in + out;
}
