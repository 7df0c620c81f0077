#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
// Every allocation gets a chunk of its own, so that the sanitizer sees its bounds.
#define OWN_CHUNK_SIZE 0
#else
#define OWN_CHUNK_SIZE (32 * 1024)
#endif

enum {
    FIRST_CHUNK_SIZE = 4096,
    HUGE_PAGE_SIZE = 2 << 20,
    // An arena that has filled chunks up to this size is likely to fill huge pages too.
    LARGEST_CHUNK_SIZE = 512 << 10
};

typedef struct Chunk {
    struct Chunk *previous, *next;
    alignas(max_align_t) char data[];
} Chunk;

struct Arena {
    Chunk *chunks;
    Chunk *pages; // Mapped, and not from malloc.
    char *free_start;
    size_t free_size;
    size_t next_chunk_size;
    Arena *first_child, *next_sibling;
};

void *memory_or_exit(void *memory) {
    if (!memory) {
        fputs("heddle: error: out of memory; the job was not done\n", stderr);
        _exit(3);
    }
    return memory;
}

Arena *arena_create(void) {
    Arena *arena = memory_or_exit(calloc(1, sizeof *arena));
    arena->next_chunk_size = FIRST_CHUNK_SIZE;
    return arena;
}

void arena_destroy(Arena *arena) {
    if (!arena) {
        return;
    }
    while (arena->first_child) {
        Arena *child = arena->first_child;
        arena->first_child = child->next_sibling;
        arena_destroy(child);
    }
    while (arena->chunks) {
        Chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        free(chunk);
    }
    while (arena->pages) {
        Chunk *page = arena->pages;
        arena->pages = page->next;
        munmap(page, HUGE_PAGE_SIZE);
    }
    free(arena);
}

void arena_adopt(Arena *parent, Arena *child) {
    child->next_sibling = parent->first_child;
    parent->first_child = child;
}

static char *add_chunk(Arena *arena, size_t size) {
    Chunk *chunk = memory_or_exit(calloc(1, sizeof *chunk + size));
    chunk->next = arena->chunks;
    if (chunk->next) {
        chunk->next->previous = chunk;
    }
    arena->chunks = chunk;
    return chunk->data;
}

// One fault in place of 512, where the kernel has such a page to give. It must be aligned for that.
static Chunk *map_huge_page(void) {
    char *start = mmap(NULL, (size_t)2 * HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memory_or_exit(start == MAP_FAILED ? NULL : start);
    size_t before = -(uintptr_t)start & (HUGE_PAGE_SIZE - 1);
    if (before) {
        munmap(start, before);
    }
    munmap(start + before + HUGE_PAGE_SIZE, HUGE_PAGE_SIZE - before);
    madvise(start + before, HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    return (Chunk *)(start + before);
}

static void refill(Arena *arena, size_t size) {
    if (arena->next_chunk_size > LARGEST_CHUNK_SIZE) {
        Chunk *page = map_huge_page();
        page->next = arena->pages;
        arena->pages = page;
        arena->free_start = page->data;
        arena->free_size = HUGE_PAGE_SIZE - sizeof *page;
        return;
    }
    arena->free_size = size > arena->next_chunk_size ? size : arena->next_chunk_size;
    arena->free_start = add_chunk(arena, arena->free_size);
    arena->next_chunk_size *= 2;
}

void *arena_alloc(Arena *arena, size_t size) {
    if (size + 1 > OWN_CHUNK_SIZE) {
        return add_chunk(arena, size);
    }
    size = size ? (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1)
                : alignof(max_align_t);
    if (size > arena->free_size) {
        refill(arena, size);
    }
    char *memory = arena->free_start;
    arena->free_start += size;
    arena->free_size -= size;
    return memory;
}

// A large array is resized in its own chunk, so that growth leaves no dead copies behind.
static void *resize_chunk(Arena *arena, Chunk *old, size_t old_size, size_t new_size) {
    Chunk *chunk = memory_or_exit(realloc(old, sizeof *chunk + new_size));
    *(chunk->previous ? &chunk->previous->next : &arena->chunks) = chunk;
    if (chunk->next) {
        chunk->next->previous = chunk;
    }
    memset(chunk->data + old_size, 0, new_size - old_size);
    return chunk->data;
}

void *arena_grow(Arena *arena, void *old, size_t old_size, size_t new_size) {
    if (old && old_size + 1 > OWN_CHUNK_SIZE) {
        Chunk *chunk = (Chunk *)((char *)old - offsetof(Chunk, data));
        return resize_chunk(arena, chunk, old_size, new_size);
    }
    void *memory = arena_alloc(arena, new_size);
    return old ? memcpy(memory, old, old_size) : memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *memory = arena_alloc(arena, size);
    return size ? memcpy(memory, data, size) : memory;
}

char *arena_strdup(Arena *arena, const char *text) {
    return arena_strndup(arena, text, strlen(text));
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_alloc(arena, size);
    vsnprintf(text, size, format, arguments);
    return text;
}
