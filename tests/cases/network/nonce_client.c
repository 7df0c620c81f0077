/* Correct client of nonce_server. Two threads share one connection; each takes
 * the lock, sends its own request and checks that the reply carries the nonce
 * from the greeting. Which request goes first depends on the schedule. The check
 * can fail only if greeting and reply come from different runs of the server. */
#include <arpa/inet.h>
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static pthread_mutex_t link_lock = PTHREAD_MUTEX_INITIALIZER;
static int link_fd;
static bool link_broken;
static char nonce[9];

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

static int read_line(int fd, char *line, size_t size) {
    for (char *p = line; p < line + size && recv(fd, p, 1, 0) == 1; p++) {
        if (*p == '\n') {
            *p = '\0';
            return 0;
        }
    }
    return -1;
}

static void *ask(void *arg) {
    const char *word = arg;
    char request[16];
    char want[32];
    char reply[32];

    snprintf(request, sizeof request, "%s\n", word);
    snprintf(want, sizeof want, "%s %s", nonce, word);

    pthread_mutex_lock(&link_lock);
    bool answered = !link_broken && send_all(link_fd, request, strlen(request)) == 0 &&
                    read_line(link_fd, reply, sizeof reply) == 0;
    link_broken = !answered;
    pthread_mutex_unlock(&link_lock);

    if (answered) {
        assert(strcmp(reply, want) == 0);
    }
    return NULL;
}

int main(int argc, char **argv) {
    pthread_t first;
    pthread_t second;
    char greeting[32];

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    link_fd = dial(atoi(argv[1]));
    if (read_line(link_fd, greeting, sizeof greeting) < 0 ||
        sscanf(greeting, "HELLO %8s", nonce) != 1) {
        close(link_fd);
        return 1;
    }
    pthread_create(&first, NULL, ask, "red");
    pthread_create(&second, NULL, ask, "blue");
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    close(link_fd);
    return link_broken ? 1 : 0;
}
