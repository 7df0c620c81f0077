#include "vscode/server/site.h"

#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "core/project/database.h"

static bool find_in(Arena *arena, const char *folder, Site *site) {
    const char *database = database_find(arena, folder);
    const char *flags = path_join(arena, folder, "compile_flags.txt");
    *site = (Site){folder, database, !database && file_exists(flags) ? flags : NULL};
    return site->database || site->flags_file;
}

// An editor that is started in the home folder may call that the root.
static bool is_too_wide(Arena *arena, const char *folder) {
    const char *home = getenv("HOME");
    return same_string(folder, "/") || (home && path_is_below(folder, path_resolve(arena, home)));
}

bool site_find(Arena *arena, const char *path, const char *root, Site *site) {
    const char *own_folder = file_is_directory(path) ? path : path_directory(arena, path);
    for (const char *folder = own_folder; strlen(folder) > 1;
         folder = path_directory(arena, folder)) {
        if (find_in(arena, folder, site) && (site->database || !is_too_wide(arena, folder))) {
            return true;
        }
    }
    if (root && path_is_below(root, path) && !is_too_wide(arena, root)) {
        *site = (Site){root};
        return true;
    }
    *site = (Site){own_folder, .lone_file = path};
    return is_c_file_name(path);
}

bool site_equals(const Site *left, const Site *right) {
    return same_string(left->folder, right->folder) &&
           same_string(left->database, right->database) &&
           same_string(left->flags_file, right->flags_file) &&
           same_string(left->lone_file, right->lone_file);
}

Site site_copy(Arena *arena, const Site *site) {
    Site copy = *site;
    const char **members[] = {&copy.folder, &copy.database, &copy.flags_file, &copy.lone_file};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        *members[i] = *members[i] ? arena_strdup(arena, *members[i]) : NULL;
    }
    return copy;
}
