// Waits for greeter.c between two calls of `strtok`, whose state is its process's own.
#include "dial.h"

int main(int count, char **words) {
    char list[] = {words[1][0], ',', words[1][0], '\0'};
    int link = dial(words[count - 1]);
    const char *first = strtok(list, ",");
    recv(link, &(char){0}, 1, 0);
    const char *second = strtok(NULL, ",");
    assert(second && strcmp(first, second) == 0);
    return 0;
}
