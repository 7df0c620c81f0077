// A thread that is started on first use is one thread, and what only ends the process is no race.
#include <pthread.h>
#include <stdlib.h>

static pthread_t thread;
static int is_running, input, status;

static void fail(void) {
    status = 1;
    exit(1);
}

static void *reader(void *arg) {
    if (input < 0) {
        fail();
    }
    return arg;
}

static void start(void) {
    if (!is_running) {
        is_running = 1;
        pthread_create(&thread, NULL, reader, NULL);
    }
}

static void stop(void) {
    if (is_running) {
        pthread_join(thread, NULL);
        is_running = 0;
    }
}

int main(int count, char **words) {
    for (int i = 1; i < count; i++) {
        input = words[i] != NULL;
        start();
        start();
        status = 0;
        stop();
    }
    return 0;
}
