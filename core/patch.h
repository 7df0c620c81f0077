// Edits to the user's files, and what can be made of them.
#pragma once

#include "base/file.h"
#include "base/text.h"
#include "core/location.h"

typedef struct {
    Location at;         // The range that it replaces, which may be empty.
    uint32_t start, end; // The same in bytes of the file.
    const char *text;
} Edit;

// Those that insert at one place do so in the order of the list.
typedef Vec(Edit) EditVec;

typedef struct {
    const char *title; // As "take `lock` around the uses of `hits`".
    EditVec edits;
    const char *checks; // A sentence on what it has passed.
} Patch;

typedef Vec(Patch) PatchVec;

// A file as it was read, which is what all offsets refer to.
typedef struct {
    const char *path;
    FileContents text;
} Original;

typedef Vec(Original) OriginalVec;

// Whether any two of the lists' edits replace the same bytes, or one inserts within another.
bool edits_collide(const EditVec *left, const EditVec *right);
// Those of the file, by position, and with those that touch made one.
EditVec edits_of_file(Arena *arena, const EditVec *edits, const char *path);
FileContents edits_apply(Arena *arena, const Original *original, const EditVec *edits);
// Where a line of the original stands afterwards.
uint32_t edits_move_line(const EditVec *edits, const Location *at);
// Adds a unified diff, in which the file is called `name`.
void edits_add_diff(Text *diff, const Original *original, const char *name, const EditVec *edits);
// Keeps the file's mode and owner. Fails, and leaves the file alone, if it is no longer the
// original.
bool edits_save(Arena *arena, const OriginalVec *originals, const EditVec *edits, Error *error);
