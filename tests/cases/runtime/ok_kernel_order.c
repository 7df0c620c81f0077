// Order that comes through the kernel: a buffer that is freed once it has been received, a timer
// that beats a long timeout, and a signal that posts a semaphore.
#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static int ends[2];
static sem_t rung;

static void *receiver(void *sent) {
    char copy[4];
    assert(read(ends[0], copy, sizeof copy) == sizeof copy);
    free(sent);
    return NULL;
}

static void ring(int number) {
    (void)number;
    sem_post(&rung);
}

int main(void) {
    pthread_t thread;
    assert(pipe(ends) == 0);
    char *message = strdup("abc");
    pthread_create(&thread, NULL, receiver, message);
    assert(write(ends[1], message, 4) == 4);
    pthread_join(thread, NULL);

    struct itimerspec soon = {.it_value.tv_nsec = 8000000};
    struct pollfd timer = {timerfd_create(CLOCK_MONOTONIC, 0), POLLIN, 0};
    timerfd_settime(timer.fd, 0, &soon, NULL);
    assert(poll(&timer, 1, 600000) == 1);

    timer_t bell;
    sem_init(&rung, 0, 0);
    signal(SIGUSR1, ring);
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1}, &bell);
    timer_settime(bell, 0, &soon, NULL);
    while (sem_wait(&rung) != 0) {
    }
    return 0;
}
