#include "analyzer/front/lower/static_data.h"

#include <string.h>

#include "analyzer/front/lower/fold.h"

typedef struct StaticEntry {
    InitialValue initial;
    uint64_t first_bit, end_bit;
    uint32_t sequence;
    bool is_overridden;
} StaticEntry;

void static_data_add(Arena *scratch, StaticData *data, InitialValue value) {
    const Field *bits = value.field && value.field->is_bit_field ? value.field : NULL;
    StaticEntry entry = {.initial = value,
                         .first_bit = 8 * value.offset + (bits ? bits->bit_offset : 0),
                         .sequence = data->entries.count};
    entry.end_bit = entry.first_bit + (bits ? bits->bit_width : 8 * type_size(value.type));
    data->is_disordered |=
        data->entries.count && entry.first_bit < vec_last(&data->entries).end_bit;
    vec_push(scratch, &data->entries, entry);
}

// By position; of those that start together, the latest first.
static int compare_entries(const void *left, const void *right) {
    const StaticEntry *first = left;
    const StaticEntry *second = right;
    return first->first_bit != second->first_bit ? COMPARE(first->first_bit, second->first_bit)
                                                 : COMPARE(second->sequence, first->sequence);
}

static bool is_clearing(const StaticEntry *entry) {
    return !entry->initial.bytes && entry->initial.value.kind == VALUE_NONE;
}

static void override(Arena *keep, StaticEntry *earlier, StaticEntry *later) {
    InitialValue *string = &earlier->initial;
    bool is_inside = later->first_bit >= earlier->first_bit && later->end_bit <= earlier->end_bit;
    if (string->bytes && is_inside && later->initial.value.kind == VALUE_INTEGER &&
        later->initial.type->size <= sizeof(int64_t)) {
        char *bytes = arena_copy(keep, string->bytes, type_size(string->type));
        memcpy(bytes + (later->initial.offset - string->offset), &later->initial.value.integer,
               (later->end_bit - later->first_bit) / 8);
        string->bytes = bytes;
        later->is_overridden = true;
    } else if (!is_clearing(earlier) ||
               (earlier->first_bit == later->first_bit && earlier->end_bit == later->end_bit)) {
        earlier->is_overridden = true;
    }
}

static void resolve_overlaps(Arena *keep, StaticData *data) {
    vec_sort(&data->entries, compare_entries);
    StaticEntry *end = data->entries.items + data->entries.count;
    vec_each(entry, &data->entries) {
        for (StaticEntry *other = entry + 1;
             other < end && other->first_bit < entry->end_bit && !entry->is_overridden; other++) {
            if (!other->is_overridden) {
                bool is_later = other->sequence > entry->sequence;
                override(keep, is_later ? entry : other, is_later ? other : entry);
            }
        }
    }
}

void static_data_finish(Arena *keep, StaticData *data, Global *global) {
    if (data->is_disordered) {
        resolve_overlaps(keep, data);
    }
    global->initial.count = 0;
    vec_each(entry, &data->entries) {
        Value value = entry->initial.value;
        // Past the type's end, only the values tell how long a flexible array member is.
        bool is_implied = value.kind == VALUE_INTEGER && value.integer == 0 &&
                          entry->end_bit <= 8 * type_size(global->type);
        if (!entry->is_overridden && !is_clearing(entry) && !is_implied &&
            entry->end_bit > entry->first_bit) {
            vec_push(keep, &global->initial, entry->initial);
        }
    }
}

static int compare_with_extent(const void *key, const void *item) {
    uint64_t offset = *(const uint64_t *)key;
    const InitialValue *initial = item;
    return offset < initial->offset ? -1 : offset >= initial->offset + type_size(initial->type);
}

bool static_data_read(const Global *global, uint64_t offset, const Type *type, Value *value) {
    bool is_constant = global->kind == GLOBAL_STRING ||
                       (type_innermost(global->type)->qualifiers & QUALIFIER_CONST);
    if (!is_constant || !global->is_defined || global->is_tentative ||
        offset >= type_size(global->type)) {
        return false;
    }
    const InitialValue *initial =
        global->initial.count ? bsearch(&offset, global->initial.items, global->initial.count,
                                        sizeof *initial, compare_with_extent)
                              : NULL;
    if (initial && !initial->bytes) {
        *value = initial->value;
        bool is_whole =
            offset == initial->offset && !(initial->field && initial->field->is_bit_field);
        return is_whole && initial->addend == 0 && type_same(initial->value.type, type);
    }
    if ((!type_is_integer(type) && type->kind != TYPE_POINTER) || (initial && type->size > 1)) {
        return false;
    }
    *value = integer_value(type, initial ? initial->bytes[offset - initial->offset] : 0);
    return true;
}
