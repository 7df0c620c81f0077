// Threads that block in the kernel, in calls that have hooks and in one that has none.
#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static int requests[2], replies[2], lines[2];
static int handed_over;

static void *server(void *argument) {
    char byte = 0;
    assert(poll(&(struct pollfd){requests[0], POLLIN, 0}, 1, -1) == 1);
    assert(read(requests[0], &byte, 1) == 1);
    handed_over++;
    assert(send(replies[0], &byte, 1, 0) == 1);
    return argument;
}

static void *line_reader(void *argument) {
    char line[16];
    FILE *stream = fdopen(lines[0], "r");
    assert(stream && fgets(line, sizeof line, stream) && strcmp(line, "hello\n") == 0);
    fclose(stream);
    return argument;
}

int main(void) {
    pthread_t threads[2];
    assert(pipe(requests) == 0 && pipe(lines) == 0);
    assert(socketpair(AF_UNIX, SOCK_STREAM, 0, replies) == 0);
    pthread_create(&threads[0], NULL, server, NULL);
    pthread_create(&threads[1], NULL, line_reader, NULL);
    sleep(3600);
    handed_over = 1;
    char byte = 'x';
    assert(write(requests[1], &byte, 1) == 1);
    assert(recv(replies[1], &byte, 1, 0) == 1);
    assert(handed_over == 2);
    assert(write(lines[1], "hello\n", 6) == 6);
    pthread_join(threads[0], NULL);
    return pthread_join(threads[1], NULL);
}
