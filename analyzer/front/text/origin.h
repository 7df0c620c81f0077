// Where preprocessed tokens stand in the user's own files, and how the user spelled them.
//
// A token of a macro's argument has its own place; one of a macro's body has the place of the
// macro's use. Files are read, and lines aligned, only when they are asked about.
#pragma once

#include "analyzer/front/text/lexer.h"
#include "core/project/project.h"

typedef struct Origins Origins;

// Both ends are included.
typedef struct {
    uint32_t first, last;
} TokenRange;

// Results live as long as `keep`, and all else as long as `scratch`.
Origins *origins_create(Arena *keep, Arena *scratch, const Unit *unit, const TokenStream *stream);
// In a system header, only the file and the line are given.
Location origin_location(Origins *origins, TokenRange range);
// The text as it is written, on one line; where no written text stands for just these tokens, the
// tokens themselves. A very long text is cut short.
const char *origin_spelling(Origins *origins, TokenRange range);
// The tokens themselves, whatever was written.
const char *origin_expansion(Origins *origins, TokenRange range);
// How many lines the unit's own file has.
uint32_t origin_count_lines(Origins *origins);
