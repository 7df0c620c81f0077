// Each connection's lock guards that connection, and not the totals that all of them point to.
#include <pthread.h>
#include <stdlib.h>

struct totals {
    long bytes;
};

struct connection {
    pthread_mutex_t lock;
    long bytes;
    struct totals *totals;
};

static void *serve(void *arg) {
    struct connection *connection = arg;
    pthread_mutex_lock(&connection->lock);
    connection->bytes++;
    connection->totals->bytes++; // expect: data-race
    pthread_mutex_unlock(&connection->lock);
    return NULL;
}

int main(void) {
    static struct totals totals;
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        struct connection *connection = calloc(1, sizeof *connection);
        connection->totals = &totals;
        pthread_create(&thread, NULL, serve, connection);
    }
    pthread_exit(NULL);
}
