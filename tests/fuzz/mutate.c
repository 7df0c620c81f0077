// Changes to JSON that leave it well-formed, since few changes of bytes get past json-c.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "tests/fuzz/fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// A member of an object, or with no key an element of an array.
typedef struct {
    json_object *parent, *value;
    const char *key;
    size_t index;
} Slot;

typedef Vec(Slot) SlotVec;

static const char *const odd_values[] = {
    "null",   "true",  "0",           "1",          "2",   "-1",
    "255",    "65536", "2147483647",  "4294967295", "0.5", "18446744073709551615",
    "\"\"",   "\"/\"", "\"\\u0000\"", "\"%\"",      "[]",  "{}",
    "[null]", "[{}]",
};

static void list_slots(Arena *arena, json_object *parent, SlotVec *slots) {
    if (json_object_is_type(parent, json_type_object)) {
        json_object_object_foreach(parent, key, value) {
            vec_push(arena, slots, (Slot){parent, value, key});
            list_slots(arena, value, slots);
        }
    }
    for (size_t i = 0; json_object_is_type(parent, json_type_array) && i < json_length(parent);
         i++) {
        json_object *value = json_object_array_get_idx(parent, i);
        vec_push(arena, slots, (Slot){parent, value, NULL, i});
        list_slots(arena, value, slots);
    }
}

static json_object *copy_of(json_object *value) {
    return json_tokener_parse(json_object_to_json_string(value));
}

static json_object *changed_string(json_object *value) {
    char text[256];
    snprintf(text, sizeof text, "%s", json_object_to_json_string(value) + 1);
    size_t length = LLVMFuzzerMutate((uint8_t *)text, strcspn(text, "\""), sizeof text);
    return json_object_new_string_len(text, (int)length);
}

static void change(const SlotVec *slots, unsigned *seed) {
    const Slot *slot = &slots->items[(unsigned)rand_r(seed) % slots->count];
    const Slot *other = &slots->items[(unsigned)rand_r(seed) % slots->count];
    int way = rand_r(seed) % 5;
    if (way == 0 && slot->key) {
        json_object_object_del(slot->parent, slot->key);
        return;
    }
    if (way == 0) {
        json_object_array_del_idx(slot->parent, slot->index, 1);
        return;
    }
    if (way == 1 && !slot->key) {
        json_object_array_add(slot->parent, copy_of(slot->value));
        return;
    }
    json_object *value =
        way == 2 ? copy_of(other->value)
        : way > 2 && json_object_is_type(slot->value, json_type_string)
            ? changed_string(slot->value)
            : json_tokener_parse(odd_values[(unsigned)rand_r(seed) % COUNT_OF(odd_values)]);
    if (slot->key) {
        json_object_object_add(slot->parent, slot->key, value);
    } else {
        json_object_array_put_idx(slot->parent, slot->index, value);
    }
}

// Returns the new size, or 0 if the text is no JSON or would not fit.
static size_t mutate_json(char *text, size_t size, size_t room, unsigned seed) {
    Arena *arena = arena_create();
    json_object *root = json_parse("the input", text, size, &(Error){0});
    SlotVec slots = {0};
    list_slots(arena, root, &slots);
    if (slots.count) {
        change(&slots, &seed);
    }
    const char *changed = json_finish(arena, root, false);
    size = slots.count && strlen(changed) <= room ? strlen(changed) : 0;
    memcpy(text, changed, size);
    arena_destroy(arena);
    return size;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    if (size > room) {
        return LLVMFuzzerMutate(data, size, room);
    }
    // Most of what matters in a trace comes before its JSON.
    size_t start = fuzz_description_start((FileContents){(const char *)data, size});
    bool keeps_form = size && strchr("{[", data[start]) && (start ? seed % 8 == 0 : seed % 4 != 0);
    size_t changed =
        keeps_form ? mutate_json((char *)data + start, size - start, room - start, seed) : 0;
    if (changed) {
        return start + changed;
    }
    if (!start) {
        return LLVMFuzzerMutate(data, size, room);
    }
    size_t tail = size - start;
    memmove(data + room - tail, data + start, tail);
    start = LLVMFuzzerMutate(data, start, room - tail);
    memmove(data + start, data + room - tail, tail);
    return start + tail;
}
