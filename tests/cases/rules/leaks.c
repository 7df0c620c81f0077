// Paths that keep a lock, beside functions that mean to.
#include <pthread.h>
#include <stdlib.h>

typedef struct {
    pthread_mutex_t lock;
    int used;
} Slot;

static Slot slots[4];
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static void take(Slot *slot) {
    pthread_mutex_lock(&slot->lock);
}

static void give(Slot *slot) {
    pthread_mutex_unlock(&slot->lock);
}

int through_wrappers(Slot *slot, int wanted) {
    take(slot);
    if (wanted < 0) {
        return -1; // expect: lock-misuse
    }
    slot->used = wanted;
    give(slot);
    return 0;
}

int past_the_cleanup(int wanted) {
    int result = 0;
    pthread_rwlock_wrlock(&table);
    if (wanted < 0) {
        result = -1;
        goto out; // expect: lock-misuse
    }
    pthread_rwlock_unlock(&table);
out:
    return result;
}

void round_the_loop(void) {
    for (int i = 0; i < 4; i++) {
        pthread_mutex_lock(&slots[i].lock);
        if (!slots[i].used) {
            slots[i].used = 9;
            continue; // expect: lock-misuse
        }
        slots[i].used--;
        pthread_mutex_unlock(&slots[i].lock);
    }
}

// Its caller releases what it finds.
static Slot *find_locked(int index) {
    pthread_mutex_lock(&slots[index].lock);
    if (slots[index].used) {
        return &slots[index];
    }
    pthread_mutex_unlock(&slots[index].lock);
    return NULL;
}

void found_and_released(int index) {
    Slot *slot = find_locked(index);
    if (slot) {
        slot->used = 0;
        give(slot);
    }
}

// Nothing is known of its callers, but its result says who has the lock.
int try_to_open(Slot *slot) {
    pthread_mutex_lock(&slot->lock);
    if (slot->used) {
        pthread_mutex_unlock(&slot->lock);
        return -1;
    }
    return 0;
}

void gives_up_or_dies(Slot *slot) {
    if (pthread_mutex_trylock(&slot->lock) != 0) {
        return;
    }
    if (slot->used < 0) {
        abort();
    }
    pthread_mutex_unlock(&slot->lock);
}
