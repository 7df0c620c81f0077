// The program's memory as one number: regions of flat bytes, hash-consed in small pages.
//
// Invariant: equal contents have equal roots, and a root stays valid for the whole search.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    REGION_COUNT = 512
};

// Makes the regions hold what the root stands for, dropping any changes that were not committed.
void store_load(int root);
int store_commit(void);
const uint8_t *store_bytes(unsigned region);
// The same bytes, with leave to change `size` of them from `offset` on.
uint8_t *store_change(unsigned number, size_t offset, size_t size);
void store_clear(unsigned number, size_t offset, size_t size);
