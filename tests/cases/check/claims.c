// Locks made of a variable and a mutex: a busy mark, readers and a writer, and turns.
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock;
static pthread_cond_t changed;
static struct connection { int is_busy, uses, late_uses; } pool[3];
static int total, readers, has_writer, setting, shown, is_full, mailed, printed;
static long turn;

static struct connection *borrow(void) {
    pthread_mutex_lock(&lock);
    for (;;) {
        for (int i = 0; i < 3; i++) {
            if (!pool[i].is_busy) {
                pool[i].is_busy = 1;
                pthread_mutex_unlock(&lock);
                return &pool[i];
            }
        }
        pthread_cond_wait(&changed, &lock);
    }
}

static void give_back(struct connection *connection) {
    pthread_mutex_lock(&lock);
    connection->is_busy = 0;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void use_pool(void) {
    struct connection *connection = borrow();
    connection->uses++;
    total++; // expect: data-race
    give_back(connection);
    connection->late_uses++; // expect: data-race
}

static void read_setting(void) {
    pthread_mutex_lock(&lock);
    while (has_writer) {
        pthread_cond_wait(&changed, &lock);
    }
    readers++;
    pthread_mutex_unlock(&lock);
    shown = setting; // expect: data-race
    pthread_mutex_lock(&lock);
    readers--;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void write_setting(void) {
    pthread_mutex_lock(&lock);
    while (has_writer || readers) {
        pthread_cond_wait(&changed, &lock);
    }
    has_writer = 1;
    pthread_mutex_unlock(&lock);
    setting++;
    pthread_mutex_lock(&lock);
    has_writer = 0;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void print_in_order(long id) {
    pthread_mutex_lock(&lock);
    while (turn != id) {
        pthread_cond_wait(&changed, &lock);
    }
    pthread_mutex_unlock(&lock);
    printed++;
    pthread_mutex_lock(&lock);
    turn++;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

// Another thread empties a mailbox, so to fill it is to hold nothing.
static void mail(void) {
    pthread_mutex_lock(&lock);
    while (is_full) {
        pthread_cond_wait(&changed, &lock);
    }
    is_full = 1;
    pthread_mutex_unlock(&lock);
    mailed++; // expect: data-race
}

static void *worker(void *arg) {
    use_pool();
    read_setting();
    write_setting();
    print_in_order((long)arg);
    mail();
    return NULL;
}

int main(void) {
    pthread_t thread;
    for (long i = 0; i < 4; i++) {
        pthread_create(&thread, NULL, worker, (void *)i);
    }
    for (;;) {
        pthread_mutex_lock(&lock);
        is_full = 0;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&lock);
    }
}
