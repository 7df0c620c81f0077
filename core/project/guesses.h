// What can be guessed of how a folder with no compile database is built.
//
// Invariant: guesses serve only to read the sources, and never reach a build.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

typedef struct {
    StringVec header_folders; // Resolved. A header that is missing is looked for in these.
    bool has_config_header;   // The project's build defines HAVE_CONFIG_H.
} Guesses;

// Notes what the Autoconf script in this resolved folder, or in one just above it, tells.
void guesses_read_autoconf(Arena *arena, Guesses *guesses, const char *folder);
// The folder that has a header of this name, or NULL. Of several, that whose header is nearest
// to `user`.
const char *guesses_find_folder(Arena *arena, const Guesses *guesses, const char *name,
                                const char *user);
