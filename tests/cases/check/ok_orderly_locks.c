// Opposite orders that can't meet: after a handshake, on a new object, and with one odd
// philosopher.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static pthread_mutex_t first, second, list_lock, forks[5];
static sem_t finished;
static struct client {
    pthread_mutex_t lock;
    struct client *next;
} * clients;

static void take_both(pthread_mutex_t *outer, pthread_mutex_t *inner) {
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner);
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
}

static void *set_up(void *arg) {
    take_both(&second, &first);
    sem_post(&finished);
    return arg;
}

static void add_client(void) {
    struct client *client = calloc(1, sizeof *client);
    pthread_mutex_lock(&client->lock);
    pthread_mutex_lock(&list_lock);
    client->next = clients;
    clients = client;
    pthread_mutex_unlock(&list_lock);
    pthread_mutex_unlock(&client->lock);
}

static void *dine(void *arg) {
    long left = (long)arg;
    long right = (left + 1) % 5;
    if (left == 4) {
        left = right;
        right = (long)arg;
    }
    pthread_mutex_lock(&forks[left]);
    pthread_mutex_lock(&forks[right]);
    pthread_mutex_unlock(&forks[right]);
    pthread_mutex_unlock(&forks[left]);
    add_client();
    return NULL;
}

int main(void) {
    pthread_t thread;
    sem_init(&finished, 0, 0);
    pthread_create(&thread, NULL, set_up, NULL);
    for (long i = 0; i < 5; i++) {
        pthread_create(&thread, NULL, dine, (void *)i);
    }
    sem_wait(&finished);
    take_both(&first, &second);
    pthread_mutex_lock(&list_lock);
    for (struct client *client = clients; client; client = client->next) {
        pthread_mutex_lock(&client->lock);
        pthread_mutex_unlock(&client->lock);
    }
    pthread_mutex_unlock(&list_lock);
    return 0;
}
