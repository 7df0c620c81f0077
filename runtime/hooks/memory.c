// Giving memory back. To free a block is to write all of it, and whatever is put there next is a
// new object.
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/hooks/hooks.h"
#include "runtime/record/filter.h"
#include "runtime/sched/choices.h"
#include "runtime/sched/handles.h"
#include "runtime/sched/misuse.h"

static void write_whole_block(Thread *self, void *block, size_t size, uintptr_t pc) {
    Operation access = {.kind = EVENT_WRITE,
                        .flags = FLAG_FREE,
                        .object = (uintptr_t)block,
                        .size = size,
                        .pc = pc};
    if (sites_is_instrumented(pc)) {
        access_range(self, access);
    }
}

void memory_forget(uintptr_t address, size_t size) {
    filter_forget(address, size);
    annotations_forget(address, size);
}

INTERPOSED void free(void *block) {
    static void (*real_free)(void *);
    static _Thread_local bool is_searching;
    if (!real_free) {
        // dlsym may itself free an old error message, which is then left to leak.
        if (is_searching) {
            return;
        }
        is_searching = true;
        real_free = (void (*)(void *))system_find("free");
    }
    Thread *self = block ? run_enter() : NULL;
    if (self) {
        size_t size = malloc_usable_size(block);
        uintptr_t pc =
            self->deleting_pc && !sites_is_instrumented(CALLER) ? self->deleting_pc : CALLER;
        write_whole_block(self, block, size, pc);
        memory_forget((uintptr_t)block, size);
        bool is_kept = sites_is_instrumented(pc) ? misuse_keep_freed(self, block, size, pc)
                                                 : handles_keep_block(block);
        block = is_kept ? NULL : block;
        run_leave(self);
    }
    real_free(block);
}

static void *move_block(void *block, size_t old_size, size_t size) {
    uint8_t *moved = size ? REAL(malloc)(size) : NULL;
    for (size_t i = 0; moved && i < old_size && i < size; i++) {
        moved[i] = ((const uint8_t *)block)[i];
    }
    return moved;
}

INTERPOSED void *realloc(void *block, size_t size) {
    if (choices_fail_allocation(CALLER)) {
        return NULL;
    }
    Thread *self = block ? run_enter() : NULL;
    if (!self) {
        return REAL(realloc)(block, size);
    }
    size_t old_size = malloc_usable_size(block);
    write_whole_block(self, block, old_size, CALLER);
    bool is_kept =
        sites_is_instrumented(CALLER) && misuse_keep_freed(self, block, old_size, CALLER);
    void *moved = is_kept ? move_block(block, old_size, size) : REAL(realloc)(block, size);
    if (moved != block && (moved || !size)) {
        memory_forget((uintptr_t)block, old_size);
    }
    run_leave(self);
    return moved;
}

INTERPOSED int munmap(void *address, size_t size) {
    Thread *self = run_enter();
    int result = REAL(munmap)(address, size);
    if (self) {
        if (result == 0) {
            memory_forget((uintptr_t)address, size);
        }
        run_leave(self);
    }
    return result;
}
