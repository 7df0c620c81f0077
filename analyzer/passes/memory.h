// The abstract memory: objects, places in them, and sets of such places.
//
// Invariant: equal targets are identical, and so are equal sets. All elements of an array have the
// offset of the first; a target's displacement tells them apart where the index is known.
#pragma once

#include "analyzer/passes/outline.h"

typedef struct Instance Instance;

typedef enum {
    OBJECT_GLOBAL,
    OBJECT_LIBRARY,
    OBJECT_LOCAL,
    OBJECT_HEAP,     // All that one allocation site of one instance makes.
    OBJECT_FUNCTION, // The last two are values, not memory.
    OBJECT_HANDLE,   // Names the threads of one spawn site of one instance.
} ObjectKind;

typedef struct Object {
    ObjectKind kind;
    uint32_t index;   // In Memory.objects.
    uint32_t number;  // Of a global or a function in the program.
    const Type *type; // NULL if it is not known. A heap object may be an array of it.
    const char *name; // NULL for the heap and for literals.
    Location at;
    bool is_thread_local, is_read_only;
    const Instance *instance; // That makes a local, a heap object or a handle,
    const Term *term;         // and the term that does.
    // Of a view, which is all records of one type in some raw memory: that memory. A view has no
    // term.
    const struct Object *storage;
    const Function *scope; // Of a static variable: the function that declares it, or NULL.
} Object;

enum {
    ANY_ELEMENT = -1
};

typedef struct {
    const Object *object;
    uint32_t index; // Orders the targets.
    uint32_t offset;
    int32_t displacement; // The bytes that indexes add to the offset, or ANY_ELEMENT.
} Target;

typedef Vec(const Target *) TargetVec;

// What a value may point to.
typedef struct {
    uint32_t count;
    bool is_open;       // May also point to memory that is not listed.
    uint64_t signature; // Sets that overlap have a bit in common.
    const Target *targets[];
} Pointers;

typedef struct {
    Arena *arena;
    Vec(const Object *) objects;
    Memo targets, sets, unions, fits, views;
    uint32_t target_count;
    TargetVec scratch;
} Memory;

const Object *memory_add_object(Memory *memory, Object object);
const Target *memory_target(Memory *memory, const Object *object, uint32_t offset,
                            int32_t displacement);
// The place that lies so many bytes into the object.
const Target *memory_target_at_byte(Memory *memory, const Object *object, uint64_t byte);
// Applies a TERM_FIELD. NULL if the target can't hold that field.
const Target *target_select_field(Memory *memory, const Target *target, const Term *field);
// Applies a TERM_ELEMENT. `index` is NULL if it is not known.
const Target *target_select_element(Memory *memory, const Target *target, const Term *element,
                                    const int64_t *index);
// Whether a pointer to `pointee`, which may be NULL, can have this target.
bool target_fits(Memory *memory, const Target *target, const Type *pointee);
// The innermost field at the target, or NULL.
const Field *target_field(const Target *target);
// "pool", "struct job from pool.c:40".
const char *object_name(Arena *arena, const Object *object);
// As in Finding: "pool", "count in next_id".
const char *object_subject(Arena *arena, const Object *object);
// "pool.queue.lock", "struct job.next", "memory from pool.c:40".
const char *target_name(Arena *arena, const Target *target);

// Sorts `targets` in place.
const Pointers *pointers_make(Memory *memory, TargetVec *targets, bool is_open);
const Pointers *pointers_unite(Memory *memory, const Pointers *left, const Pointers *right);
// Whether they have a listed target in common.
bool pointers_overlap(const Pointers *left, const Pointers *right);
void pointers_print(Arena *arena, const Pointers *pointers, FILE *out);

static inline bool pointers_are_vague(const Pointers *pointers) {
    return pointers->is_open || pointers->count == 0;
}

// The only target, if that is one place in its object; else NULL.
static inline const Target *pointers_exact(const Pointers *pointers) {
    bool is_exact = !pointers->is_open && pointers->count == 1 &&
                    pointers->targets[0]->displacement != ANY_ELEMENT;
    return is_exact ? pointers->targets[0] : NULL;
}

static inline bool object_is_memory(const Object *object) {
    return object->kind < OBJECT_FUNCTION;
}
