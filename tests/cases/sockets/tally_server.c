// A peer that answers each byte with how many it has had, over all connections. Its options make
// it misbehave.
#include <signal.h>

#include "dial.h"

int main(int count, char **words) {
    struct pollfd links[8] = {{listen_on(words[count - 1]), POLLIN}};
    nfds_t link_count = 1;
    char tally = '0';
    while (poll(links, link_count, 500) > 0) {
        for (nfds_t i = 1; i < link_count; i++) {
            char byte;
            if (links[i].revents && recv(links[i].fd, &byte, 1, 0) != 1) {
                links[i].fd = -1;
            } else if (links[i].revents) {
                printf("got %c\n", byte);
                fflush(stdout);
#if defined(SILENT)
                continue;
#elif defined(DIES)
                raise(SIGSEGV);
#elif defined(FLOODS)
                while (send(links[i].fd, words[0], strlen(words[0]), 0) > 0) {
                }
#elif defined(TELLS_PID)
                tally = (char)getpid();
#elif defined(SLOW)
                usleep(300000);
#endif
                send(links[i].fd, &(char){++tally}, 1, 0);
            }
        }
        if (links[0].revents && link_count < 8) {
            links[link_count++] = (struct pollfd){accept(links[0].fd, NULL, NULL), POLLIN};
        }
    }
    return 1;
}
