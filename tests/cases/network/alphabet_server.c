/* Expected: no error. Peer: alphabet_client.
 * Answers the digit '0' + n with the letter 'a' + n, one thread a connection.
 * Exits after CONNECTIONS connections; -DCONNECTIONS=0 serves for ever. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef CONNECTIONS
#define CONNECTIONS 2
#endif

static int listen_on(int port) {
    struct sockaddr_in addr = {.sin_family = AF_INET, .sin_port = htons(port)};
    addr.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int on = 1;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) < 0 ||
        bind(fd, (struct sockaddr *)&addr, sizeof addr) < 0 || listen(fd, 64) < 0) {
        perror("listen");
        exit(2);
    }
    return fd;
}

static void *serve(void *arg) {
    int fd = (int)(intptr_t)arg;
    char c;

    while (recv(fd, &c, 1, 0) == 1) {
        c = c - '0' + 'a';
        if (send(fd, &c, 1, MSG_NOSIGNAL) != 1) {
            break;
        }
    }
    close(fd);
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    int listener = listen_on(atoi(argv[1]));
    for (int n = 0; CONNECTIONS == 0 || n < CONNECTIONS; n++) {
        pthread_t worker;
        int fd = accept(listener, NULL, NULL);
        if (fd < 0) {
            break;
        }
        pthread_create(&worker, NULL, serve, (void *)(intptr_t)fd);
        pthread_detach(worker);
    }
    close(listener);
    pthread_exit(NULL);
}
