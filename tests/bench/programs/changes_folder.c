// No snapshot can put back the working directory, so each explored run of this is a fork.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_int count;

static void *add(void *unused) {
    count++;
    return unused;
}

int main(void) {
    pthread_t first;
    pthread_t second;
    pthread_create(&first, NULL, add, NULL);
    pthread_create(&second, NULL, add, NULL);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    return chdir(".");
}
