// The folder for all that heddle writes unasked: builds, schedules and pictures.
#pragma once

#include "base/arena.h"
#include "base/error.h"

#define USUAL_OUT_DIR "heddle-out"

// Fails if the folder could never be created, without creating it.
bool out_dir_check(const char *out_dir, Error *error);
// Creates the folder and one inside it, whose path it returns; NULL on failure. A folder that
// heddle creates ignores itself in git; one of the user's own is left as it is.
const char *out_dir_open(Arena *arena, const char *out_dir, const char *inner, Error *error);
