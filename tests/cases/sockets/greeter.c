// A server with a pool of one, which never ends. With -DSHY it lets the client speak first.
#include "dial.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static int queue[4], queued;

static void *work(void *unused) {
    for (;;) {
        pthread_mutex_lock(&lock);
        while (!queued) {
            pthread_cond_wait(&has_work, &lock);
        }
        int link = queue[--queued];
        pthread_mutex_unlock(&lock);
#ifdef SHY
        recv(link, &(char){0}, 1, 0);
#endif
        send(link, "h", 1, MSG_NOSIGNAL);
        close(link);
    }
    return unused;
}

int main(int count, char **words) {
    pthread_t worker;
    int listener = listen_on(words[count - 1]);
    pthread_create(&worker, NULL, work, NULL);
    for (;;) {
        int link = accept(listener, NULL, NULL);
        pthread_mutex_lock(&lock);
        queue[queued++] = link;
        pthread_cond_signal(&has_work);
        pthread_mutex_unlock(&lock);
    }
}
