// Calling the user's C compiler.
#pragma once

#include "base/file.h"
#include "base/process.h"
#include "core/project/project.h"

// `named` if it is not NULL, else $HEDDLE_CC, else `cc`.
const char *compiler_choose(const char *named);
bool compiler_check_present(Arena *arena, const char *compiler, Error *error);

// The unit as the preprocessor leaves it, with line markers; an .i file is taken as it is. Time,
// memory and output are bounded, because macros can grow without end. The error names the unit.
// After errors that the compiler read on past, such as `#error`, `text` is set all the same.
bool compiler_preprocess(Arena *arena, const char *compiler, const Unit *unit, FileContents *text,
                         Error *error);
// The same, but the text also repeats each `#include`, and `search_path` receives the folders that
// headers are looked for in, with those that don't exist. It stays empty if the compiler won't
// tell.
bool compiler_trace_includes(Arena *arena, const char *compiler, const Unit *unit,
                             FileContents *text, StringVec *search_path, Error *error);
// Why a compiler failed, for a message: its first errors, or how it ended.
const char *compiler_complaint(Arena *arena, const ProcessResult *result);
// Whether it says that the disk is full, or a file too large.
bool compiler_lacks_room(const char *complaint);
