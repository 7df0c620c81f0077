/* Expected: no error against receipt_server_fixed. Asks for NAME's receipt and
 * checks that it is the one that arrives. */
#include <arpa/inet.h>
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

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

int main(int argc, char **argv) {
    char request[16];
    char want[48];
    char got[48];
    size_t used = 0;
    ssize_t n;

    if (argc != 3) {
        fprintf(stderr, "usage: %s PORT NAME\n", argv[0]);
        return 2;
    }
    int fd = dial(atoi(argv[1]));
    snprintf(request, sizeof request, "%.14s\n", argv[2]);
    snprintf(want, sizeof want, "receipt for %s", request);
    send(fd, request, strlen(request), MSG_NOSIGNAL);
    while ((n = recv(fd, got + used, sizeof got - 1 - used, 0)) > 0) {
        used += n;
    }
    got[used] = '\0';
    close(fd);
    if (used == 0) {
        return 1;
    }
    assert(strcmp(got, want) == 0);
    return 0;
}
