// A slot is cleared after its descriptor is closed, by when the number may be another connection's.
#include "dial.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_open[16];

static void mark(int descriptor, bool state) {
    pthread_mutex_lock(&lock);
    is_open[descriptor] = state;
    pthread_mutex_unlock(&lock);
}

static void *finish(void *descriptor) {
    close(*(int *)descriptor);
    mark(*(int *)descriptor, false);
    return NULL;
}

int main(void) {
    pthread_t closer;
    int first = socket(AF_INET, SOCK_STREAM, 0);
    mark(first, true);
    pthread_create(&closer, NULL, finish, &first);
    int second = socket(AF_INET, SOCK_STREAM, 0);
    mark(second, true);
    pthread_join(closer, NULL);
    assert(is_open[second]); // expect: assertion
    return 0;
}
