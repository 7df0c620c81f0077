// Each thread asks tally_server.c on two connections, under one lock, so its tallies are
// neighbours.
#include "dial.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static char ask(int link) {
    char answer = 0;
    send(link, "a", 1, MSG_NOSIGNAL);
    recv(link, &answer, 1, 0);
    return answer;
}

static void *ask_twice(void *port) {
    int links[] = {dial(port), dial(port)};
    pthread_mutex_lock(&lock);
    char first = ask(links[0]);
    char second = ask(links[1]);
    pthread_mutex_unlock(&lock);
    assert(second == first + 1);
    return NULL;
}

int main(int count, char **words) {
    pthread_t other;
    pthread_create(&other, NULL, ask_twice, words[count - 1]);
    ask_twice(words[count - 1]);
    return pthread_join(other, NULL);
}
