// Whole files, and the directories that hold them.
//
// Invariant: a file that heddle writes appears whole or not at all.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

typedef struct {
    const char *data; // Followed by a NUL.
    size_t size;
} FileContents;

// Reads a regular file; a device or a pipe is an error, because it might never end.
bool file_read(Arena *arena, const char *path, FileContents *contents, Error *error);
bool file_write(const char *path, const void *data, size_t size, Error *error);
// Writes to an open descriptor, which `name` describes in the error.
bool file_write_all(int descriptor, const char *name, const void *data, size_t size, Error *error);
// Creates an empty file that can later be renamed to `path`. Returns its descriptor, or -1.
int file_create_beside(Arena *arena, const char *path, const char **created, Error *error);

bool file_exists(const char *path);
bool file_is_directory(const char *path);
// The names in a directory that are not hidden, sorted. On failure there are none.
bool directory_list(Arena *arena, const char *path, StringVec *names, Error *error);
// Creates the directory and any missing parents.
bool directory_create(const char *path, Error *error);
// Creates a directory of a new name inside `parent`. Returns NULL on failure.
const char *directory_create_scratch(Arena *arena, const char *parent, Error *error);
// Removes a directory that heddle made, with all in it. Symbolic links are not followed.
void directory_remove(const char *path);
