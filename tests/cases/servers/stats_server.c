// A thread for each connection, on the listening socket that is its standard input. One kind of
// request reads a counter without its lock.
#include <pthread.h>
#include <stdint.h>
#include <sys/socket.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long served;

static long count(void) {
    pthread_mutex_lock(&lock);
    long now = ++served; // expect: data-race
    pthread_mutex_unlock(&lock);
    return now;
}

static long peek(void) {
#ifdef REPAIRED
    return count();
#else
    return served; // expect: data-race
#endif
}

static void *serve(void *argument) {
    int client = (int)(intptr_t)argument;
    char request = 0;
    while (read(client, &request, 1) == 1) {
        long answer = request == '?' ? peek() : count();
        if (write(client, &answer, sizeof answer) != sizeof answer) {
            break;
        }
    }
    return NULL;
}

int main(void) {
    for (intptr_t client; (client = accept(STDIN_FILENO, NULL, NULL)) >= 0;) {
        pthread_t thread;
        pthread_create(&thread, NULL, serve, (void *)client);
        pthread_detach(thread);
    }
    return 1;
}
