// What the source says at each line, for engines that only know a line of the binary. It is how a
// race seen at an address gets the user's own names and an exact range.
#pragma once

#include "base/vec.h"
#include "core/location.h"

typedef enum {
    USE_READ,
    USE_WRITE,
    USE_STATE, // A call that writes a static buffer of the C library's.
    USE_LOCK,  // A call on a lock, condition variable, semaphore or barrier.
} UseKind;

typedef struct {
    Location at; // The accessed expression; for USE_LOCK, the call.
    UseKind kind;
    const char *spelling; // "r->dropped"; for USE_LOCK, the object without its `&`.
    const char *subject;  // As in Finding: "struct ring.dropped". May be NULL.
    uint32_t size;        // In bytes, or 0 if it is not known.
    bool is_private;      // A local variable whose address is never taken.
    bool is_critical;     // What it reads decides whether the program fails.
} SourceUse;

typedef Vec(SourceUse) AccessIndex;

void access_index_sort(AccessIndex *index);
// The likeliest use on that line of a sorted index, or NULL. The column of `near` and `size` are
// hints, since compilers place and split accesses as they like. So is `variable`, which may be
// NULL.
const SourceUse *access_index_find(const AccessIndex *index, const Location *near, UseKind kind,
                                   uint32_t size, const char *variable);
