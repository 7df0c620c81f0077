/* Expected: no error however TCP splits the reply. Peer: alphabet_server. */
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
    static const char request[] = "0123";
    char reply[sizeof request] = "";
    const size_t length = sizeof request - 1;

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    int fd = dial(atoi(argv[1]));
    if (send(fd, request, length, MSG_NOSIGNAL) != (ssize_t)length) {
        return 1;
    }
    for (size_t used = 0; used < length;) {
        ssize_t n = recv(fd, reply + used, length - used, 0);
        if (n <= 0) {
            return 1;
        }
        used += n;
    }
    assert(strcmp(reply, "abcd") == 0);
    close(fd);
    return 0;
}
