// Compile databases (compile_commands.json).
//
// Invariant: a database is not trusted. Only preprocessor, language and layout flags are taken from
// it: never its compiler, and no flag that loads code or writes a file.
#pragma once

#include "core/project/project.h"

#define DATABASE_NAME "compile_commands.json"

// The database in the folder or in its `build`, or NULL. A NULL folder is the working directory.
const char *database_find(Arena *arena, const char *folder);
// Appends the entries for C files, in the report's arena.
bool database_read(const char *path, UnitVec *units, Report *report, Error *error);

// The flags of clangd's compile_flags.txt, which has one on each line and holds for all files.
bool database_read_flags(Arena *arena, const char *path, StringVec *flags, Error *error);

bool is_c_file_name(const char *path);
// Whether the word after this flag is a file or folder.
bool flag_takes_path(const char *flag);
