// Nodes that stay in a shared list, nodes that a thread marks as its own, and jobs just queued.
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock;
static pthread_cond_t filled;
static struct session {
    struct session *next;
    int id, hits;
} * sessions;
static struct chore {
    struct chore *next;
    int is_taken, result;
} * chores;
static struct job { int size, stamp; } * ring[8];
static unsigned head, tail;

static struct session *find(int id) {
    pthread_mutex_lock(&lock);
    struct session *session = sessions;
    while (session && session->id != id) {
        session = session->next;
    }
    pthread_mutex_unlock(&lock);
    return session;
}

static void do_a_chore(void) {
    pthread_mutex_lock(&lock);
    struct chore *chore = chores;
    while (chore->is_taken) {
        chore = chore->next;
    }
    chore->is_taken = 1;
    pthread_mutex_unlock(&lock);
    chore->result++;
}

static void push(struct job *job) {
    pthread_mutex_lock(&lock);
    ring[tail] = job;
    tail = (tail + 1) & 7;
    pthread_cond_signal(&filled);
    pthread_mutex_unlock(&lock);
}

static struct job *pop(void) {
    pthread_mutex_lock(&lock);
    while (head == tail) {
        pthread_cond_wait(&filled, &lock);
    }
    struct job *job = ring[head];
    head = (head + 1) & 7;
    pthread_mutex_unlock(&lock);
    return job;
}

static void *worker(void *arg) {
    find(rand() % 4)->hits++; // expect: data-race
    do_a_chore();
    struct job *job = pop();
    job->size++;
    job->stamp++; // expect: data-race
    return arg;
}

int main(void) {
    for (int i = 0; i < 4; i++) {
        struct session *session = calloc(1, sizeof *session);
        *session = (struct session){sessions, i};
        sessions = session;
        struct chore *chore = calloc(1, sizeof *chore);
        chore->next = chores;
        chores = chore;
    }
    for (int i = 0; i < 4; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        struct job *job = calloc(1, sizeof *job);
        job->size = i;
        push(job);
        job->stamp = i; // expect: data-race
    }
    pthread_exit(NULL);
}
