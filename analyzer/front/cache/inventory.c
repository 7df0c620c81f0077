#include "analyzer/front/cache/inventory.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

struct Inventory {
    Arena *arena;
    const Overlay *overlay;
    struct timespec start;
    pthread_mutex_t lock; // Guards the arena and all below.
    IntMap by_question;
    Vec(Sighting) sightings;
};

Inventory *inventory_create(const Overlay *overlay) {
    Arena *arena = arena_create();
    Inventory *inventory = arena_new(arena, Inventory);
    inventory->arena = arena;
    inventory->overlay = overlay;
    clock_gettime(CLOCK_REALTIME, &inventory->start);
    pthread_mutex_init(&inventory->lock, NULL);
    return inventory;
}

void inventory_destroy(Inventory *inventory) {
    pthread_mutex_destroy(&inventory->lock);
    arena_destroy(inventory->arena);
}

static bool recall(Inventory *inventory, uint64_t question, Sighting *sighting) {
    uint32_t index = 0;
    pthread_mutex_lock(&inventory->lock);
    bool is_known = int_map_get(&inventory->by_question, question, &index);
    if (is_known) {
        *sighting = inventory->sightings.items[index];
    }
    pthread_mutex_unlock(&inventory->lock);
    return is_known;
}

// If another thread was quicker, its answer stands.
static Sighting remember(Inventory *inventory, uint64_t question, Sighting sighting) {
    Arena *arena = inventory->arena;
    pthread_mutex_lock(&inventory->lock);
    uint32_t index =
        int_map_get_or_put(arena, &inventory->by_question, question, inventory->sightings.count);
    if (index == inventory->sightings.count) {
        StringVec probes = {0};
        vec_each(probe, &sighting.probes) {
            vec_push(arena, &probes, arena_strdup(arena, *probe));
        }
        sighting.probes = probes;
        vec_push(arena, &inventory->sightings, sighting);
    }
    sighting = inventory->sightings.items[index];
    pthread_mutex_unlock(&inventory->lock);
    return sighting;
}

// The change time, unlike the modification time, can't be set back.
static bool is_recent(const Inventory *inventory, const struct stat *status) {
    return status->st_ctim.tv_sec != inventory->start.tv_sec
               ? status->st_ctim.tv_sec > inventory->start.tv_sec
               : status->st_ctim.tv_nsec >= inventory->start.tv_nsec;
}

bool inventory_is_settled(const Inventory *inventory, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && !is_recent(inventory, &status);
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t\r\n\\");
}

// `#define __has_include(x) 0` is a common stand-in for old compilers.
static bool is_being_defined(const char *start, const char *word) {
    while (word > start && (word[-1] == ' ' || word[-1] == '\t')) {
        word--;
    }
    return word - start >= (ptrdiff_t)strlen("define") &&
           starts_with(word - strlen("define"), "define");
}

static void find_probes(Arena *arena, FileContents file, Sighting *sighting) {
    static const char word[] = "__has_include";
    const char *end = file.data + file.size;
    for (const char *next = file.data;
         (next = memmem(next, (size_t)(end - next), word, strlen(word))); next++) {
        const char *open = skip_blanks(next + strspn(next, "_abcdefghijklmnopqrstuvwxyz"));
        if (*open != '(' || is_being_defined(file.data, next)) {
            continue;
        }
        const char *name = skip_blanks(open + 1);
        if (*name == '"' || *name == '<') {
            vec_push(arena, &sighting->probes,
                     arena_strndup(arena, name + 1, strcspn(name + 1, "\">\n")));
        } else {
            sighting->has_hidden_inputs |= *name != ')';
        }
    }
    sighting->has_hidden_inputs |= memmem(file.data, file.size, "#embed", strlen("#embed")) != NULL;
}

Sighting inventory_file(Inventory *inventory, const char *path) {
    uint64_t question = hash_string(path, 0);
    Sighting sighting = {0};
    if (recall(inventory, question, &sighting)) {
        return sighting;
    }
    Arena *scratch = arena_create();
    FileContents file;
    Error ignored;
    struct stat status;
    if (overlay_read(inventory->overlay, scratch, path, &file, &ignored)) {
        sighting.digest =
            hash_bytes(file.data, file.size, hash_string(path_resolve(scratch, path), 0));
        sighting.is_recent = stat(path, &status) != 0 || is_recent(inventory, &status);
        find_probes(scratch, file, &sighting);
    }
    sighting = remember(inventory, question, sighting);
    arena_destroy(scratch);
    return sighting;
}

Sighting inventory_name(Inventory *inventory, const StringVec *folders, uint64_t folders_id,
                        const char *name) {
    uint64_t question = hash_string(name, folders_id | 1);
    Sighting sighting = {0};
    if (recall(inventory, question, &sighting)) {
        return sighting;
    }
    Arena *scratch = arena_create();
    vec_each(folder, folders) {
        struct stat status;
        bool is_there =
            stat(path_join(scratch, *folder, name), &status) == 0 && !S_ISDIR(status.st_mode);
        sighting.digest = hash_combine(sighting.digest, is_there + 1);
        sighting.is_recent |= is_there && is_recent(inventory, &status);
    }
    arena_destroy(scratch);
    return remember(inventory, question, sighting);
}
