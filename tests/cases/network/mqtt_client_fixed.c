/* MQTT 3.1.1 client (peer: mosquitto -p PORT). After CONNECT two threads each
 * PUBLISH one message at QoS 1 while the main thread collects the PUBACKs.
 * A packet id is entered in the pending table before the packet is sent. */
#include <arpa/inet.h>
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define PUBLISHERS 2

enum {
    CONNECT = 0x10,
    CONNACK = 0x20,
    PUBLISH_QOS1 = 0x32,
    PUBACK = 0x40,
    DISCONNECT = 0xe0
};

static int broker;
static pthread_mutex_t write_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static bool pending[PUBLISHERS + 1];
static int last_id;

static int dial(int port) {
    struct sockaddr_in addr = {.sin_family = AF_INET, .sin_port = htons(port)};
    addr.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&addr, sizeof addr) < 0) {
        perror("connect");
        exit(2);
    }
    return fd;
}

static int send_all(int fd, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t n = send(fd, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (n < 0) {
            return -1;
        }
        done += n;
    }
    return 0;
}

static int recv_all(int fd, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t n = recv(fd, (char *)data + done, size - done, 0);
        if (n <= 0) {
            return -1;
        }
        done += n;
    }
    return 0;
}

/* Reads a packet of the given type with a two-byte body; returns the body or -1. */
static int read_ack(int type) {
    unsigned char packet[4];

    if (recv_all(broker, packet, sizeof packet) < 0 || packet[0] != type || packet[1] != 2) {
        return -1;
    }
    return packet[2] << 8 | packet[3];
}

static void *publish(void *arg) {
    const char *payload = arg;

    pthread_mutex_lock(&table_lock);
    int id = ++last_id;
    pending[id] = true;
    pthread_mutex_unlock(&table_lock);

    unsigned char packet[] = {PUBLISH_QOS1, 6, 0, 1, 't', id >> 8, id & 0xff, *payload};
    pthread_mutex_lock(&write_lock);
    if (send_all(broker, packet, sizeof packet) < 0) {
        shutdown(broker, SHUT_RDWR);
    }
    pthread_mutex_unlock(&write_lock);
    return NULL;
}

int main(int argc, char **argv) {
    /* Level 4, no stored state, keep-alive 600 s, client id left to the broker. */
    static const unsigned char hello[] = {CONNECT, 12, 0, 4, 'M', 'Q', 'T', 'T', 4, 2, 2, 88, 0, 0};
    static const unsigned char goodbye[] = {DISCONNECT, 0};
    static char payloads[PUBLISHERS] = {'x', 'y'};
    pthread_t publishers[PUBLISHERS];
    int acked;
    int id;

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    broker = dial(atoi(argv[1]));
    if (send_all(broker, hello, sizeof hello) < 0 || read_ack(CONNACK) != 0) {
        close(broker);
        return 1;
    }
    for (int i = 0; i < PUBLISHERS; i++) {
        pthread_create(&publishers[i], NULL, publish, &payloads[i]);
    }
    for (acked = 0; acked < PUBLISHERS && (id = read_ack(PUBACK)) >= 0; acked++) {
        pthread_mutex_lock(&table_lock);
        assert(id <= PUBLISHERS && pending[id]);
        pending[id] = false;
        pthread_mutex_unlock(&table_lock);
    }
    for (int i = 0; i < PUBLISHERS; i++) {
        pthread_join(publishers[i], NULL);
    }
    if (acked == PUBLISHERS) {
        send_all(broker, goodbye, sizeof goodbye);
    }
    close(broker);
    return acked == PUBLISHERS ? 0 : 1;
}
