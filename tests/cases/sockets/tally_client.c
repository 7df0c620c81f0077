// Two threads each ask tally_server.c, on one connection or, with -DAPART, on their own. With
// -DEXPECTED=N, main takes its answer to be N.
#include "dial.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static char ask(int link, char request) {
    char answer = 0;
    pthread_mutex_lock(&lock);
    send(link, &request, 1, MSG_NOSIGNAL);
    recv(link, &answer, 1, 0);
    pthread_mutex_unlock(&lock);
    return answer;
}

static void *ask_too(void *link) {
    ask(*(int *)link, 'b');
    return NULL;
}

int main(int count, char **words) {
    pthread_t other;
    int links[2] = {dial(words[count - 1])};
#ifdef APART
    links[1] = dial(words[count - 1]);
#else
    links[1] = links[0];
    ask(links[0], '-');
#endif
    pthread_create(&other, NULL, ask_too, &links[1]);
    char answer = ask(links[0], 'a');
#ifdef EXPECTED
    assert(answer == '0' + EXPECTED);
#endif
    return pthread_join(other, NULL) + (answer == 0);
}
