#include "sarif/uri.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/uri.h"

const char *uri_root(Arena *arena) {
    const char *here = path_resolve(arena, ".");
    for (const char *folder = here; strlen(folder) > 1; folder = path_directory(arena, folder)) {
        if (file_exists(path_join(arena, folder, ".git"))) {
            return folder;
        }
    }
    return here;
}

const char *uri_root_of(Arena *arena, const Report *report) {
    return report->root ? report->root : uri_root(arena);
}

const char *uri_of_file(Arena *arena, const char *root, const char *file) {
    if (file[0] == '/' && !path_is_below(root, file)) {
        return file_uri_of_path(arena, file);
    }
    return percent_encode(arena, path_relative(arena, root, file));
}

const char *uri_of_folder(Arena *arena, const char *folder) {
    return arena_printf(arena, "%s%s", file_uri_of_path(arena, folder),
                        ends_with(folder, "/") ? "" : "/");
}

const char *uri_to_path(Arena *arena, const char *uri) {
    bool has_scheme = uri[strcspn(uri, ":/")] == ':';
    return has_scheme ? path_of_file_uri(arena, uri) : percent_decode(arena, uri);
}
