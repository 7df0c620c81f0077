// Which project a file belongs to, found as clangd finds it.
#pragma once

#include "base/arena.h"
#include "core/project/project.h"

// At most one of the last three is set. With none, the project is all that lies below the folder.
typedef struct {
    const char *folder; // Resolved, as are the others.
    const char *database, *flags_file, *lone_file;
} Site;

// Looks in the folder of `path`, which may be one itself, and in each above it. With nothing found
// the project is `root`, if that is not NULL and holds the path, and else a C file on its own.
bool site_find(Arena *arena, const char *path, const char *root, Site *site);
bool site_equals(const Site *left, const Site *right);
Site site_copy(Arena *arena, const Site *site);
