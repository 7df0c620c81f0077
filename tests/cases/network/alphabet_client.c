/* Expected: no error. Peer: alphabet_server.
 * Opens CONNECTIONS connections. On each, a producer thread sends CHARS digits
 * and a consumer thread checks that the matching letters come back in order. */
#include <arpa/inet.h>
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef CONNECTIONS
#define CONNECTIONS 2
#endif
#ifndef CHARS
#define CHARS 2
#endif

struct link {
    int fd;
    int first; /* position in the alphabet of this connection's first letter */
    pthread_t producer, consumer;
};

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

static void *produce(void *arg) {
    const struct link *link = arg;
    for (int i = 0; i < CHARS; i++) {
        char digit = '0' + (link->first + i) % 26;
        if (send(link->fd, &digit, 1, MSG_NOSIGNAL) != 1) {
            break;
        }
    }
    return NULL;
}

static void *consume(void *arg) {
    const struct link *link = arg;
    for (int i = 0; i < CHARS; i++) {
        char letter;
        if (recv(link->fd, &letter, 1, 0) != 1) {
            break;
        }
        assert(letter == 'a' + (link->first + i) % 26);
    }
    return NULL;
}

int main(int argc, char **argv) {
    struct link links[CONNECTIONS];

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    for (int i = 0; i < CONNECTIONS; i++) {
        links[i].fd = dial(atoi(argv[1]));
        links[i].first = i * CHARS;
    }
    for (int i = 0; i < CONNECTIONS; i++) {
        pthread_create(&links[i].producer, NULL, produce, &links[i]);
        pthread_create(&links[i].consumer, NULL, consume, &links[i]);
    }
    for (int i = 0; i < CONNECTIONS; i++) {
        pthread_join(links[i].producer, NULL);
        pthread_join(links[i].consumer, NULL);
        close(links[i].fd);
    }
    return 0;
}
