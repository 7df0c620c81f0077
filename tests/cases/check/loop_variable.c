// Passing the address of the loop's counter shares it with every thread.
#include <pthread.h>
#include <stdio.h>

static void *worker(void *arg) {
    printf("%d\n", *(int *)arg); // expect: data-race
    return NULL;
}

int main(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) { // expect: data-race
        pthread_create(&threads[i], NULL, worker, &i);
    }
    pthread_exit(NULL);
}
