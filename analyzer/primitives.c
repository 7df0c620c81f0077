#include "analyzer/primitives.h"

#include <string.h>

#include "analyzer/annotations.h"
#include "base/map.h"
#include "base/text.h"

enum {
    LONGEST_SIGNATURE = 32
};

typedef struct {
    Arena *arena;
    const Program *program;
    Interner lock_names;
    Vec(LibraryObject *) locks;
} Resolver;

static const LibraryObject *named_lock(Resolver *resolver, const char *name) {
    uint32_t id = intern_string(resolver->arena, &resolver->lock_names, name);
    if (id == resolver->locks.count) {
        LibraryObject lock = {interned_text(&resolver->lock_names, id)};
        vec_push(resolver->arena, &resolver->locks,
                 arena_copy(resolver->arena, &lock, sizeof lock));
    }
    return resolver->locks.items[id];
}

static void set_letter(char *signature, unsigned position, char letter) {
    if (position && position <= LONGEST_SIGNATURE) {
        for (size_t i = strlen(signature); i < position; i++) {
            signature[i] = ARGUMENT_OTHER;
        }
        signature[position - 1] = letter;
    }
}

static const LibraryFunction *row_of(Resolver *resolver, const ProjectFunction *own) {
    static const struct {
        LibraryRole role;
        unsigned traits;
    } meanings[] = {
        [DOES_LOCK] = {ROLE_LOCK},
        [DOES_READ_LOCK] = {ROLE_LOCK, TRAIT_SHARED},
        [DOES_TRY_LOCK] = {ROLE_LOCK, TRAIT_MAY_FAIL},
        [DOES_UNLOCK] = {ROLE_UNLOCK},
        [DOES_SPAWN] = {ROLE_SPAWN},
        [DOES_JOIN] = {ROLE_JOIN},
        [DOES_ALLOCATE] = {ROLE_ALLOCATE},
        [DOES_FREE] = {ROLE_FREE},
    };
    char *signature = arena_alloc(resolver->arena, LONGEST_SIGNATURE + 1);
    set_letter(signature, own->object, own->does == DOES_JOIN ? ARGUMENT_HANDLE : ARGUMENT_OBJECT);
    set_letter(signature, own->function, ARGUMENT_FUNCTION);
    set_letter(signature, own->argument, ARGUMENT_VALUE);
    set_letter(signature, own->handle, ARGUMENT_HANDLE_PLACE);
    LibraryFunction row = {own->name, signature, meanings[own->does].role,
                           meanings[own->does].traits |
                               (own->succeeds_with_true ? TRAIT_TRUE_IS_OK : 0),
                           own->lock_name ? named_lock(resolver, own->lock_name) : NULL};
    return arena_copy(resolver->arena, &row, sizeof row);
}

static bool calls_a_lock(const Program *program, const Function *function) {
    vec_each(block, &function->blocks) {
        vec_each(instruction, &block->instructions) {
            const Function *callee =
                instruction->opcode == OP_CALL ? call_target(program, instruction) : NULL;
            const LibraryFunction *known = callee ? library_find(callee) : NULL;
            if (callee && (callee->is_defined || (known && library_synchronises(known)))) {
                return true;
            }
        }
    }
    return false;
}

// A prototype's parameters have no names in the IR, so there a name that is no global is taken for
// the first.
static void find_lock(const Program *program, const Function *function, const char *lock,
                      ProjectFunction *own) {
    lock += strspn(lock, "&* ");
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        own->object = same_string(function->locals.items[i].name, lock) ? i + 1 : own->object;
    }
    bool is_global = !function->type->parameters.count;
    vec_each(global, &program->globals) {
        is_global |= same_string(global->name, lock);
    }
    own->lock_name = !own->object && is_global ? lock : NULL;
    own->object = own->object || own->lock_name ? own->object : 1;
}

// A body that comes down to known locks is believed over the attribute.
static const LibraryFunction *row_of_attributes(Resolver *resolver, const Function *function) {
    static const Doing doings[] = {[SAYS_ACQUIRES] = DOES_LOCK,
                                   [SAYS_ACQUIRES_SHARED] = DOES_READ_LOCK,
                                   [SAYS_TRIES] = DOES_TRY_LOCK,
                                   [SAYS_RELEASES] = DOES_UNLOCK};
    vec_each(attribute, &function->attributes) {
        Saying saying = annotation_saying(attribute);
        const StringVec *arguments = &attribute->arguments;
        if (saying < SAYS_ACQUIRES || saying > SAYS_RELEASES ||
            arguments->count != 1U + (saying == SAYS_TRIES) ||
            calls_a_lock(resolver->program, function)) {
            continue;
        }
        ProjectFunction own = {function->name, doings[saying]};
        own.succeeds_with_true = saying == SAYS_TRIES && !same_string(arguments->items[0], "0") &&
                                 !same_string(arguments->items[0], "false");
        find_lock(resolver->program, function, vec_last(arguments), &own);
        return row_of(resolver, &own);
    }
    return NULL;
}

const LibraryFunction **primitives_resolve(Arena *arena, const Program *program,
                                           const Config *config) {
    Resolver resolver = {arena, program};
    const LibraryFunction **rows =
        arena_array(arena, const LibraryFunction *, program->functions.count);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        const Function *function = &program->functions.items[i];
        vec_each(own, &config->functions) {
            rows[i] = same_string(own->name, function->name) ? row_of(&resolver, own) : rows[i];
        }
        rows[i] = rows[i] ? rows[i] : library_find(function);
        rows[i] = rows[i] ? rows[i] : row_of_attributes(&resolver, function);
    }
    return rows;
}
