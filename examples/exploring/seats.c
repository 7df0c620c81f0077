// Two clerks sell the last seat. Every access is locked, so there is no data race; but the check
// and the sale are two critical sections.
#include <assert.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int seats = 1;

static int seats_left(void) {
    pthread_mutex_lock(&lock);
    int count = seats;
    pthread_mutex_unlock(&lock);
    return count;
}

static void *clerk(void *unused) {
    if (seats_left() > 0) {
        pthread_mutex_lock(&lock);
        usleep(100); // Prints the ticket.
        seats--;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

int main(void) {
    pthread_t first;
    pthread_t second;
    pthread_create(&first, NULL, clerk, NULL);
    pthread_create(&second, NULL, clerk, NULL);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
    assert(seats >= 0);
    return 0;
}
