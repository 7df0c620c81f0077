// Preprocessing a unit even though some of its headers are missing: each is looked for in the
// folders that the user named, and else taken to be empty.
#pragma once

#include "base/file.h"
#include "core/project/project.h"

typedef struct {
    const char *name;   // As the `#include` has it.
    const char *folder; // Where it was found by guessing, or NULL.
} ReplacedHeader;

typedef struct {
    FileContents text;
    StringVec search_path;
    Vec(ReplacedHeader) replaced_headers;
    const char *stand_in_folder; // Where the empty headers lay, or NULL.
    // Errors that were passed over because a missing header would explain them, or NULL.
    const char *complaints;
} Preprocessed;

bool preprocess_unit(Arena *arena, const char *compiler, const Unit *unit, Preprocessed *result,
                     Error *error);
// Whether the file lies in a guessed folder. The line markers wrongly call it a system header.
bool preprocessed_is_guessed(const Preprocessed *source, const char *path);
// Whether names may be undeclared for want of a header.
bool preprocessed_lacks_headers(const Preprocessed *source);
