// Keeps the cache's folder within a size.
#pragma once

#include <stdint.h>

#define ENTRY_ENDING ".unit"

// Removes the entries that have gone unused the longest, and likewise what a killed run left half
// written. Files that heddle did not make are neither counted nor touched.
void cache_trim(const char *folder, uint64_t most_bytes);
