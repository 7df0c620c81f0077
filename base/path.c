#include "base/path.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"

const char *path_join(Arena *arena, const char *directory, const char *path) {
    if (path[0] == '/') {
        return arena_strdup(arena, path);
    }
    return arena_printf(arena, "%s%s%s", directory, ends_with(directory, "/") ? "" : "/", path);
}

const char *path_directory(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return ".";
    }
    return slash == path ? "/" : arena_strndup(arena, path, (size_t)(slash - path));
}

const char *path_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_resolve(Arena *arena, const char *path) {
    char *resolved = realpath(path, NULL); // Not on the stack, as each part of the path recurses.
    if (resolved) {
        path = arena_strdup(arena, resolved);
        free(resolved);
        return path;
    }
    if (strcmp(path, ".") == 0 || strlen(path) >= PATH_MAX) {
        return arena_strdup(arena, path);
    }
    const char *directory = path_resolve(arena, path_directory(arena, path));
    const char *name = path_base_name(path);
    if (strcmp(name, "..") == 0) {
        return path_directory(arena, directory);
    }
    return name[0] == '\0' || strcmp(name, ".") == 0 ? directory
                                                     : path_join(arena, directory, name);
}

bool path_is_below(const char *directory, const char *path) {
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    return strncmp(directory, path, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

const char *path_relative(Arena *arena, const char *directory, const char *path) {
    if (directory[0] != '/' || path[0] != '/') {
        return path;
    }
    StringVec parts = {0};
    while (!path_is_below(directory, path)) {
        vec_push(arena, &parts, "..");
        directory = path_directory(arena, directory);
    }
    const char *rest = path + strlen(directory);
    rest += rest[0] == '/';
    if (rest[0]) {
        vec_push(arena, &parts, rest);
    }
    return parts.count ? strings_join(arena, &parts, "/") : ".";
}

const char *path_for_display(Arena *arena, const char *path) {
    const char *here = path_resolve(arena, ".");
    return path_is_below(here, path) ? path_relative(arena, here, path) : path;
}

const char *path_temporary(void) {
    const char *named = environment_value("TMPDIR");
    return named ? named : "/tmp";
}

static bool is_executable(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *path_find_program(Arena *arena, const char *name) {
    if (strchr(name, '/')) {
        return is_executable(name) ? name : NULL;
    }
    const char *entry = getenv("PATH");
    for (entry = entry ? entry : "/usr/bin:/bin";; entry++) {
        size_t length = strcspn(entry, ":");
        const char *path =
            path_join(arena, length ? arena_strndup(arena, entry, length) : ".", name);
        if (is_executable(path)) {
            return path;
        }
        entry += length;
        if (!*entry) {
            return NULL;
        }
    }
}
