// gateway PORT BROKER_PORT: publishes the readings of two sensors by MQTT. It tells each sensor
// which reading the broker has acknowledged.
#include <pthread.h>

#include "link.h"

enum {
    SENSORS = 2
};

static int broker;
static pthread_mutex_t broker_lock = PTHREAD_MUTEX_INITIALIZER;
static char readings[SENSORS + 1]; // By packet id.
static unsigned char last_id;

// Returns the reading that was acknowledged.
static char publish(char reading) {
    unsigned char ack[4] = {0};
    pthread_mutex_lock(&broker_lock);
    unsigned char id = ++last_id;
    readings[id] = reading;
    put(broker, (unsigned char[]){0x32, 6, 0, 1, 't', 0, id, (unsigned char)reading}, 8);
    char stored = get(broker, ack, sizeof ack) ? readings[ack[3]] : reading;
    pthread_mutex_unlock(&broker_lock);
    return stored;
}

static void *serve(void *argument) {
    int sensor = *(int *)argument;
    char reading = 0;
    if (get(sensor, &reading, 1)) {
        put(sensor, &(char){publish(reading)}, 1);
    }
    close(sensor);
    return NULL;
}

int main(int count, char **words) {
    static const unsigned char hello[] = {0x10, 12, 0, 4, 'M', 'Q', 'T', 'T', 4, 2, 0, 60, 0, 0};
    unsigned char welcome[4];
    pthread_t threads[SENSORS];
    int sensors[SENSORS];
    if (count != 3) {
        return 2;
    }
    broker = open_link(words[2], false);
    if (!put(broker, hello, sizeof hello) || !get(broker, welcome, sizeof welcome)) {
        return 1;
    }
    int listener = open_link(words[1], true);
    for (int i = 0; i < SENSORS; i++) {
        sensors[i] = accept(listener, NULL, NULL);
        pthread_create(&threads[i], NULL, serve, &sensors[i]);
    }
    for (int i = 0; i < SENSORS; i++) {
        pthread_join(threads[i], NULL);
    }
    return 0;
}
