#include "analyzer/front/lower/layout.h"

static uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static uint32_t capped(uint32_t alignment, uint32_t pack) {
    return pack && pack < alignment ? pack : alignment;
}

static uint32_t field_alignment(const Field *field, LayoutRequest request, uint32_t pack) {
    bool is_packed = request.is_packed && !(field->is_bit_field && pack);
    uint32_t natural = is_packed ? 1 : type_alignment(field->type);
    return capped(request.alignment > natural ? request.alignment : natural, pack);
}

// The first bit of the field, if the bits before `free_bit` are taken.
static uint64_t place_field(const Field *field, LayoutRequest request, uint32_t pack,
                            uint64_t free_bit) {
    if (!field->is_bit_field) {
        return round_up(free_bit, 8 * (uint64_t)field_alignment(field, request, pack));
    }
    uint64_t unit = 8 * (uint64_t)type_alignment(field->type);
    if (request.alignment) {
        free_bit = round_up(free_bit, 8 * (uint64_t)capped(request.alignment, pack));
    }
    bool straddles = free_bit % unit + field->bit_width > 8 * type_size(field->type);
    return field->bit_width == 0 || (straddles && !request.is_packed && !pack)
               ? round_up(free_bit, unit)
               : free_bit;
}

void lay_out_record(Record *record, const LayoutRequest *requests, LayoutRequest whole,
                    uint32_t pack) {
    uint64_t end_bit = 0;
    record->alignment = whole.alignment ? whole.alignment : 1;
    vec_each(field, &record->fields) {
        LayoutRequest request = requests[field->index];
        request.is_packed |= whole.is_packed;
        uint64_t first = record->is_union ? 0 : place_field(field, request, pack, end_bit);
        uint64_t end =
            first + (field->is_bit_field ? field->bit_width : 8 * type_size(field->type));
        field->offset = first / 8;
        field->bit_offset = first % 8;
        end_bit = end > end_bit ? end : end_bit;
        uint32_t alignment = field_alignment(field, request, pack);
        if ((field->name || !field->is_bit_field) && alignment > record->alignment) {
            record->alignment = alignment;
        }
    }
    record->size = round_up((end_bit + 7) / 8, record->alignment);
    record->is_complete = true;
}
