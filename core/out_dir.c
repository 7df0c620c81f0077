#include "core/out_dir.h"

#include <dirent.h>
#include <errno.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

bool out_dir_check(const char *out_dir, Error *error) {
    bool blocked = file_exists(out_dir) ? !file_is_directory(out_dir) : errno == ENOTDIR;
    return !blocked ||
           fail(error, "%s: a file is in the way of the output folder; name another with --out-dir",
                out_dir);
}

// Also if a run was cut short between making the usual folder and marking it.
static bool is_new(const char *out_dir) {
    if (!same_string(path_base_name(out_dir), USUAL_OUT_DIR)) {
        return !file_exists(out_dir);
    }
    DIR *listing = opendir(out_dir);
    bool is_empty = true;
    for (const struct dirent *entry; listing && is_empty && (entry = readdir(listing));) {
        is_empty = entry->d_name[0] == '.' && !starts_with(entry->d_name, ".git");
    }
    if (listing) {
        closedir(listing);
    }
    return is_empty;
}

const char *out_dir_open(Arena *arena, const char *out_dir, const char *inner, Error *error) {
    const char *path = path_join(arena, out_dir, inner);
    bool opened = out_dir_check(out_dir, error) &&
                  (!is_new(out_dir) ||
                   (directory_create(out_dir, error) &&
                    file_write(path_join(arena, out_dir, ".gitignore"), "*\n", 2, error))) &&
                  directory_create(path, error);
    return opened ? path : NULL;
}
