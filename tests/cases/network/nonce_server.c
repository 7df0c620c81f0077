/* Peer of nonce_client; runs until it is stopped. Greets each connection with
 * "HELLO NONCE", the nonce fresh from getrandom(), and answers every line WORD
 * with "NONCE WORD". One thread serves all connections through poll(). */
#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#define SLOTS 64

struct client {
    unsigned nonce;
    size_t used;
    char line[16];
};

static int listen_on(int port) {
    struct sockaddr_in addr = {.sin_family = AF_INET, .sin_port = htons(port)};
    addr.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int reuse = 1;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) < 0 ||
        bind(fd, (struct sockaddr *)&addr, sizeof addr) < 0 || listen(fd, 16) < 0) {
        perror("listen");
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

static int greet(int fd, struct client *c) {
    char greeting[32];

    c->used = 0;
    if (getrandom(&c->nonce, sizeof c->nonce, 0) != sizeof c->nonce) {
        return -1;
    }
    snprintf(greeting, sizeof greeting, "HELLO %08x\n", c->nonce);
    return send_all(fd, greeting, strlen(greeting));
}

static int take_byte(int fd, struct client *c) {
    char reply[32];

    if (c->used == sizeof c->line || recv(fd, c->line + c->used, 1, 0) != 1) {
        return -1;
    }
    if (c->line[c->used++] != '\n') {
        return 0;
    }
    snprintf(reply, sizeof reply, "%08x %.*s", c->nonce, (int)c->used, c->line);
    c->used = 0;
    return send_all(fd, reply, strlen(reply));
}

int main(int argc, char **argv) {
    struct pollfd fds[SLOTS];
    struct client clients[SLOTS];
    int count = 1;

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    fds[0] = (struct pollfd){.fd = listen_on(atoi(argv[1])), .events = POLLIN};
    for (;;) {
        if (poll(fds, count, -1) < 0) {
            continue;
        }
        for (int i = count - 1; i > 0; i--) {
            if (fds[i].revents && take_byte(fds[i].fd, &clients[i]) < 0) {
                close(fds[i].fd);
                count--;
                fds[i] = fds[count];
                clients[i] = clients[count];
            }
        }
        if (fds[0].revents & POLLIN) {
            int fd = accept(fds[0].fd, NULL, NULL);
            if (fd < 0) {
                continue;
            }
            if (count < SLOTS && greet(fd, &clients[count]) == 0) {
                fds[count++] = (struct pollfd){.fd = fd, .events = POLLIN};
            } else {
                close(fd);
            }
        }
    }
}
