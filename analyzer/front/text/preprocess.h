// Preprocessing a unit even though some of its headers are missing: each is taken to be empty.
#pragma once

#include "base/file.h"
#include "core/project/project.h"

// Appends to `missing` the names of the headers that were not found.
bool preprocess_unit(Arena *arena, const char *compiler, const Unit *unit, FileContents *text,
                     StringVec *missing, Error *error);
