// The locks and the like that lie in memory, and their numbers in Promela's `_sync`.
#include <pthread.h>
#include <string.h>

#include "inner.h"
#include "table.h"

enum {
    SYNC_MARK = 0x5A // The first byte of a lock or the like that is in use.
};

static Table sync_objects = {.fixed_size = sizeof(Word)};

// The objects that the model names come first, in the order of their numbers.
static int placed_sync_objects;

void model_place_sync_object(Word address, int number) {
    Word key = address ? address : -1 - number;
    table_number(&sync_objects, &key, sizeof key);
    placed_sync_objects = number < placed_sync_objects ? placed_sync_objects : number + 1;
}

int model_sync_object(Word address, int site, int *is_new) {
    const char *mark = object_access(address, 1, MODE_SYNC, site);
    int number = (int)table_number(&sync_objects, &address, sizeof address) - 1;
    if (number >= model_settings.sync_room) {
        model_refute(GUESS_SYNC_OBJECTS, 0);
        model_fail(LIMIT_SYNC_OBJECTS, site);
    }
    *is_new = number >= placed_sync_objects && *mark != SYNC_MARK;
    if (*is_new) {
        model_fill(address, (char[]){SYNC_MARK}, 1);
    }
    return number;
}

static int int_within(Word address, size_t offset) {
    size_t size = 0;
    const char *bytes = object_rest(address, &size, 0);
    int value = 0;
    memcpy(&value, bytes + offset, size >= offset + sizeof value ? sizeof value : 0);
    return value;
}

int model_mutex_kind(Word address) {
    return int_within(address, offsetof(pthread_mutex_t, __data.__kind)) % 3;
}

int model_rwlock_kind(Word address) {
    return int_within(address, offsetof(pthread_rwlock_t, __data.__flags)) == 2 ? PREFERS_WRITERS
                                                                                : READER_WRITER;
}
