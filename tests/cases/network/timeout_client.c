/* Expected: null pointer dereference. Peer: alphabet_server.
 * The watchdog may expire, free the timer and clear the pointer between
 * arm_timer() and pause_timer(). Everything is locked: there is no data race. */
#include <arpa/inet.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define TICKS 2

struct timer {
    int ticks_left;
    bool paused;
};

struct stream {
    pthread_mutex_t lock;
    int fd;
    struct timer *timer;
    bool finished;
};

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

static void arm_timer(struct stream *s) {
    struct timer *t = malloc(sizeof *t);
    if (!t) {
        exit(2);
    }
    *t = (struct timer){.ticks_left = TICKS};
    pthread_mutex_lock(&s->lock);
    s->timer = t;
    pthread_mutex_unlock(&s->lock);
}

static void pause_timer(struct stream *s) {
    pthread_mutex_lock(&s->lock);
    s->timer->paused = true; // the bug
    pthread_mutex_unlock(&s->lock);
}

static void *watchdog(void *arg) {
    struct stream *s = arg;

    for (bool stop = false; !stop;) {
        usleep(20000);
        pthread_mutex_lock(&s->lock);
        if (s->timer && !s->timer->paused && --s->timer->ticks_left == 0) {
            shutdown(s->fd, SHUT_RDWR);
            free(s->timer);
            s->timer = NULL;
        }
        stop = s->finished;
        pthread_mutex_unlock(&s->lock);
    }
    return NULL;
}

int main(int argc, char **argv) {
    struct stream s = {.lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t dog;
    char letter;

    if (argc != 2) {
        fprintf(stderr, "usage: %s PORT\n", argv[0]);
        return 2;
    }
    s.fd = dial(atoi(argv[1]));
    pthread_create(&dog, NULL, watchdog, &s);

    arm_timer(&s);
    bool answered = send(s.fd, "0", 1, MSG_NOSIGNAL) == 1 && recv(s.fd, &letter, 1, 0) == 1;
    pause_timer(&s);
    puts(answered ? "answered" : "timed out");

    pthread_mutex_lock(&s.lock);
    s.finished = true;
    pthread_mutex_unlock(&s.lock);
    pthread_join(dog, NULL);
    free(s.timer);
    close(s.fd);
    return 0;
}
