// Loopback TCP, for the programs of this example.
#pragma once

#include <arpa/inet.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static inline int open_link(const char *port, bool listens) {
    struct sockaddr_in address = {
        AF_INET, htons((uint16_t)strtol(port, NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    int link = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(link, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (listens
            ? bind(link, (struct sockaddr *)&address, sizeof address) != 0 || listen(link, 4) != 0
            : connect(link, (struct sockaddr *)&address, sizeof address) != 0) {
        perror(port);
        exit(2);
    }
    return link;
}

static inline bool put(int link, const void *bytes, size_t size) {
    return send(link, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static inline bool get(int link, void *bytes, size_t size) {
    return recv(link, bytes, size, MSG_WAITALL) == (ssize_t)size;
}
