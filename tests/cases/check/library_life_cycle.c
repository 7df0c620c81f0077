// A library's set-up needs no lock, and its threads each serve one object. Its getter does need
// one.
#include <pthread.h>

struct client {
    pthread_mutex_t lock;
    pthread_t thread;
    int queued, rounds;
};

static void *serve(void *arg) {
    struct client *client = arg;
    client->rounds++;
    pthread_mutex_lock(&client->lock);
    client->queued--;
    pthread_mutex_unlock(&client->lock);
    return NULL;
}

void client_init(struct client *client) {
    client->queued = 0;
    pthread_mutex_init(&client->lock, NULL);
}

int client_start(struct client *client) {
    return pthread_create(&client->thread, NULL, serve, client);
}

void client_send(struct client *client) {
    pthread_mutex_lock(&client->lock);
    client->queued++;
    pthread_mutex_unlock(&client->lock);
}

int client_backlog(struct client *client) {
    return client->queued; // expect: data-race
}
