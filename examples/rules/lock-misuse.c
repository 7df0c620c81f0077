#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int slots = 8;

int take_slot(void) {
    pthread_mutex_lock(&lock);
    if (slots == 0) {
        return -1; // Still holds `lock`.
    }
    int slot = --slots;
    pthread_mutex_unlock(&lock);
    return slot;
}
