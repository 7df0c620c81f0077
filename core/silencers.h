// ThreadSanitizer's suppression files: lines such as `race:logger_*`, each of which hides the
// findings with a function, file or variable of that name.
#pragma once

#include "base/error.h"
#include "core/finding.h"

typedef struct {
    const char *type, *pattern;
} Silencer;

typedef struct {
    Vec(Silencer) items;
    // What they have hidden. Other findings at the same lines may lack the call path that matched.
    Vec(struct Silenced) hidden;
} Silencers;

bool silencers_load(Arena *arena, const char *path, Silencers *silencers, Error *error);
// The file that $TSAN_OPTIONS names, or NULL.
const char *silencers_default_path(Arena *arena);
bool silencers_hide(Arena *arena, Silencers *silencers, const Finding *finding);
