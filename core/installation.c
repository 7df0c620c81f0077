#include "core/installation.h"

#include "base/file.h"
#include "base/path.h"

const char *installed_file(Arena *arena, const char *name) {
    const char *home = path_directory(arena, path_resolve(arena, "/proc/self/exe"));
    const char *folder = path_join(arena, home, "lib/heddle");
    if (!file_is_directory(folder)) {
        folder = path_join(arena, home, "../lib/heddle");
    }
    return path_resolve(arena, path_join(arena, folder, name));
}
