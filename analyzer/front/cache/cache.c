#include "analyzer/front/cache/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/front/cache/inputs.h"
#include "analyzer/front/cache/trim.h"
#include "base/hash.h"
#include "base/path.h"
#include "core/installation.h"
#include "core/out_dir.h"

#define FOLDER_NAME "cache"
#define MOST_CACHE_BYTES ((uint64_t)512 << 20)

static const char format[8] = "heddle\0\1"; // The last byte is the version.

// The inputs follow, and then the module.
typedef struct {
    char format[8];
    uint64_t key;      // Of the tools, the unit and its flags.
    uint64_t digest;   // Of the inputs.
    uint64_t checksum; // Of the digest and of all that follows.
} EntryHeader;

struct Cache {
    Arena *arena;
    const char *out_dir, *folder;
    uint64_t tools;
    Inventory *inventory;
    pthread_mutex_t lock; // Guards the arena and the two below.
    bool has_tried_folder, has_folder;
};

static uint64_t hash_program(Arena *arena, const char *path, uint64_t hash) {
    struct stat status;
    if (!path || stat(path, &status) != 0) {
        return hash;
    }
    hash = hash_combine(hash_string(path_resolve(arena, path), hash), (uint64_t)status.st_size);
    return hash_bytes(&status.st_mtim, sizeof status.st_mtim, hash);
}

static uint64_t hash_tools(Arena *arena, const char *compiler) {
    // What gcc and clang read that can change their output.
    static const char *const variables[] = {
        "CPATH",   "C_INCLUDE_PATH",    "GCC_EXEC_PREFIX",     "COMPILER_PATH",
        "SDKROOT", "SOURCE_DATE_EPOCH", "CCC_OVERRIDE_OPTIONS"};
    uint64_t hash = hash_string(HEDDLE_VERSION, hash_string(compiler, 0));
    hash = hash_program(arena, "/proc/self/exe", hash);
    hash = hash_program(arena, path_find_program(arena, compiler), hash);
    hash = hash_string(installed_file(arena, "public"), hash);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        hash = value ? hash_string(value, hash) : hash_combine(hash, i);
    }
    return hash;
}

Cache *cache_open(const char *out_dir, const char *compiler, const Overlay *overlay) {
    Arena *arena = arena_create();
    Cache *cache = arena_new(arena, Cache);
    *cache = (Cache){arena, out_dir, path_join(arena, out_dir, FOLDER_NAME),
                     hash_tools(arena, compiler), inventory_create(overlay)};
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void cache_close(Cache *cache) {
    if (cache->has_folder) {
        cache_trim(cache->folder, MOST_CACHE_BYTES);
    }
    pthread_mutex_destroy(&cache->lock);
    inventory_destroy(cache->inventory);
    arena_destroy(cache->arena);
}

static uint64_t hash_unit(const Unit *unit) {
    uint64_t hash = hash_string(unit->path, hash_string(unit->directory, 0));
    vec_each(flag, &unit->flags) {
        hash = hash_string(*flag, hash);
    }
    return hash;
}

static uint64_t hash_guesses(const Guesses *guesses, uint64_t hash) {
    for (uint32_t i = 0; guesses && i < guesses->header_folders.count; i++) {
        hash = hash_string(guesses->header_folders.items[i], hash);
    }
    return hash_combine(hash, guesses && guesses->has_config_header);
}

// The name leaves out all that changes from run to run, so that a new entry replaces a stale one.
static const char *entry_path(const Cache *cache, Arena *arena, const Unit *unit) {
    return arena_printf(arena, "%s/%016" PRIx64 ENTRY_ENDING, cache->folder, hash_unit(unit));
}

static EntryHeader header_for(const Cache *cache, const Unit *unit, uint64_t digest,
                              FileContents entry) {
    EntryHeader header = {
        .key = hash_guesses(unit->guesses, hash_combine(cache->tools, hash_unit(unit))),
        .digest = digest,
        .checksum = hash_bytes(entry.data + sizeof header, entry.size - sizeof header, digest),
    };
    memcpy(header.format, format, sizeof format);
    return header;
}

static bool read_entry(Cache *cache, Arena *arena, const Unit *unit, FileContents *module) {
    const char *path = entry_path(cache, arena, unit);
    struct stat status;
    FileContents entry;
    Error ignored;
    EntryHeader header;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (uint64_t)status.st_size > MOST_CACHE_BYTES || !file_read(arena, path, &entry, &ignored) ||
        entry.size < sizeof header) {
        return false;
    }
    memcpy(&header, entry.data, sizeof header);
    EntryHeader wanted = header_for(cache, unit, header.digest, entry);
    if (memcmp(&header, &wanted, sizeof header) != 0) {
        return false;
    }
    ByteReader reader = bytes_reader(entry.data + sizeof header, entry.size - sizeof header);
    Inputs inputs = inputs_decode(arena, &reader);
    if (reader.failed || inputs_digest(cache->inventory, &inputs) != header.digest) {
        return false;
    }
    *module = (FileContents){(const char *)reader.next, (size_t)(reader.end - reader.next)};
    utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW); // Trimming spares what is in use.
    return true;
}

bool cache_find(Cache *cache, Arena *arena, const Unit *unit, FileContents *module) {
    Arena *own = arena_create();
    bool is_found = read_entry(cache, own, unit, module);
    if (is_found) {
        arena_adopt(arena, own);
    } else {
        arena_destroy(own);
    }
    return is_found;
}

static bool open_folder(Cache *cache) {
    Error ignored;
    pthread_mutex_lock(&cache->lock);
    if (!cache->has_tried_folder) {
        cache->has_tried_folder = true;
        cache->has_folder = out_dir_open(cache->arena, cache->out_dir, FOLDER_NAME, &ignored);
    }
    bool has_folder = cache->has_folder;
    pthread_mutex_unlock(&cache->lock);
    return has_folder;
}

// Unlike file_write, this replaces a link or a pipe, and never writes through one.
static void write_entry(Arena *arena, const char *path, const Text *entry) {
    Error ignored;
    const char *temporary = NULL;
    int descriptor = file_create_beside(arena, path, &temporary, &ignored);
    if (descriptor < 0) {
        return;
    }
    bool is_written = file_write_all(descriptor, path, entry->data, entry->length, &ignored);
    if (close(descriptor) != 0 || !is_written || rename(temporary, path) != 0) {
        unlink(temporary);
    }
}

void cache_store(Cache *cache, const Unit *unit, const Preprocessed *source, FileContents module) {
    Arena *arena = arena_create();
    Inputs inputs;
    uint64_t digest = 0;
    if (open_folder(cache) &&
        inputs_collect(arena, cache->inventory, unit, source, &inputs, &digest)) {
        Text entry = {.arena = arena};
        EntryHeader header = {0};
        text_add_bytes(&entry, &header, sizeof header);
        inputs_encode(&inputs, &entry);
        text_add_bytes(&entry, module.data, module.size);
        header = header_for(cache, unit, digest, (FileContents){entry.data, entry.length});
        memcpy(entry.data, &header, sizeof header);
        write_entry(arena, entry_path(cache, arena, unit), &entry);
    }
    arena_destroy(arena);
}
