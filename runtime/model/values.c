// Loads, stores and the arithmetic that can fail. Like the programs that are checked, this takes
// the machine to be little-endian.
#include <string.h>

#include "inner.h"
#include "table.h"

// How far a va_list has come in its packed arguments.
typedef struct {
    int32_t packed, position;
} List;

static Table records;

static Word extended(Word value, int size) {
    unsigned spare = 64 - 8 * (unsigned)size;
    return (Word)((uint64_t)value << spare) >> spare;
}

static Word fetch(Word address, int size, int mode, int site) {
    Word value = 0;
    memcpy(&value, object_access(address, (size_t)size, mode, site), (size_t)size);
    return extended(value, size);
}

static void put(Word address, int size, Word value, int mode, int site) {
    memcpy(object_access(address, (size_t)size, mode, site), &value, (size_t)size);
    object_received(address, (size_t)size);
}

Word model_load(Word address, int size, int site) {
    Word value = fetch(address, size, MODE_READ, site);
    tell(DID_READ, site, value);
    return value;
}

void model_store(Word address, int size, Word value, int site) {
    put(address, size, value, MODE_WRITE, site);
    tell(DID_WRITE, site, value);
}

Word model_load_bits(Word address, int first, int width, int site) {
    const uint8_t *bytes = object_access(address, (size_t)(first + width + 7) / 8, MODE_READ, site);
    uint64_t value = 0;
    for (int bit = 0; bit < width; bit++) {
        value |= (uint64_t)(bytes[(first + bit) / 8] >> (first + bit) % 8 & 1) << bit;
    }
    tell(DID_READ, site, (Word)value);
    return (Word)value;
}

static void set_bits(uint8_t *bytes, int first, int width, Word value) {
    for (int bit = 0; bit < width; bit++) {
        uint8_t *byte = &bytes[(first + bit) / 8];
        unsigned shift = (unsigned)(first + bit) % 8;
        *byte = (uint8_t)((*byte & ~(1U << shift)) | ((uint64_t)value >> bit & 1) << shift);
    }
}

void model_store_bits(Word address, int first, int width, Word value, int site) {
    set_bits(object_access(address, (size_t)(first + width + 7) / 8, MODE_WRITE, site), first,
             width, value);
    tell(DID_WRITE, site, value);
}

void model_put_bits(Word address, int first, int width, Word value) {
    size_t size = (size_t)(first + width + 7) / 8;
    size_t rest = 0;
    uint8_t bytes[sizeof value + 1];
    memcpy(bytes, object_rest(address, &rest, 0), size);
    set_bits(bytes, first, width, value);
    model_fill(address, (const char *)bytes, size);
}

Word model_load_record(Word address, size_t size, int site) {
    const void *bytes = object_access(address, size, MODE_READ, site);
    tell(DID_READ, site, INT32_MIN);
    return table_number(&records, bytes, size);
}

const void *values_of_record(Word record) {
    return table_bytes(&records, (uint32_t)record);
}

// A function that ends without `return` gives the record 0.
void model_store_record(Word address, size_t size, Word record, int site) {
    void *bytes = memset(object_access(address, size, MODE_WRITE, site), 0, size);
    if (record > 0 && record <= records.count && table_size(&records, (uint32_t)record) == size) {
        memcpy(bytes, table_bytes(&records, (uint32_t)record), size);
    }
    object_received(address, size);
    tell(DID_WRITE, site, INT32_MIN);
}

void model_zero(Word address, size_t size, int site) {
    memset(object_access(address, size, MODE_WRITE, site), 0, size);
}

Word model_atomic_load(Word address, int size, int site) {
    Word value = fetch(address, size, MODE_ATOMIC, site);
    tell(DID_LOAD, site, value);
    return value;
}

static Word combined(uint64_t old, int operation, uint64_t value) {
    switch (operation) {
    case '+':
        return (Word)(old + value);
    case '-':
        return (Word)(old - value);
    case '&':
        return (Word)(old & value);
    case '|':
        return (Word)(old | value);
    case '^':
        return (Word)(old ^ value);
    case 'n':
        return (Word) ~(old & value);
    default:
        return (Word)value;
    }
}

Word model_atomic_update(Word address, int size, int operation, Word value, int site) {
    Word old = fetch(address, size, MODE_ATOMIC, site);
    Word fresh = extended(combined((uint64_t)old, operation, (uint64_t)value), size);
    put(address, size, fresh, MODE_ATOMIC | MODE_WRITE, site);
    tell(operation == '=' ? DID_STORE : DID_UPDATE, site, operation == '=' ? value : old);
    if (operation == 'x' && fresh == old) {
        tell(DID_FAIL, site, 0);
    }
    return old;
}

Word model_compare_exchange(Word address, int size, Word expected, Word desired, int site) {
    Word old = fetch(address, size, MODE_ATOMIC, site);
    bool fits = old == extended(expected, size);
    if (fits) {
        put(address, size, desired, MODE_ATOMIC | MODE_WRITE, site);
    }
    tell(DID_UPDATE, site, old);
    if (!fits) {
        tell(DID_FAIL, site, 0);
    }
    return old;
}

Word model_pack(const Word *values, int count) {
    return count ? table_number(&records, values, (size_t)count * sizeof *values) : 0;
}

void model_va_start(Word list, Word packed, int site) {
    List start = {(int32_t)packed};
    memcpy(object_access(list, sizeof start, MODE_WRITE, site), &start, sizeof start);
}

const Word *values_of_list(Word bits, int *count) {
    static Word *copy;
    static size_t room;
    List list;
    memcpy(&list, &bits, sizeof list);
    bool is_valid = list.packed > 0 && (uint32_t)list.packed <= records.count;
    size_t size = is_valid ? table_size(&records, (uint32_t)list.packed) : 0;
    size_t skipped = (uint32_t)list.position * sizeof(Word);
    size = size > skipped ? size - skipped : 0;
    copy = room_for(copy, &room, size);
    if (size) {
        memcpy(copy, (const char *)table_bytes(&records, (uint32_t)list.packed) + skipped, size);
    }
    *count = (int)(size / sizeof(Word));
    return copy;
}

Word model_va_arg(Word address, int site) {
    int count = 0;
    const Word *rest = values_of_list(fetch(address, sizeof(List), MODE_READ, site), &count);
    if (!count) {
        model_fail(MODEL_OUT_OF_BOUNDS, site);
    }
    ((List *)object_access(address, sizeof(List), MODE_WRITE, site))->position++;
    return rest[0];
}

int model_observe(int index) {
    const Observed *observed = &model_settings.observed[index];
    size_t rest = 0;
    Word value = 0;
    memcpy(&value, object_rest(observed->address, &rest, 0), (size_t)observed->size);
    value = observed->is_signed ? extended(value, observed->size) : value;
    if (value > INT32_MAX || (value < 0 && !observed->is_signed)) {
        return INT32_MAX;
    }
    return value < INT32_MIN ? INT32_MIN : (int)value;
}

Word model_divide(Word left, Word right, int size, int is_signed, int wants_rest, int site) {
    if (!right || (is_signed && right == -1 && left == (size == 8 ? INT64_MIN : INT32_MIN))) {
        model_fail(MODEL_DIVISION, site);
    }
    if (is_signed) {
        return wants_rest ? left % right : left / right;
    }
    return (Word)(wants_rest ? (uint64_t)left % (uint64_t)right : (uint64_t)left / (uint64_t)right);
}

Word model_index(Word index, Word length, int site) {
    if (index < 0 || index >= length) {
        model_fail(MODEL_OUT_OF_BOUNDS, site);
    }
    return index;
}

double model_to_double(Word bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

float model_to_float(Word bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

Word model_from_double(double value) {
    Word bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

Word model_from_float(float value) {
    int32_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}
