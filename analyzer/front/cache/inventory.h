// What the file system holds, asked once a run however many units share a header.
//
// Invariant: any thread may call these at any time, and an answer never changes.
#pragma once

#include <stdbool.h>

#include "core/overlay.h"

typedef struct Inventory Inventory;

typedef struct {
    uint64_t digest;
    bool is_recent;         // It changed since the inventory began.
    StringVec probes;       // Of a file: the headers that it names in `__has_include`.
    bool has_hidden_inputs; // Of a file: it looks for a file whose name can't be read off its text.
} Sighting;

// Release it with inventory_destroy, which also ends the life of all sightings.
Inventory *inventory_create(const Overlay *overlay);
void inventory_destroy(Inventory *inventory);

// The digest covers the file's content, and where its links lead. The file may be missing.
Sighting inventory_file(Inventory *inventory, const char *path);
// The digest tells which of the folders hold a file of that name. `folders_id` stands for the list.
Sighting inventory_name(Inventory *inventory, const StringVec *folders, uint64_t folders_id,
                        const char *name);
// Looks again: whether the file is there, and has not changed since the inventory began.
bool inventory_is_settled(const Inventory *inventory, const char *path);
