// Halving an index, posting once more and reusing a handle each undo what kept threads apart.
#include <pthread.h>
#include <semaphore.h>

static int pairs[2], turns, result;
static sem_t turn;

static void *paired(void *arg) {
    pairs[(long)arg]++; // expect: data-race
    sem_wait(&turn);
    turns++; // expect: data-race
    sem_post(&turn);
    return NULL;
}

static void *reader(void *arg) {
    return result ? arg : NULL; // expect: data-race
}

int main(void) {
    pthread_t first[4];
    pthread_t second[4];
    sem_init(&turn, 0, 1);
    sem_post(&turn);
    for (long i = 0; i < 4; i++) {
        pthread_create(&first[i], NULL, paired, (void *)(i / 2));
        pthread_create(&second[i], NULL, reader, NULL);
    }
    pthread_create(&second[0], NULL, reader, NULL);
    for (int i = 0; i < 4; i++) {
        pthread_join(first[i], NULL);
        pthread_join(second[i], NULL);
    }
    result = 1; // expect: data-race
    return 0;
}
