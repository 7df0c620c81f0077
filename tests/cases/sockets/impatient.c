// Takes the answer of tally_server.c to be there at once, or after a timeout with -DWAIT=N.
#include "dial.h"

int main(int count, char **words) {
    char answer = 0;
    int link = dial(words[count - 1]);
    send(link, "a", 1, MSG_NOSIGNAL);
#ifdef WAIT
    poll(&(struct pollfd){link, POLLIN}, 1, WAIT);
#endif
    assert(recv(link, &answer, 1, MSG_DONTWAIT) == 1);
    return 0;
}
