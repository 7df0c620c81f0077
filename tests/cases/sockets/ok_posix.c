// What the calls give in one thread. The test runs this on the kernel as well as in the model.
#include <netdb.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/uio.h>
#include <sys/un.h>

#include "dial.h"

static char bytes[16];

static void try_pipes(void) {
    int ends[2];
    assert(pipe(ends) == 0 && ends[1] > ends[0]);
    assert(write(ends[0], "x", 1) == -1 && errno == EBADF);
    assert(send(ends[1], "x", 1, 0) == -1 && errno == ENOTSOCK);
    struct iovec parts[] = {{"ab", 2}, {"cd", 2}};
    assert(writev(ends[1], parts, 2) == 4);
    int waiting = 0;
    assert(ioctl(ends[0], FIONREAD, &waiting) == 0 && waiting == 4);
    assert(read(ends[0], bytes, sizeof bytes) == 4 && memcmp(bytes, "abcd", 4) == 0);
    assert(fcntl(ends[0], F_SETFL, fcntl(ends[0], F_GETFL) | O_NONBLOCK) == 0);
    assert(read(ends[0], bytes, 1) == -1 && errno == EAGAIN);
    int copy = dup(ends[1]);
    close(ends[1]);
    assert(poll(&(struct pollfd){ends[0], POLLIN}, 1, 0) == 0);
    close(copy);
    struct pollfd polled = {ends[0], POLLIN};
    assert(poll(&polled, 1, -1) == 1 && polled.revents == POLLHUP);
    assert(read(ends[0], bytes, 1) == 0);
    close(ends[0]);
    assert(close(-1) == -1 && errno == EBADF);
}

static void try_epoll(void) {
    int ends[2];
    struct epoll_event events[2];
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    int set = epoll_create1(0);
    int counter = eventfd(0, 0);
    assert(epoll_ctl(set, EPOLL_CTL_ADD, ends[0],
                     &(struct epoll_event){EPOLLIN | EPOLLET, {.u64 = 7}}) == 0);
    assert(epoll_ctl(set, EPOLL_CTL_ADD, counter, &(struct epoll_event){EPOLLIN, {.ptr = bytes}}) ==
           0);
    assert(epoll_wait(set, events, 2, 1) == 0);
    assert(write(ends[1], "a", 1) == 1);
    assert(epoll_wait(set, events, 2, -1) == 1 && events[0].data.u64 == 7);
    assert(epoll_wait(set, events, 2, 0) == 0);
    uint64_t number = 3;
    assert(write(counter, &number, sizeof number) == sizeof number);
    assert(epoll_wait(set, events, 2, 0) == 1 && events[0].data.ptr == bytes);
    assert(read(counter, &number, sizeof number) == sizeof number && number == 3);
    close(ends[1]);
    assert(write(ends[0], "a", 1) == -1 && errno == EPIPE);
    close(ends[0]);
    assert(epoll_wait(set, events, 2, 0) == 0);
    close(counter);
    close(set);
}

static void try_connections(const char *host) {
    struct addrinfo *found = NULL;
    assert(getaddrinfo(host, "0", &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) == 0);
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    int listener = socket(found->ai_family, found->ai_socktype, found->ai_protocol);
    if (bind(listener, found->ai_addr, found->ai_addrlen) != 0) {
        assert(found->ai_family == AF_INET6); // The machine may have none.
        return;
    }
    assert(getsockname(listener, (struct sockaddr *)&address, &size) == 0 &&
           size == found->ai_addrlen);
    int client = socket(found->ai_family, SOCK_STREAM, 0);
    assert(connect(client, (struct sockaddr *)&address, size) == -1 && errno == ECONNREFUSED);
    assert(listen(listener, 2) == 0 && connect(client, (struct sockaddr *)&address, size) == 0);
    int server = accept(listener, NULL, NULL);
    assert(send(client, "hello", 5, 0) == 5 && shutdown(client, SHUT_WR) == 0);
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(server, &readable);
    FD_SET(listener, &readable);
    assert(select(server + 1, &readable, NULL, NULL, NULL) == 1 && FD_ISSET(server, &readable));
    assert(recv(server, bytes, 1, MSG_PEEK) == 1 && recv(server, bytes, 9, MSG_WAITALL) == 5);
    assert(recv(server, bytes, 1, 0) == 0);
    assert(send(client, "x", 1, 0) == -1 && errno == EPIPE);
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 1000}, sizeof(struct timeval));
    assert(recv(client, bytes, 1, 0) == -1 && errno == EAGAIN);
    close(server);
    close(client);

    client = socket(found->ai_family, SOCK_STREAM, 0);
    assert(connect(client, (struct sockaddr *)&address, size) == 0);
    close(listener);
    assert(recv(client, bytes, 1, 0) == -1 && errno == ECONNRESET);
    close(client);
    freeaddrinfo(found);
}

static void try_dual_stack(void) {
    struct sockaddr_in6 address = {AF_INET6};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET6, SOCK_STREAM, 0);
    if (listener < 0) {
        return;
    }
    setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    assert(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
    assert(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    snprintf(bytes, sizeof bytes, "%d", ntohs(address.sin6_port));
    int client = dial(bytes);
    int server = accept(listener, (struct sockaddr *)&address, &size);
    assert(address.sin6_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address.sin6_addr));
    assert(send(client, "abc", 3, 0) == 3);
    ssize_t seen = recv(server, bytes, sizeof bytes, MSG_PEEK);
    assert(seen > 0 && recv(server, bytes, (size_t)seen, 0) == seen);
    setsockopt(server, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(server);
    assert(recv(client, bytes, 1, 0) == -1 && errno == ECONNRESET);
    close(client);
    close(listener);
}

static void try_datagrams(void) {
    struct sockaddr_in address = loopback("0");
    struct sockaddr_in from = {0};
    socklen_t size = sizeof address;
    int receiver = socket(AF_INET, SOCK_DGRAM, 0);
    int sender = socket(AF_INET, SOCK_DGRAM, 0);
    assert(bind(receiver, (struct sockaddr *)&address, size) == 0);
    assert(getsockname(receiver, (struct sockaddr *)&address, &size) == 0);
    assert(sendto(sender, "one", 3, 0, (struct sockaddr *)&address, size) == 3);
    assert(sendto(sender, "two", 3, 0, (struct sockaddr *)&address, size) == 3);
    assert(recvfrom(receiver, bytes, 2, 0, (struct sockaddr *)&from, &size) == 2);
    assert(recv(receiver, bytes, sizeof bytes, 0) == 3 && bytes[0] == 't');
    assert(strcmp(inet_ntoa(from.sin_addr), "127.0.0.1") == 0);
    assert(sendto(receiver, "", 0, 0, (struct sockaddr *)&from, size) == 0);
    assert(recv(sender, bytes, sizeof bytes, 0) == 0);
}

static void try_unix_sockets(void) {
    struct sockaddr_un address = {AF_UNIX, "posix.socket"};
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    unlink(address.sun_path);
    assert(connect(client, (struct sockaddr *)&address, sizeof address) == -1 && errno == ENOENT);
    assert(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
           listen(listener, 1) == 0);
    assert(connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    struct iovec part = {"m", 1};
    assert(sendmsg(client, &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, 0) == 1);
    part.iov_base = bytes;
    assert(recvmsg(accept(listener, NULL, NULL),
                   &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, 0) == 1 &&
           bytes[0] == 'm');
}

static void try_helpers(void) {
    int ends[2];
    char port[8];
    struct hostent *host = gethostbyname("127.0.0.1");
    struct sockaddr_in address = loopback("80");
    assert(host && host->h_length == 4 && memcmp(host->h_addr_list[0], &address.sin_addr, 4) == 0);
    assert(getnameinfo((struct sockaddr *)&address, sizeof address, bytes, sizeof bytes, port,
                       sizeof port, NI_NUMERICHOST | NI_NUMERICSERV) == 0);
    assert(strcmp(bytes, "127.0.0.1") == 0 && strcmp(port, "80") == 0);
    assert(pipe(ends) == 0 && dprintf(ends[1], "n=%d", 42) == 4);
    assert(read(ends[0], bytes, sizeof bytes) == 4 && memcmp(bytes, "n=42", 4) == 0);
    printf("%d\n", getpid());
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    try_pipes();
    try_epoll();
    try_connections("127.0.0.1");
    try_connections("::1");
    try_dual_stack();
    try_datagrams();
    try_unix_sockets();
    try_helpers();
#ifdef FAILS_AT_THE_END
    abort();
#endif
    return 0;
}
