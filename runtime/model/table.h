// Numbering distinct byte strings, for as long as the search runs. A zeroed Table is empty.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct TableSlot {
        uint32_t hash, number;
    } * slots;
    uint32_t count, slot_count;
    uint8_t *data;
    size_t data_size, data_room;
    size_t *starts; // Unless all strings are `fixed_size` long.
    size_t starts_room;
    size_t fixed_size;
} Table;

// Numbers start at 1, so a string is new if its number is above the count before the call.
uint32_t table_number(Table *table, const void *bytes, size_t size);
// Valid until the table next grows.
const void *table_bytes(const Table *table, uint32_t number);
size_t table_size(const Table *table, uint32_t number);

// Makes an array hold at least `needed` bytes, of which the added ones are zero.
void *room_for(void *array, size_t *room, size_t needed);
// Zeroed address space that costs nothing until it is touched.
void *reserve(size_t size);
