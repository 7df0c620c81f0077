/* Expected: assertion failure if a datagram is duplicated; no error under loss
 * or reordering alone. Peer: udp_sender.
 * Stop-and-wait: a block is { number, byte }, an acknowledgement { number }. The
 * sender gives up instead of resending, so only the network repeats a block. */
#include <arpa/inet.h>
#include <assert.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define BLOCKS 3

int main(int argc, char **argv) {
    char file[BLOCKS + 1] = "";
    int stored = 0;

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    int port = atoi(argv[1]);
    struct sockaddr_in addr = {.sin_family = AF_INET, .sin_port = htons(port)};
    addr.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    if (fd < 0 || bind(fd, (struct sockaddr *)&addr, sizeof addr) < 0) {
        perror("bind");
        return 2;
    }
    while (stored < BLOCKS) {
        struct pollfd wait = {.fd = fd, .events = POLLIN};
        struct sockaddr_in from;
        socklen_t from_size = sizeof from;
        unsigned char block[2];

        if (poll(&wait, 1, 2000) != 1) {
            return 1;
        }
        if (recvfrom(fd, block, sizeof block, 0, (struct sockaddr *)&from, &from_size) != 2) {
            continue;
        }
        if (block[0] <= stored) { // the bug
            file[stored++] = block[1];
        }
        sendto(fd, block, 1, 0, (struct sockaddr *)&from, from_size);
    }
    assert(strcmp(file, "xyz") == 0);
    close(fd);
    return 0;
}
