// A shallow copy of a template, and a total under each part's own lock.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct part {
    pthread_mutex_t lock;
    long *total;
};

struct job {
    char *scratch;
};

static struct part *part_create(long *total) {
    struct part *part = calloc(1, sizeof *part);
    part->total = total;
    return part;
}

static void *add(void *arg) {
    struct part *part = arg;
    pthread_mutex_lock(&part->lock);
    ++*part->total; // expect: data-race
    pthread_mutex_unlock(&part->lock);
    return NULL;
}

static void *format(void *arg) {
    struct job *job = arg;
    sprintf(job->scratch, "%d", rand()); // expect: data-race
    return NULL;
}

static void start_formatting(void) {
    static struct job jobs[2];
    struct job template = {malloc(16)};
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        jobs[i] = template;
        pthread_create(&thread, NULL, format, &jobs[i]);
    }
}

int main(void) {
    long *total = calloc(1, sizeof *total);
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, add, part_create(total));
    }
    start_formatting();
    pthread_exit(NULL);
}
