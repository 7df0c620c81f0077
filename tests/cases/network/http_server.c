/* HTTP/1.0 server with a thread per connection and a one-entry response cache.
 * It answers CONNECTIONS GET requests (curl for /a and for /b) and exits.
 * Bug: the cache is checked under one hold of the lock and filled under another.
 * If two requests both miss before either fills, the second finds the entry
 * ready and takes the other client's body. There is no data race. */
#include <arpa/inet.h>
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef CONNECTIONS
#define CONNECTIONS 2
#endif
#define PATH_SIZE 16
#define BODY_SIZE 32

static struct {
    pthread_mutex_t lock;
    char path[PATH_SIZE];
    char body[BODY_SIZE];
    bool ready;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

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

static void fetch_page(const char *path, char *body) {
    pthread_mutex_lock(&cache.lock);
    if (strcmp(cache.path, path) != 0) { // the bug
        strcpy(cache.path, path);
        cache.ready = false;
    }
    pthread_mutex_unlock(&cache.lock); // the bug

    pthread_mutex_lock(&cache.lock);
    if (!cache.ready) { // the bug
        snprintf(cache.body, sizeof cache.body, "page %s\n", path);
        cache.ready = true;
    }
    strcpy(body, cache.body); // the bug
    pthread_mutex_unlock(&cache.lock);
}

static void *serve(void *arg) {
    int fd = (int)(intptr_t)arg;
    char request[256];
    char method[8];
    char path[PATH_SIZE];
    char body[BODY_SIZE];
    char reply[96];

    if (read_head(fd, request, sizeof request) == 0) {
        if (sscanf(request, "%7s %15s", method, path) == 2 && strcmp(method, "GET") == 0) {
            fetch_page(path, body);
            assert(strstr(body, path) != NULL); // the bug
            snprintf(reply, sizeof reply, "HTTP/1.0 200 OK\r\nContent-Length: %zu\r\n\r\n%s",
                     strlen(body), body);
        } else {
            strcpy(reply, "HTTP/1.0 400 Bad Request\r\n\r\n");
        }
        send_all(fd, reply, strlen(reply));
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
