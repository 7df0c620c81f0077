/* Peer of multipart_download. Serves byte ranges of the file "abcdefgh" over
 * HTTP/1.0, a thread per connection, until it is stopped. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char file[] = "abcdefgh";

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

static int read_head(int fd, char *head, size_t size) {
    size_t used = 0;
    ssize_t n;

    while (used < size - 1 && (n = recv(fd, head + used, size - 1 - used, 0)) > 0) {
        used += n;
        head[used] = '\0';
        if (strstr(head, "\r\n\r\n")) {
            return 0;
        }
    }
    return -1;
}

static void *serve(void *arg) {
    int fd = (int)(intptr_t)arg;
    int size = sizeof file - 1;
    int first;
    int last;
    char request[256];
    char reply[160];

    if (read_head(fd, request, sizeof request) == 0) {
        const char *range = strstr(request, "\r\nRange:");
        if (!range) {
            snprintf(reply, sizeof reply, "HTTP/1.0 200 OK\r\n\r\n%s", file);
        } else if (sscanf(range, " Range: bytes=%4d-%4d", &first, &last) == 2 && 0 <= first &&
                   first <= last && last < size) {
            snprintf(reply, sizeof reply,
                     "HTTP/1.0 206 Partial Content\r\nContent-Range: bytes %d-%d/%d\r\n\r\n%.*s",
                     first, last, size, last - first + 1, file + first);
        } else {
            strcpy(reply, "HTTP/1.0 416 Range Not Satisfiable\r\n\r\n");
        }
        send_all(fd, reply, strlen(reply));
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
    for (;;) {
        pthread_t worker;
        int fd = accept(listener, NULL, NULL);
        if (fd < 0) {
            continue;
        }
        if (pthread_create(&worker, NULL, serve, (void *)(intptr_t)fd) == 0) {
            pthread_detach(worker);
        } else {
            close(fd);
        }
    }
}
