// Asks tally_server.c, while a reader takes the answers. With -DHASTY it waits without looking
// whether the answer has come. With -DLISTENS it waits for more answers for ever.
#include "dial.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t answered = PTHREAD_COND_INITIALIZER;
static int connection, answers;

static void *read_answers(void *unused) {
    while (recv(connection, &(char){0}, 1, 0) == 1) {
        pthread_mutex_lock(&lock);
        answers++;
        pthread_cond_signal(&answered);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(int count, char **words) {
    pthread_t reader;
    connection = dial(words[count - 1]);
    pthread_create(&reader, NULL, read_answers, NULL);
    send(connection, "a", 1, MSG_NOSIGNAL);
    pthread_mutex_lock(&lock);
#ifdef HASTY
    pthread_cond_wait(&answered, &lock);
#endif
    while (!answers) {
        pthread_cond_wait(&answered, &lock);
    }
    pthread_mutex_unlock(&lock);
#ifndef LISTENS
    shutdown(connection, SHUT_RDWR);
#endif
    pthread_join(reader, NULL);
    return 0;
}
