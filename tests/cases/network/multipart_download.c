/* Downloads an eight-byte file from range_server in two halves, one thread and
 * one HTTP connection for each, and checks the result.
 * Bug: each thread appends its part at a shared offset. The lock rules out a
 * data race, but if the second half is stored first the halves are swapped. */
#include <arpa/inet.h>
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PARTS 2
#define PART_SIZE 4

struct part {
    pthread_t thread;
    int port;
    int first;
};

static pthread_mutex_t file_lock = PTHREAD_MUTEX_INITIALIZER;
static char file[PARTS * PART_SIZE + 1];
static int stored;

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

static void *download(void *arg) {
    const struct part *part = arg;
    char request[64];
    char reply[160];
    size_t used = 0;
    ssize_t n;
    int status;

    int fd = dial(part->port);
    snprintf(request, sizeof request, "GET /file HTTP/1.0\r\nRange: bytes=%d-%d\r\n\r\n",
             part->first, part->first + PART_SIZE - 1);
    if (send_all(fd, request, strlen(request)) == 0) {
        while ((n = recv(fd, reply + used, sizeof reply - 1 - used, 0)) > 0) {
            used += n;
        }
    }
    reply[used] = '\0';
    close(fd);

    const char *gap = strstr(reply, "\r\n\r\n");
    if (!gap || sscanf(reply, "HTTP/1.0 %d", &status) != 1 || status != 206 ||
        strlen(gap + 4) != PART_SIZE) {
        return NULL;
    }

    pthread_mutex_lock(&file_lock);
    memcpy(file + stored, gap + 4, PART_SIZE); // the bug
    stored += PART_SIZE;                       // the bug
    pthread_mutex_unlock(&file_lock);
    return NULL;
}

int main(int argc, char **argv) {
    struct part parts[PARTS];

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    for (int i = 0; i < PARTS; i++) {
        parts[i].port = atoi(argv[1]);
        parts[i].first = i * PART_SIZE;
        pthread_create(&parts[i].thread, NULL, download, &parts[i]);
    }
    for (int i = 0; i < PARTS; i++) {
        pthread_join(parts[i].thread, NULL);
    }
    if (stored != PARTS * PART_SIZE) {
        fprintf(stderr, "download incomplete\n");
        return 1;
    }
    assert(strcmp(file, "abcdefgh") == 0); // the bug
    puts(file);
    return 0;
}
