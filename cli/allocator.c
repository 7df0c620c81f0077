// The allocator of the whole process, libraries included: it ends heddle cleanly rather than fail.
// json-c, libdw, Graphviz and Z3 do not all check for NULL, and tree-sitter exits with status 1.
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/arena.h"

#ifndef __SANITIZE_ADDRESS__ // Whose allocator already stops the program.

// They are found at the first allocation, when there is one thread.
static struct {
    bool is_sought;
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *old, size_t size);
} next;

// Some versions of dlsym allocate, and can do without.
static bool find_next(void) {
    if (!next.is_sought) {
        next.is_sought = true;
        next.malloc = dlsym(RTLD_NEXT, "malloc");
        next.calloc = dlsym(RTLD_NEXT, "calloc");
        next.realloc = dlsym(RTLD_NEXT, "realloc");
    }
    return next.realloc;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
void *malloc(size_t size) {
    return find_next() ? memory_or_exit(next.malloc(size ? size : 1)) : NULL;
}

void *calloc(size_t count, size_t size) {
    return find_next() ? memory_or_exit(next.calloc(count ? count : 1, size ? size : 1)) : NULL;
}

void *realloc(void *old, size_t size) {
    void *memory = find_next() ? next.realloc(old, size) : NULL;
    return size ? memory_or_exit(memory) : memory;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#endif
