// Allocation, errno, and the attributes of threads and locks, each of which is one `int` here.
#include <errno.h>

#include "inner.h"
#include "libc.h"

void model_set_errno(int number) {
    if (model_settings.has_errno) {
        model_put(AT_STACK(ERRNO_OFFSET), sizeof number, number, 0);
    }
}

Word libc___errno_location(const Word *argument) {
    (void)argument;
    return AT_STACK(ERRNO_OFFSET);
}

Word libc_malloc(const Word *argument) {
    Word address = object_allocate((size_t)argument[0], library_call.site);
    if (!address) {
        model_set_errno(ENOMEM);
    }
    return address;
}

Word libc_calloc(const Word *argument) {
    size_t size = 0;
    bool overflows = __builtin_mul_overflow((size_t)argument[0], (size_t)argument[1], &size);
    return libc_malloc(&(Word){overflows ? -1 : (Word)size});
}

Word libc_aligned_alloc(const Word *argument) {
    return libc_malloc(argument + 1);
}

Word libc_posix_memalign(const Word *argument) {
    Word address = libc_malloc(argument + 2);
    if (address) {
        model_store(argument[0], sizeof address, address, -library_call.site);
    }
    return address ? 0 : ENOMEM;
}

Word libc_free(const Word *argument) {
    if (argument[0]) {
        object_free(argument[0], library_call.site);
    }
    return 0;
}

// The block always moves, as it may.
Word libc_realloc(const Word *argument) {
    if (!argument[0]) {
        return libc_malloc(argument + 1);
    }
    size_t kept = object_heap_size(argument[0], library_call.site);
    kept = kept < (size_t)argument[1] ? kept : (size_t)argument[1];
    Word moved = argument[1] ? libc_malloc(argument + 1) : 0;
    if (moved) {
        size_t rest = 0;
        model_fill(moved, object_rest(argument[0], &rest, library_call.site), kept);
        object_received(moved, kept);
    }
    if (moved || !argument[1]) {
        libc_free(argument);
    }
    return moved;
}

Word libc_strndup(const Word *argument) {
    size_t length = 0;
    const char *text = read_text(argument[0], (size_t)argument[1], &length);
    Word copy = libc_malloc(&(Word){(Word)length + 1});
    model_fill(copy, text, length);
    return copy;
}

Word libc_strdup(const Word *argument) {
    return libc_strndup((Word[]){argument[0], -1});
}

#define ATTRIBUTE(initialise, set)                                           \
    Word libc_##initialise(const Word *argument) {                           \
        model_put(argument[0], sizeof(int), 0, library_call.site);           \
        return 0;                                                            \
    }                                                                        \
    Word libc_##set(const Word *argument) {                                  \
        model_put(argument[0], sizeof(int), argument[1], library_call.site); \
        return 0;                                                            \
    }

ATTRIBUTE(pthread_mutexattr_init, pthread_mutexattr_settype)
ATTRIBUTE(pthread_rwlockattr_init, pthread_rwlockattr_setkind_np)
ATTRIBUTE(pthread_attr_init, pthread_attr_setdetachstate)
