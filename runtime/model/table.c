#include "table.h"
#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static size_t bytes_used, most_bytes = SIZE_MAX;

static _Noreturn void out_of_memory(void) {
    puts("pan: out of memory");
    exit(1);
}

size_t model_bytes_used(void) {
    return bytes_used;
}

void model_limit_bytes(size_t most) {
    most_bytes = most;
}

static void count_bytes(size_t more) {
    bytes_used += more;
    if (bytes_used > most_bytes) {
        out_of_memory();
    }
}

void *reserve(size_t size) {
    void *space = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED) {
        out_of_memory();
    }
    return space;
}

void *room_for(void *array, size_t *room, size_t needed) {
    if (array && needed <= *room) {
        return array;
    }
    size_t grown = (needed + needed / 2 + 4095) / 4096 * 4096 + 4096;
    array = array ? mremap(array, *room, grown, MREMAP_MAYMOVE) : reserve(grown);
    if (array == MAP_FAILED) {
        out_of_memory();
    }
    count_bytes(grown - *room);
    *room = grown;
    return array;
}

static uint32_t hash_of(const uint8_t *bytes, size_t size) {
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = ((hash << 23 | hash >> 41) ^ word) * 0x9E3779B97F4A7C15U;
    }
    for (; size; size--) {
        hash = ((hash << 23 | hash >> 41) ^ *bytes++) * 0x9E3779B97F4A7C15U;
    }
    return (uint32_t)((hash ^ hash >> 29) * 0xD6E8FEB86659FD93U >> 32);
}

static void grow_slots(Table *table) {
    uint32_t count = table->slot_count ? table->slot_count * 4 : 1024;
    struct TableSlot *slots = count ? calloc(count, sizeof *slots) : NULL;
    if (!slots) {
        out_of_memory();
    }
    for (uint32_t old = 0; old < table->slot_count; old++) {
        uint32_t at = table->slots[old].hash & (count - 1);
        while (table->slots[old].number && slots[at].number) {
            at = (at + 1) & (count - 1);
        }
        if (table->slots[old].number) {
            slots[at] = table->slots[old];
        }
    }
    free(table->slots);
    count_bytes((count - table->slot_count) * sizeof *slots);
    table->slots = slots;
    table->slot_count = count;
}

const void *table_bytes(const Table *table, uint32_t number) {
    return table->data +
           (table->fixed_size ? table->fixed_size * (number - 1) : table->starts[number - 1]);
}

size_t table_size(const Table *table, uint32_t number) {
    return table->fixed_size ? table->fixed_size
                             : table->starts[number] - table->starts[number - 1];
}

static void append(Table *table, const void *bytes, size_t size) {
    table->data = room_for(table->data, &table->data_room, table->data_size + size);
    memcpy(table->data + table->data_size, bytes, size);
    table->data_size += size;
    table->count++;
    if (!table->fixed_size) {
        table->starts =
            room_for(table->starts, &table->starts_room, (table->count + 1) * sizeof(size_t));
        table->starts[table->count] = table->data_size;
    }
}

uint32_t table_number(Table *table, const void *bytes, size_t size) {
    if (table->count >= table->slot_count / 2) {
        grow_slots(table);
    }
    uint32_t hash = hash_of(bytes, size);
    for (uint32_t at = hash;; at++) {
        struct TableSlot *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->number) {
            append(table, bytes, size);
            *slot = (struct TableSlot){hash, table->count};
            return slot->number;
        }
        if (slot->hash == hash && table_size(table, slot->number) == size &&
            memcmp(table_bytes(table, slot->number), bytes, size) == 0) {
            return slot->number;
        }
    }
}
