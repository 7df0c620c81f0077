// Memory-bound work: threads smooth their own rows of a grid, and meet at a barrier.
#include <pthread.h>
#include <stdint.h>

enum {
    THREADS = 2,
    SIDE = 512,
    ROUNDS = 100,
};

static float grids[2][SIDE + 2][SIDE + 2];
static pthread_barrier_t barrier;

static void *smooth(void *argument) {
    int first = 1 + (int)(intptr_t)argument * (SIDE / THREADS);
    for (int round = 0; round < ROUNDS; round++) {
        float(*from)[SIDE + 2] = grids[round % 2];
        for (int row = first; row < first + SIDE / THREADS; row++) {
            for (int column = 1; column <= SIDE; column++) {
                grids[1 - round % 2][row][column] =
                    (from[row - 1][column] + from[row + 1][column] + from[row][column - 1] +
                     from[row][column + 1] + 1) /
                    4;
            }
        }
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (intptr_t i = 0; i < THREADS; i++) {
        pthread_create(&threads[i], NULL, smooth, (void *)i);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    return grids[0][SIDE / 2][SIDE / 2] <= 0;
}
