// Finds the places in C text where an annotation or an `#include` can go.
//
// `text` is a whole file, which ends with a NUL; the other arguments point into it.
#pragma once

#include <stdbool.h>

// Just past the declarator that has this name, and before any initialiser; or NULL.
const char *declarator_end(const char *name);
// Where the definition of the function with this name begins.
const char *definition_start(const char *text, const char *name);
// The start of a line before `limit` that no `#if` but an include guard governs, and that follows
// the last such `#include`.
const char *include_place(const char *text, const char *limit);
// Whether a backslash joins the line that starts here to the one before.
bool line_is_continued(const char *text, const char *line);
