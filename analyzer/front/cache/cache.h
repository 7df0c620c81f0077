// The cache of lowered units: one file for each unit and set of flags.
//
// Invariant: the cache changes only how long a run takes. An entry that is stale, damaged or from
// another heddle or compiler is a miss, and one that can't be written is left out in silence. Any
// number of threads and processes may use one folder at once.
#pragma once

#include "analyzer/front/text/preprocess.h"

typedef struct Cache Cache;

// Creates nothing until there is something to store. Release it with cache_close.
Cache *cache_open(const char *out_dir, const char *compiler, const Overlay *overlay);
// If anything was stored, trims the folder to its limit.
void cache_close(Cache *cache);

// Gives the unit's encoded module, in `arena`, if none of its inputs has changed.
bool cache_find(Cache *cache, Arena *arena, const Unit *unit, FileContents *module);
// `source` is what the module was made from, after cache_open.
void cache_store(Cache *cache, const Unit *unit, const Preprocessed *source, FileContents module);
