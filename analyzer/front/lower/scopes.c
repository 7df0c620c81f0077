#include "analyzer/front/lower/scopes.h"

Scopes scopes_create(Arena *arena, uint32_t name_count) {
    return (Scopes){.arena = arena,
                    .meanings = arena_array(arena, Meaning *, (size_t)name_count * SPACE_COUNT)};
}

void scope_open(Scopes *scopes) {
    scopes->depth++;
}

void scope_close(Scopes *scopes) {
    while (scopes->declared.count &&
           scopes->meanings[vec_last(&scopes->declared)]->depth == scopes->depth) {
        Meaning **slot = &scopes->meanings[vec_pop(&scopes->declared)];
        *slot = (*slot)->shadowed;
    }
    scopes->depth--;
}

Meaning *scope_declare(Scopes *scopes, NameSpace space, uint32_t name, Meaning meaning) {
    uint32_t slot = name * SPACE_COUNT + space;
    meaning.depth = scopes->depth;
    meaning.shadowed = scopes->meanings[slot];
    scopes->meanings[slot] = arena_copy(scopes->arena, &meaning, sizeof meaning);
    if (scopes->depth > 0) {
        vec_push(scopes->arena, &scopes->declared, slot);
    }
    return scopes->meanings[slot];
}

Meaning *scope_find(const Scopes *scopes, NameSpace space, uint32_t name) {
    return scopes->meanings[name * SPACE_COUNT + space];
}
