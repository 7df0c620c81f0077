// GitHub's `primaryLocationLineHash`, the only fingerprint that code scanning uses.
#pragma once

#include "core/source_text.h"

// Starts as `(LineHashes){.sources = sources}`.
typedef struct {
    SourceText *sources;
    Interner paths;
    Vec(StringVec) files; // The hash of each line.
} LineHashes;

// NULL if the file or the line does not exist.
const char *line_hash(LineHashes *hashes, const char *path, uint32_t number);
