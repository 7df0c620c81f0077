// Preprocessing a unit even though some of its headers are missing: each is taken to be empty.
#pragma once

#include "base/file.h"
#include "core/project/project.h"

typedef struct {
    FileContents text;
    StringVec search_path, missing_headers;
    const char *stand_in_folder; // Where the empty headers lay, or NULL.
    // Errors that were passed over because a missing header would explain them, or NULL.
    const char *complaints;
} Preprocessed;

bool preprocess_unit(Arena *arena, const char *compiler, const Unit *unit, Preprocessed *result,
                     Error *error);
