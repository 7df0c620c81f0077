// Waits to be greeted. Its global has the name of one of greeter.c.
#include "dial.h"

int queued;

int main(int count, char **words) {
    char greeting = 0;
    int link = dial(words[count - 1]);
    ssize_t size = recv(link, &greeting, 1, 0);
    assert(size == 1 && greeting == 'h' && ++queued == 1);
    exit(0);
}
