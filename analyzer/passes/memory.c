#include "analyzer/passes/memory.h"

#include "base/text.h"

enum {
    FARTHEST_OFFSET = 1 << 30
};

const Object *memory_add_object(Memory *memory, Object object) {
    object.index = memory->objects.count;
    const Object *added = arena_copy(memory->arena, &object, sizeof object);
    vec_push(memory->arena, &memory->objects, added);
    return added;
}

const Target *memory_target(Memory *memory, const Object *object, uint32_t offset,
                            int32_t displacement) {
    void **slot = memo_slot(memory->arena, &memory->targets, object->index,
                            (uint64_t)offset << 32 | (uint32_t)displacement);
    if (!*slot) {
        Target target = {object, memory->target_count++, offset, displacement};
        *slot = arena_copy(memory->arena, &target, sizeof target);
    }
    return *slot;
}

const Target *memory_target_at_byte(Memory *memory, const Object *object, uint64_t byte) {
    if (byte >= FARTHEST_OFFSET) {
        return memory_target(memory, object, 0, ANY_ELEMENT);
    }
    uint64_t displacement = 0;
    uint64_t left = byte;
    for (const Type *type = object->type; type;) {
        const Field *field = type->kind == TYPE_RECORD ? record_field_at(type->record, left) : NULL;
        uint64_t stride = type->kind == TYPE_ARRAY ? type_size(type->target) : 0;
        if (stride) {
            displacement += left - left % stride;
            left %= stride;
        }
        left -= field ? field->offset : 0;
        type = field ? field->type : stride ? type->target : NULL;
    }
    return memory_target(memory, object, (uint32_t)(byte - displacement), (int32_t)displacement);
}

static bool holds_record(const Type *type, uint64_t offset, const Record *record) {
    if (type->kind == TYPE_ARRAY) {
        uint64_t stride = type_size(type->target);
        // Bytes and words are raw storage, in which anything may be built.
        return type_is_integer(type->target) ||
               (stride && holds_record(type->target, offset % stride, record));
    }
    if (type->kind != TYPE_RECORD) {
        return false;
    }
    if ((type->record == record && offset == 0) || !type->record->is_complete) {
        return true;
    }
    vec_each(field, &type->record->fields) {
        uint64_t size = type_size(field->type);
        if (offset >= field->offset && (offset < field->offset + size || size == 0) &&
            holds_record(field->type, offset - field->offset, record)) {
            return true;
        }
    }
    return false;
}

static bool begins_with(const Record *record, const Record *first) {
    const Type *type = record->fields.count ? record->fields.items[0].type : NULL;
    return type && type->kind == TYPE_RECORD &&
           (type->record == first || begins_with(type->record, first));
}

// Records that stand for each other through a common first part are told apart, which loses only
// the races between the two views.
static bool can_hold(const Target *target, const Record *record) {
    const Type *type = target->object->type;
    if (target->object->kind == OBJECT_HEAP &&
        (type->kind != TYPE_RECORD || target->offset >= type_size(type) ||
         (target->offset == 0 && begins_with(record, type->record)))) {
        return true;
    }
    return holds_record(type, target->offset, record);
}

static bool fits_record(Memory *memory, const Target *target, const Record *record) {
    const Object *object = target->object;
    if (!object->type) {
        return object_is_memory(object) && !object->is_read_only;
    }
    if (!record->is_complete) {
        return true;
    }
    void **slot = memo_slot(memory->arena, &memory->fits, KEY(object->type),
                            (uint64_t)target->offset << 8 | object->kind, record->index);
    if (!*slot) {
        *slot = can_hold(target, record) ? (void *)memory : (void *)slot;
    }
    return *slot == memory;
}

bool target_fits(Memory *memory, const Target *target, const Type *pointee) {
    if (pointee && pointee->kind == TYPE_FUNCTION) {
        return target->object->kind == OBJECT_FUNCTION;
    }
    return !pointee || pointee->kind != TYPE_RECORD || target->object->kind == OBJECT_HANDLE ||
           fits_record(memory, target, pointee->record);
}

const Target *target_select_field(Memory *memory, const Target *target, const Term *field) {
    int64_t offset = (int64_t)((uint64_t)field->number + target->offset);
    if (!object_is_memory(target->object) ||
        (field->field && !fits_record(memory, target, field->field->owner))) {
        return NULL;
    }
    if (offset < 0 || offset >= FARTHEST_OFFSET) {
        return target; // A header in front of the block that an allocator hands out.
    }
    return memory_target(memory, target->object, (uint32_t)offset, target->displacement);
}

const Target *target_select_element(Memory *memory, const Target *target, const Term *element,
                                    const int64_t *index) {
    if (!object_is_memory(target->object) || target->object->is_read_only || (index && !*index)) {
        return target;
    }
    // A pointer that steps through an array must not get a target for each element.
    bool is_exact = index && *index > 0 && *index < FARTHEST_OFFSET / element->number &&
                    target->displacement == 0 && element->left->kind != TERM_PHI &&
                    (element->number > 1 || element->left->kind != TERM_LOAD);
    return memory_target(memory, target->object, target->offset,
                         is_exact ? (int32_t)(*index * element->number) : ANY_ELEMENT);
}

bool targets_overlap(const Target *left, const Target *right) {
    return left->object == right->object && left->offset == right->offset &&
           (left->displacement == right->displacement || left->displacement == ANY_ELEMENT ||
            right->displacement == ANY_ELEMENT);
}

// The fields of the system's own types, such as a mutex, mean nothing to the user.
static const Field *field_at(const Type *type, uint64_t offset) {
    while (type && type->kind == TYPE_ARRAY) {
        type = type->target;
    }
    const Field *field =
        type && type->kind == TYPE_RECORD ? record_field_at(type->record, offset) : NULL;
    return field && field->name && starts_with(field->name, "__") ? NULL : field;
}

const Field *target_field(const Target *target) {
    const Field *innermost = NULL;
    uint64_t offset = target->offset;
    for (const Field *field = field_at(target->object->type, offset); field;
         field = field_at(field->type, offset)) {
        offset -= field->offset;
        innermost = field->name ? field : innermost;
    }
    return innermost;
}

static void add_elements(Text *text, const Type *type, int32_t *displacement) {
    for (; type && type->kind == TYPE_ARRAY; type = type->target) {
        uint64_t stride = type_size(type->target);
        if (*displacement == ANY_ELEMENT || stride == 0) {
            text_add(text, "[]");
        } else {
            text_printf(text, "[%d]", (int)((uint64_t)*displacement / stride));
            *displacement = (int32_t)((uint64_t)*displacement % stride);
        }
    }
}

const char *object_name(Arena *arena, const Object *object) {
    if (object->name) {
        return object->name;
    }
    bool is_record = object->type && object->type->kind == TYPE_RECORD;
    const char *noun = object->kind == OBJECT_HANDLE ? "thread" : "memory";
    return arena_printf(arena, "%s from %s", is_record ? object->type->record->name : noun,
                        location_brief(arena, &object->at));
}

const char *target_name(Arena *arena, const Target *target) {
    const Object *object = target->object;
    Text text = {.arena = arena};
    if (object->name) {
        text_add(&text, object->name);
    } else if (object->type && object->type->kind == TYPE_RECORD) {
        text_add(&text, object->type->record->name);
    } else {
        return object_name(arena, object);
    }
    uint64_t offset = target->offset;
    int32_t displacement = target->displacement;
    add_elements(&text, object->type, &displacement);
    for (const Field *field = field_at(object->type, offset); field;
         field = field_at(field->type, offset)) {
        offset -= field->offset;
        text_printf(&text, "%s%s", field->name ? "." : "", field->name ? field->name : "");
        add_elements(&text, field->type, &displacement);
    }
    return text_string(&text);
}

static int compare_targets(const void *left, const void *right) {
    return COMPARE((*(const Target *const *)left)->index, (*(const Target *const *)right)->index);
}

const Pointers *pointers_make(Memory *memory, TargetVec *targets, bool is_open) {
    enum {
        USUAL_COUNT = 64
    };
    vec_sort(targets, compare_targets);
    uint64_t usual[USUAL_COUNT];
    uint64_t *key = targets->count < USUAL_COUNT
                        ? usual
                        : arena_array(memory->arena, uint64_t, targets->count + 1);
    uint32_t count = 0;
    vec_each(target, targets) {
        if (count == 0 || targets->items[count - 1] != *target) {
            key[count] = (*target)->index;
            targets->items[count++] = *target;
        }
    }
    targets->count = count;
    key[count] = is_open;
    void **slot = memo_slot_of(memory->arena, &memory->sets, key, count + 1);
    if (!*slot) {
        Pointers *made = arena_alloc(memory->arena, sizeof *made + count * sizeof *made->targets);
        *made = (Pointers){count, is_open};
        for (uint32_t i = 0; i < count; i++) {
            made->targets[i] = targets->items[i];
        }
        *slot = made;
    }
    return *slot;
}

const Pointers *pointers_unite(Memory *memory, const Pointers *left, const Pointers *right) {
    if (left == right || (!right->count && !right->is_open)) {
        return left;
    }
    if (!left->count && !left->is_open) {
        return right;
    }
    void **slot = memo_slot(memory->arena, &memory->unions, KEY(left), KEY(right));
    if (!*slot) {
        memory->scratch.count = 0;
        for (uint32_t i = 0; i < left->count + right->count; i++) {
            vec_push(memory->arena, &memory->scratch,
                     i < left->count ? left->targets[i] : right->targets[i - left->count]);
        }
        *slot = (void *)pointers_make(memory, &memory->scratch, left->is_open || right->is_open);
    }
    return *slot;
}

bool pointers_overlap(const Pointers *left, const Pointers *right) {
    for (uint32_t i = 0; i < left->count; i++) {
        for (uint32_t j = 0; j < right->count; j++) {
            if (targets_overlap(left->targets[i], right->targets[j])) {
                return true;
            }
        }
    }
    return false;
}

void pointers_print(Arena *arena, const Pointers *pointers, FILE *out) {
    StringVec names = {0};
    for (uint32_t i = 0; i < pointers->count; i++) {
        vec_push(arena, &names, target_name(arena, pointers->targets[i]));
    }
    vec_sort(&names, compare_strings);
    if (pointers->is_open) {
        vec_push(arena, &names, "...");
    }
    fprintf(out, "{%s}", strings_join(arena, &names, ", "));
}
