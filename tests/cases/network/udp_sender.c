/* Expected: no error. Peer: udp_receiver. Sends "xyz" a block at a time, waits
 * for each acknowledgement, and gives up (status 1) if one does not come. */
#include <arpa/inet.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static int await_ack(int fd, unsigned char number) {
    struct pollfd wait = {.fd = fd, .events = POLLIN};
    unsigned char ack;

    while (poll(&wait, 1, 500) == 1 && recv(fd, &ack, 1, 0) == 1) {
        if (ack == number) {
            return 0;
        }
    }
    return -1;
}

int main(int argc, char **argv) {
    static const char file[] = "xyz";

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    int port = atoi(argv[1]);
    struct sockaddr_in addr = {.sin_family = AF_INET, .sin_port = htons(port)};
    addr.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&addr, sizeof addr) < 0) {
        perror("connect");
        return 2;
    }
    for (unsigned char number = 0; file[number]; number++) {
        unsigned char block[2] = {number, file[number]};
        if (send(fd, block, sizeof block, 0) != 2 || await_ack(fd, number) < 0) {
            return 1;
        }
    }
    close(fd);
    return 0;
}
