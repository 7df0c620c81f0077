#include "analyzer/front/cache/trim.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
    BLOCK_SIZE = 4096 // What even a tiny file takes of a disk.
};

typedef struct {
    const char *name;
    struct timespec used;
    uint64_t size;
} Stored;

static bool is_ours(const char *name) {
    size_t digits = strspn(name, "0123456789abcdef");
    return (digits == 2 * sizeof(uint64_t) && same_string(name + digits, ENTRY_ENDING)) ||
           (starts_with(name, ".heddle-") && ends_with(name, ".tmp"));
}

static int compare_newest_first(const void *left, const void *right) {
    const struct timespec *first = &((const Stored *)left)->used;
    const struct timespec *second = &((const Stored *)right)->used;
    return first->tv_sec != second->tv_sec ? COMPARE(second->tv_sec, first->tv_sec)
                                           : COMPARE(second->tv_nsec, first->tv_nsec);
}

void cache_trim(const char *folder, uint64_t most_bytes) {
    DIR *listing = opendir(folder);
    if (!listing) {
        return;
    }
    Arena *arena = arena_create();
    Vec(Stored) all = {0};
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat status;
        if (is_ours(entry->d_name) &&
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
            uint64_t blocks = ((uint64_t)status.st_size + BLOCK_SIZE - 1) / BLOCK_SIZE;
            vec_push(arena, &all,
                     (Stored){arena_strdup(arena, entry->d_name), status.st_mtim,
                              (blocks ? blocks : 1) * BLOCK_SIZE});
        }
    }
    vec_sort(&all, compare_newest_first);
    uint64_t total = 0;
    vec_each(stored, &all) {
        total += stored->size;
        if (total > most_bytes) {
            unlinkat(dirfd(listing), stored->name, 0);
        }
    }
    closedir(listing);
    arena_destroy(arena);
}
