// Arenas: many allocations that are released together.
//
// Invariant: allocation returns zeroed memory and never fails; when the machine has no memory left,
// heddle says so and exits with status 3. An arena belongs to one thread at a time.
#pragma once

#include <stdarg.h>
#include <stddef.h>

typedef struct Arena Arena;

// NULL ends heddle as a full arena does.
void *memory_or_exit(void *memory) __attribute__((returns_nonnull));

Arena *arena_create(void);
void arena_destroy(Arena *arena);
// Hands `child` to `parent`, which destroys it with itself. This is how workers return results.
void arena_adopt(Arena *parent, Arena *child);

void *arena_alloc(Arena *arena, size_t size) __attribute__((returns_nonnull));
// Enlarges an allocation of `old_size` bytes from `arena`; it may move. Added bytes are zero.
void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size)
    __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));

#define arena_new(arena, Type) ((Type *)arena_alloc((arena), sizeof(Type)))
#define arena_array(arena, Type, count) \
    ((Type *)arena_alloc((arena), sizeof(Type) * (size_t)(count)))

char *arena_strdup(Arena *arena, const char *text);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *arena_vprintf(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
