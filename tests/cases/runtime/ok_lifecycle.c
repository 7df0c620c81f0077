// Cancellation, destructors, a timeout, a signal, a child process, and a main that leaves first.
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static pthread_key_t key;
static volatile sig_atomic_t stopped;
static int cleanups, destructions;

static void clean_up(void *mutex) {
    cleanups++;
    pthread_mutex_unlock(mutex);
}

static void destroy(void *value) {
    destructions++;
    free(value);
}

static void *waiter(void *argument) {
    pthread_setspecific(key, malloc(1));
    pthread_mutex_lock(&lock);
    pthread_cleanup_push(clean_up, &lock);
    while (!argument) {
        pthread_cond_wait(&never, &lock);
    }
    pthread_cleanup_pop(1);
    return NULL;
}

static void on_signal(int number) {
    stopped = number;
}

static void *sleeper(void *argument) {
    while (!stopped) {
        usleep(1000);
    }
    return argument;
}

int main(void) {
    pthread_t thread;
    void *result = NULL;
    pthread_key_create(&key, destroy);
    pthread_create(&thread, NULL, waiter, NULL);
    struct timespec limit = {time(NULL) + 600, 0};
    pthread_mutex_lock(&lock);
    while (pthread_cond_timedwait(&never, &lock, &limit) != ETIMEDOUT) {
    }
    pthread_mutex_unlock(&lock);
    assert(time(NULL) >= limit.tv_sec);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    assert(result == PTHREAD_CANCELED && cleanups == 1 && destructions == 1);

    signal(SIGUSR1, on_signal);
    pthread_create(&thread, NULL, sleeper, NULL);
    pthread_kill(thread, SIGUSR1);
    pthread_join(thread, NULL);

    pid_t child = fork();
    if (child == 0) {
        _exit(5);
    }
    int status = 0;
    assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);

    pthread_create(&thread, NULL, sleeper, NULL);
    pthread_exit(NULL);
}
