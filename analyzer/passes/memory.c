#include "analyzer/passes/memory.h"

#include "analyzer/passes/spellings.h"
#include "analyzer/passes/terms.h"
#include "base/hash.h"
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

typedef enum {
    FIT_NONE,
    FIT_RAW, // Bytes or words, in which anything may be built.
    FIT_EXACT,
} Fit;

static Fit fit_in_type(const Type *type, uint64_t offset, const Record *record) {
    if (type->kind == TYPE_ARRAY) {
        uint64_t stride = type_size(type->target);
        return type_is_integer(type->target) ? FIT_RAW
               : stride                      ? fit_in_type(type->target, offset % stride, record)
                                             : FIT_NONE;
    }
    if (type->kind != TYPE_RECORD) {
        return FIT_NONE;
    }
    if ((type->record == record && offset == 0) || !type->record->is_complete) {
        return FIT_EXACT;
    }
    Fit best = FIT_NONE;
    vec_each(field, &type->record->fields) {
        uint64_t size = type_size(field->type);
        if (offset >= field->offset && (offset < field->offset + size || size == 0)) {
            Fit here = fit_in_type(field->type, offset - field->offset, record);
            best = here > best ? here : best;
        }
    }
    return best;
}

static bool begins_with(const Record *record, const Record *first) {
    const Type *type = record->fields.count ? record->fields.items[0].type : NULL;
    return type && type->kind == TYPE_RECORD &&
           (type->record == first || begins_with(type->record, first));
}

// Records that stand for each other through a common first part are told apart, which loses only
// the races between the two views.
static Fit fit_in_object(const Target *target, const Record *record) {
    const Type *type = target->object->type;
    Fit fit = fit_in_type(type, target->offset, record);
    if (fit || target->object->kind != OBJECT_HEAP) {
        return fit;
    }
    if (type->kind == TYPE_RECORD && target->offset == 0 && begins_with(record, type->record)) {
        return FIT_EXACT;
    }
    return type_is_integer(type) || target->offset >= type_size(type) ? FIT_RAW : FIT_NONE;
}

static Fit fit_of(Memory *memory, const Target *target, const Record *record) {
    const Object *object = target->object;
    if (!object->type) {
        return !object_is_memory(object) || object->is_read_only ? FIT_NONE
               : object->kind == OBJECT_HEAP                     ? FIT_RAW
                                                                 : FIT_EXACT;
    }
    if (!record->is_complete) {
        return FIT_EXACT;
    }
    void **slot = memo_slot(memory->arena, &memory->fits, KEY(object->type),
                            (uint64_t)target->offset << 8 | object->kind, record->index);
    if (!*slot) {
        Fit fit = fit_in_object(target, record);
        *slot = arena_copy(memory->arena, &fit, sizeof fit);
    }
    return *(const Fit *)*slot;
}

bool target_fits(Memory *memory, const Target *target, const Type *pointee) {
    if (!pointee || pointee->kind == TYPE_VOID || target->object->kind == OBJECT_HANDLE) {
        return true;
    }
    if (pointee->kind == TYPE_FUNCTION || target->object->kind == OBJECT_FUNCTION) {
        return pointee->kind == TYPE_FUNCTION && target->object->kind == OBJECT_FUNCTION;
    }
    return pointee->kind != TYPE_RECORD || fit_of(memory, target, pointee->record);
}

// The start of a record that is built in raw memory.
static const Target *view_of(Memory *memory, const Target *raw, const Record *record) {
    const Object *storage = raw->object->storage ? raw->object->storage : raw->object;
    void **slot = memo_slot(memory->arena, &memory->views, storage->index, record->index);
    if (!*slot) {
        Type type = {.kind = TYPE_RECORD, .record = record};
        Object view = {OBJECT_HEAP, .type = arena_copy(memory->arena, &type, sizeof type),
                       .at = storage->at, .instance = storage->instance, .storage = storage};
        *slot = (void *)memory_add_object(memory, view);
    }
    return memory_target(memory, *slot, 0, raw->offset || raw->displacement ? ANY_ELEMENT : 0);
}

const Target *target_select_field(Memory *memory, const Target *target, const Term *field) {
    Fit fit = field->field ? fit_of(memory, target, field->field->owner) : FIT_EXACT;
    if (!object_is_memory(target->object) || !fit) {
        return NULL;
    }
    // A first member that is a record has the same view however it is reached.
    if (fit == FIT_RAW && (field->number != 0 || field->field->type->kind != TYPE_RECORD)) {
        target = view_of(memory, target, field->field->owner);
    }
    int64_t offset = (int64_t)((uint64_t)field->number + target->offset);
    bool keeps_moving =
        !field->field && field->number > 0 && target->offset && !target->object->type;
    if (offset < 0 || offset >= FARTHEST_OFFSET || keeps_moving) {
        return target; // A header in front of the block that an allocator hands out.
    }
    return memory_target(memory, target->object, (uint32_t)offset, target->displacement);
}

static bool is_variable(const Term *address) {
    return term_root(address)->kind == TERM_GLOBAL || term_root(address)->kind == TERM_LOCAL;
}

const Target *target_select_element(Memory *memory, const Target *target, const Term *element,
                                    const int64_t *index) {
    if (!object_is_memory(target->object) || target->object->is_read_only || (index && !*index)) {
        return target;
    }
    // A pointer that steps through an array must not get a target for each element.
    bool is_exact = index && *index > 0 && *index < FARTHEST_OFFSET / element->number &&
                    target->displacement == 0 && element->left->kind != TERM_PHI &&
                    (element->number > 1 || is_variable(element->left));
    return memory_target(memory, target->object, target->offset,
                         is_exact ? (int32_t)(*index * element->number) : ANY_ELEMENT);
}

// The fields of the system's own types, such as a mutex, mean nothing to the user.
static const Field *field_at(const Type *type, uint64_t offset) {
    const Record *record = type_record(type);
    const Field *field = record ? record_field_at(record, offset) : NULL;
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

const char *object_subject(Arena *arena, const Object *object) {
    return object->scope ? spelling_of_static(arena, object->name, object->scope->name)
                         : object_name(arena, object);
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

static bool is_sorted(const TargetVec *targets) {
    for (uint32_t i = 1; i < targets->count; i++) {
        if (targets->items[i - 1]->index > targets->items[i]->index) {
            return false;
        }
    }
    return true;
}

const Pointers *pointers_make(Memory *memory, TargetVec *targets, bool is_open) {
    enum {
        USUAL_COUNT = 64
    };
    if (!is_sorted(targets)) {
        vec_sort(targets, compare_targets);
    }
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
            const Target *target = made->targets[i] = targets->items[i];
            made->signature |= (uint64_t)1
                               << hash_combine(target->object->index, target->offset) % 64;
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
        for (uint32_t i = 0, j = 0; i < left->count || j < right->count;) {
            bool is_left = j == right->count ||
                           (i < left->count && left->targets[i]->index < right->targets[j]->index);
            vec_push(memory->arena, &memory->scratch,
                     is_left ? left->targets[i++] : right->targets[j++]);
        }
        *slot = (void *)pointers_make(memory, &memory->scratch, left->is_open || right->is_open);
    }
    return *slot;
}

static bool targets_overlap(const Target *left, const Target *right) {
    return left->object == right->object && left->offset == right->offset &&
           (left->displacement == right->displacement || left->displacement == ANY_ELEMENT ||
            right->displacement == ANY_ELEMENT);
}

bool pointers_overlap(const Pointers *left, const Pointers *right) {
    if (left == right || !(left->signature & right->signature)) {
        return left == right && left->count > 0;
    }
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
