// An editor's unsaved text, which heddle and the preprocessor read in place of the saved files.
//
// Invariant: the text stays in memory, and goes with the process. A NULL Overlay is an empty one.
#pragma once

#include "base/file.h"
#include "base/vec.h"

typedef struct Overlay Overlay;

// Release it with overlay_destroy. Returns NULL if heddle's installation is incomplete.
Overlay *overlay_create(Error *error);
void overlay_destroy(Overlay *overlay);
// The file must exist. `text` must outlive the overlay, and be followed by a NUL.
bool overlay_add(Overlay *overlay, const char *path, FileContents text, Error *error);

// Like file_read, whichever of its names the file is asked for by.
bool overlay_read(const Overlay *overlay, Arena *arena, const char *path, FileContents *contents,
                  Error *error);
// Adds the variables that make a compiler see the same.
void overlay_add_environment(const Overlay *overlay, Arena *arena, StringVec *environment);
