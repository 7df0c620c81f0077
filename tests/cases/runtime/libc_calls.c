// Races that happen inside the C library, on the program's behalf.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static char copied[32], printed[32];

static void *worker(void *argument) {
    char words[] = "a b";
    memcpy(copied, "abc", 4);                    // expect: data-race
    snprintf(printed, sizeof printed, "%d", 12); // expect: data-race
    return strtok(words, " ") ? argument : NULL; // expect: data-race
}

int main(void) {
    pthread_t thread;
    char words[] = "c d";
    pthread_create(&thread, NULL, worker, NULL);
    size_t length = strlen(copied);        // expect: data-race
    int order = strcmp(printed, "12");     // expect: data-race
    const char *word = strtok(words, " "); // expect: data-race
    pthread_join(thread, NULL);
    return length > 3 && order != 0 && word;
}
