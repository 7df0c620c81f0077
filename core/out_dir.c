#include "core/out_dir.h"

#include <errno.h>

#include "base/file.h"
#include "base/path.h"

bool out_dir_check(const char *out_dir, Error *error) {
    bool blocked = file_exists(out_dir) ? !file_is_directory(out_dir) : errno == ENOTDIR;
    return !blocked ||
           fail(error, "%s: a file is in the way of the output folder; name another with --out-dir",
                out_dir);
}

const char *out_dir_open(Arena *arena, const char *out_dir, const char *inner, Error *error) {
    bool is_new = !file_exists(out_dir);
    const char *path = path_join(arena, out_dir, inner);
    bool opened = out_dir_check(out_dir, error) && directory_create(path, error) &&
                  (!is_new || file_write(path_join(arena, out_dir, ".gitignore"), "*\n", 2, error));
    return opened ? path : NULL;
}
