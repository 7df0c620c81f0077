/* Expected: no error with any clients (receipt_client PORT NAME).
 * The shared receipt is written and fetched under one hold of the lock. */
#include <arpa/inet.h>
#include <assert.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef CONNECTIONS
#define CONNECTIONS 2
#endif

static pthread_mutex_t receipt_lock = PTHREAD_MUTEX_INITIALIZER;
static char receipt[48];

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

static int read_line(int fd, char *line, size_t size) {
    for (size_t n = 0; n < size && recv(fd, line + n, 1, 0) == 1; n++) {
        if (line[n] == '\n') {
            line[n] = '\0';
            return 0;
        }
    }
    return -1;
}

static void *serve(void *arg) {
    int fd = (int)(intptr_t)arg;
    char name[16];
    char reply[sizeof receipt];

    if (read_line(fd, name, sizeof name) == 0) {
        pthread_mutex_lock(&receipt_lock);
        snprintf(receipt, sizeof receipt, "receipt for %s\n", name);
        strcpy(reply, receipt);
        pthread_mutex_unlock(&receipt_lock);

        assert(strncmp(reply + strlen("receipt for "), name, strlen(name)) == 0);
        send(fd, reply, strlen(reply), MSG_NOSIGNAL);
    }
    close(fd);
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t workers[CONNECTIONS];
    int n;

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    int listener = listen_on(atoi(argv[1]));
    for (n = 0; n < CONNECTIONS; n++) {
        int fd = accept(listener, NULL, NULL);
        if (fd < 0) {
            break;
        }
        pthread_create(&workers[n], NULL, serve, (void *)(intptr_t)fd);
    }
    while (n > 0) {
        pthread_join(workers[--n], NULL);
    }
    close(listener);
    return 0;
}
