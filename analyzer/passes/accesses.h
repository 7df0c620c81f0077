// The accesses that other threads could disturb, sorted into the cells of memory that they touch.
//
// Invariant: accesses of one cell that are alike in all that a race depends on are in one group, so
// a variable that a thousand lines access under one lock costs one comparison.
#pragma once

#include "analyzer/passes/guards.h"
#include "analyzer/passes/overlap.h"

enum {
    NO_SHIFT = INT8_MAX
};

// All that a race depends on, apart from the place. Equal circumstances are identical.
typedef struct {
    Stage stage;
    const Guards *guards;
    Handshake handshake;
    uint64_t gates_passed, gates_closed;
    uint32_t loans_borrowed, loans_excluded;
    const Outline *callback; // The one that an event loop called on the way here, or NULL.
    const Object *found_in;  // The container that an anonymous one was looked up in, or NULL.
    Tenure tenure;
    int8_t shift; // From the slot that the thread's own number selects, or NO_SHIFT if not known.
    bool writes, frees, is_atomic, is_signal_safe;
    bool is_guess;        // It may well not happen at all.
    bool is_called_back;  // By a library, perhaps at another time or in another thread.
    bool is_flag;         // Stores a constant.
    bool is_event_driven; // In a callback of an event loop.
    bool is_start_up;     // In code of the main thread that runs once, or outside its event loop.
    bool is_first_use;
    bool is_scanned;       // Found by a loop over all that the container holds.
    bool is_handed_on;     // By this thread, just before.
    bool takes_part;       // As in Visit.
    bool is_life_cycle;    // In code that sets up or destroys an object along with its lock.
    bool is_fatal;         // On the way to ending the process.
    bool is_serving;       // In a program whose main thread runs an event loop.
    bool is_shutdown;      // In such a program, after the loop in which its thread works.
    bool is_counted;       // Frees where a count of references is dropped.
    bool is_masked;        // Near a call that may block signals.
    bool is_anonymous;     // Of one of many like objects, found by following pointers.
    bool is_diffuse;       // Its pointer has so many targets that this one is probably not real.
    uint32_t number;       // In Accesses.circumstances.
    uint32_t access_count; // How many have these circumstances.
} Circumstances;

typedef struct {
    const Visit *visit;
    const Event *event;
    const Holdings *held;
    const Circumstances *circumstances;
    uint32_t line; // Below `line_count`; the same for all accesses on one line of one function.
    bool has_one_target;
} Access;

typedef struct {
    const Circumstances *circumstances;
    uint64_t start, end; // The bytes of the object that it may touch.
    bool is_exact;       // Names one element, where the cell stands for those of an array.
    bool has_start;      // It surely begins at `start`.
    bool is_by_type;     // Through a pointer of which only the type is known.
    Vec(const Access *) accesses;
} AccessGroup;

typedef struct {
    const Target *target; // NULL for the field of any object that the analysis does not know.
    const Field *field;   // May be NULL if there is a target.
    bool changes_hands;   // Such objects are taken from containers, or freed, while threads run.
    bool is_used_after_hand_off; // Some access has `is_handed_on`.
    Vec(AccessGroup *) groups;
} Cell;

typedef struct {
    Vec(Cell *) cells;
    Vec(const Circumstances *) circumstances;
    uint32_t line_count;
    uint32_t guards_count;    // Of the distinct sets.
    uint32_t untracked_count; // Of the places in the source that access unknown, untyped memory.
} Accesses;

Accesses *accesses_collect(Arena *arena, const Outlines *outlines, const Visits *visits,
                           Overlap *overlap, GuardTable *guards, Memory *memory);
// "hits", "struct ring.dropped".
const char *cell_subject(Arena *arena, const Cell *cell);
void accesses_dump(const Accesses *accesses, FILE *out);
