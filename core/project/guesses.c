#include "core/project/guesses.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MOST_LEVELS_UP = 2
};

static bool asks_for_config_header(Arena *arena, const char *folder, const char *script) {
    FileContents text;
    Error absent;
    return file_read(arena, path_join(arena, folder, script), &text, &absent) &&
           (strstr(text.data, "AC_CONFIG_HEADER") || strstr(text.data, "AM_CONFIG_HEADER"));
}

void guesses_read_autoconf(Arena *arena, Guesses *guesses, const char *folder) {
    for (int level = 0; level <= MOST_LEVELS_UP && !guesses->has_config_header; level++) {
        if (asks_for_config_header(arena, folder, "configure.ac") ||
            asks_for_config_header(arena, folder, "configure.in")) {
            guesses->has_config_header = true;
            vec_push(arena, &guesses->header_folders, folder);
        }
        folder = path_directory(arena, folder);
    }
}

static size_t count_folders(const char *path) {
    size_t count = 0;
    for (; *path; path++) {
        count += *path == '/';
    }
    return count;
}

const char *guesses_find_folder(Arena *arena, const Guesses *guesses, const char *name,
                                const char *user) {
    const char *home = path_directory(arena, user);
    const char *nearest = NULL;
    size_t fewest_steps = SIZE_MAX;
    vec_each(folder, &guesses->header_folders) {
        const char *path = path_join(arena, *folder, name);
        if (!file_exists(path) || file_is_directory(path)) {
            continue;
        }
        size_t steps = count_folders(path_relative(arena, home, path));
        if (steps < fewest_steps) {
            nearest = *folder;
            fewest_steps = steps;
        }
    }
    return nearest;
}
