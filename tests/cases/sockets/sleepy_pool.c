// A server whose worker lets go of the lock between its test and its wait, and so may sleep while
// a client's request lies unread.
#include "dial.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static int waiting_link;

static void *work(void *unused) {
    pthread_mutex_lock(&lock);
    while (!waiting_link) {
        pthread_mutex_unlock(&lock);
        pthread_mutex_lock(&lock);
        pthread_cond_wait(&has_work, &lock);
    }
    int link = waiting_link;
    pthread_mutex_unlock(&lock);
    while (recv(link, &(char){0}, 1, 0) == 1) {
        send(link, "1", 1, MSG_NOSIGNAL);
    }
    close(link);
    return unused;
}

int main(int count, char **words) {
    pthread_t worker;
    int listener = listen_on(words[count - 1]);
    pthread_create(&worker, NULL, work, NULL);
    for (;;) {
        int link = accept(listener, NULL, NULL);
        pthread_mutex_lock(&lock);
        waiting_link = link;
        pthread_cond_signal(&has_work);
        pthread_mutex_unlock(&lock);
    }
}
