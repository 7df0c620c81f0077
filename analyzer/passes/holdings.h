// Holdings: the locks that a thread has taken, and those of its caller's that it has released.
//
// Invariant: a hold is certain only if every merged path has it. Equal holdings are identical, and
// those that differ only in where and under what names their locks were taken have the same shape.
#pragma once

#include "analyzer/passes/paths.h"

enum {
    MOST_HOLDS = 16
};

typedef enum {
    LOCK_MUTEX,
    LOCK_SEMAPHORE, // One that starts at 1.
    LOCK_CLAIM,     // A variable; see claims.h.
    LOCK_ONCE,      // Exclusive while its function runs, and shared for ever after.
} LockKind;

// How the index of a lock in its array compares with the index that selects the data.
typedef enum {
    PAIRING_UNKNOWN,
    PAIRING_SAME,
    PAIRING_ASKEW, // They differ by a constant, or only the lock's is fixed.
} Pairing;

typedef struct {
    const Pointers *targets;
    const Symbol *symbol; // NULL if the current function has no path to the lock.
    const Field *field;   // May be NULL.
    LockKind kind;
    Pairing pairing; // With what the current function's arguments point to.
    bool is_shared, is_certain;
    bool is_release;
    const Event *taken; // The call that took it, as seen from outside any wrapper.
    const char *name;
} Hold;

typedef struct {
    const void *shape;
    uint32_t count;
    Hold items[]; // The oldest comes first.
} Holdings;

// Holdings that are being changed.
typedef struct {
    uint32_t count;
    Hold items[MOST_HOLDS];
} HoldList;

typedef struct {
    Arena *arena;
    Memo known, shapes;
    const Holdings *none;
    bool has_overflowed;
} HoldingsTable;

HoldingsTable *holdings_table_create(Arena *arena);
void holds_open(HoldList *list, const Holdings *holdings);
void holds_acquire(HoldingsTable *table, HoldList *list, Hold hold);
// A release that matches no hold is listed, for a caller to apply.
void holds_release(HoldingsTable *table, HoldList *list, Hold release);
const Holdings *holds_close(HoldingsTable *table, const HoldList *list);
// Gives `left` itself if that already covers `right`.
const Holdings *holdings_merge(HoldingsTable *table, const Holdings *left, const Holdings *right);

// Whether the lock is certainly held, and not just for reading.
bool holdings_own(const Holdings *held, const Pointers *lock);
// The same for holds of one lock, and for those of one field of objects that are not known.
const void *hold_identity(const Hold *hold);
bool holds_may_alias(const Hold *left, const Hold *right);
bool hold_is_atomic_section(const Hold *hold);
// Whether the function takes the lock itself, so that its own branches are why it may be free.
bool hold_is_taken_in(const Hold *hold, const Outline *outline);
// Whether it was taken through a pointer that was never assigned, and so may be any lock.
bool hold_is_wild(const Hold *hold);
Pairing hold_pairing(const Hold *hold, const Term *data);
// The lock's own name if it has one, and else the user's spelling.
const char *hold_name(Arena *arena, const Hold *hold);
void holdings_print(Arena *arena, const Holdings *holdings, FILE *out);
