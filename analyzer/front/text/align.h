// Aligns the tokens that the preprocessor put out for some lines with the tokens written there.
//
// The preprocessor does not say which names were macros. A word that is missing from its output
// must be one, and stands for a balanced run of tokens; inside that run, the macro's arguments are
// found again by their text.
#pragma once

#include "analyzer/front/text/token.h"
#include "base/arena.h"

typedef struct {
    uint64_t key; // Equal for tokens with the same text.
    TokenKind kind;
    uint32_t line;
} AlignedToken;

typedef struct {
    const AlignedToken *items;
    uint32_t count;
} AlignedTokens;

// Where an output token comes from, as indexes of written tokens.
typedef struct {
    uint32_t first, last; // The token itself if it is exact, else the whole use of a macro.
    bool is_exact;
    bool starts_expansion, ends_expansion;
} Provenance;

// Fills one Provenance for each output token. `written` is not empty. Takes time in proportion to
// the tokens: where matching would take longer, the result is coarser.
void align_tokens(Arena *scratch, AlignedTokens written, AlignedTokens output, Provenance *result);
