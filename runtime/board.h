// What the tool and a program under exploration share: one mapping, with the orders for a run and
// the journal of what it did. Nothing in it is ever stored, so it may change with its version.
//
// Invariant: the tool writes only while `finished` equals `ordered`, and the program only while it
// does not.
#pragma once

#include "runtime/wire.h"

#define BOARD_VARIABLE "HEDDLE_BOARD" // Names the file. Without it, a run is recorded as usual.

enum {
    BOARD_VERSION = 1,
    BOARD_ENTRIES = 1 << 20,
    BOARD_TURNS = 1 << 18,
    BOARD_CHOICES = 4096,
    BOARD_POINTS = 1 << 13, // Slots, of which at most half are filled.
    BOARD_WEIGHTS = 512,
    BOARD_FOCUS = 32,
    BOARD_MODULES = 256,
    BOARD_PATH = 1024,
    MASKED_THREADS = 64, // A set of threads is a mask, and lacks those with higher numbers.
    AIM_STAGES = 3,
};

// A place in the code, whatever its module's address is. 0 is none.
typedef uint64_t SiteKey;

enum {
    SITE_MODULE_SHIFT = 48
};

static inline SiteKey site_key_of(uint32_t module, uint64_t offset) {
    return (uint64_t)(module + 1) << SITE_MODULE_SHIFT | offset;
}

static inline uint64_t thread_bit(uint32_t thread) {
    return thread < MASKED_THREADS ? (uint64_t)1 << thread : 0;
}

typedef enum {
    ENTRY_OPERATION, // An access, a use or a synchronisation operation has run.
    ENTRY_TURN,    // A decision: `thread` goes on, from before an operation of that kind and site.
    ENTRY_STOP,    // The thread stands before such an operation, and `other_thread` goes on.
    ENTRY_CHOICE,  // `kind` is a WireChoice.
    ENTRY_RACE,    // As a stop, at which the thread races with one that stands at `other_site`.
    ENTRY_MISUSE,  // The thread ends with a lock, or releases one that it does not hold.
    ENTRY_PENDING, // At the end of the run, the thread stood before this operation.
    ENTRY_ASK,     // The peer cache has led to the node `value`.
} EntryType;

enum {
    MARK_POINT = 1,     // A decision comes before the operation.
    MARK_CONTINUES = 2, // At this turn, the thread of the last could have gone on.
    MARK_PLANNED = 4,   // A schedule's steps were being followed.
    MARK_IN_HANDLER = 8,
    MARK_OWN_STACK = 16,
};

typedef struct {
    uint8_t type, kind, flags, marks;
    uint32_t thread;
    SiteKey site;
    union {
        // `cause` counts the synchronisation operations up to the one that let this happen. Of an
        // access or a use, it is instead the ordinal that a stop before it would have.
        struct {
            uint64_t object, size, value, cause;
        };
        // `enabled` also has the threads that fairness or a bound kept from being candidates.
        struct {
            uint64_t candidates, enabled, asleep, state;
        };
        struct {
            uint64_t sync, ordinal, other_site;
            union {
                uint64_t other_thread; // Of a stop.
                uint64_t address;      // Of a race.
            };
        };
        // Alternative 0 is the usual one. `outcome` is what a schedule would store.
        struct {
            uint64_t occurrence, alternative, alternatives, outcome;
        };
    };
} Entry;

typedef enum {
    PICKER_IN_ORDER,
    PICKER_WALK,
    PICKER_PCT,
    PICKER_POS,
    PICKER_SURW,
    PICKER_AIMED,
} PickerKind;

// Stage by stage, a thread is to pass a mark: the first thread, another, and the first again. One
// that stands at a later stage's gate is held there. With no marks, the two gates are the sides of
// a race, and a thread waits at either for another to come.
typedef struct {
    SiteKey gates[AIM_STAGES], marks[AIM_STAGES];
} Aim;

// A run first takes the scripted turns, and then those of its picker.
typedef struct {
    uint64_t seed;
    uint32_t picker;
    uint32_t most_turns;
    uint32_t processor;

    bool is_fine;        // Every synchronisation operation is a point, even an unlock.
    bool defers_exit;    // The program ends only once its other threads can do no more.
    bool hashes_states;  // Turns get their `state`, and each has a stop before it.
    bool must_end;       // See NetSettings.
    uint8_t timeouts;    // That may fire early, in each thread.
    uint8_t wake_ups;    // That may be spurious, in each thread.
    uint8_t allocations; // That may fail, in each thread.
    uint8_t network_faults, most_faults, most_splits;
    uint32_t odds; // One chance of a fault in so many is taken. If 0, all choices go the usual way.

    uint32_t turn_count, choice_count;
    uint64_t asleep; // The sleep set at the last scripted turn.

    uint32_t depth, expected_turns;     // For PCT.
    uint32_t focus_count, weight_count; // For SURW.
    SiteKey focus[BOARD_FOCUS];
    Aim aim;
} Orders;

typedef struct {
    uint32_t thread, kind;
    uint64_t occurrence, alternative;
} ScriptedChoice;

typedef struct {
    uint64_t thread; // See wire_child_name.
    uint64_t count;
} Weight;

typedef enum {
    ENDING_UNSEEN, // The process has gone, by a way that has no hook.
    ENDING_EXIT,
    ENDING_FAULT,
    ENDING_IDLE,       // It only waits for new work from outside.
    ENDING_CUT,        // It took `most_turns`, or filled the journal.
    ENDING_REDUNDANT,  // Every thread that could go on is in the sleep set.
    ENDING_UNANSWERED, // The modelled network or the peer cache had no answer.
    ENDING_STALLED,    // All threads wait, for a signal or input that nobody is known to send.
    ENDING_TIMED_OUT,  // From the tool.
} Ending;

// What a run depended on, or did, that the journal does not hold.
enum {
    UNSEEN_ACCESSES = 1, // Of sites that had made very many.
    UNSEEN_RANDOM = 2,
    UNSEEN_CLOCK = 4,
    UNSEEN_OUTSIDE = 8, // Other processes, real sockets, calls that block without a hook.
    UNSEEN_THREADS = 16,
    UNSEEN_SCRIPT = 32, // A scripted turn could not be taken.
    UNSEEN_LOOPS = 64,  // A thread had to give way only because it had run for long.
    UNSEEN_CALLS = 128, // From the tool: the program may share state by calls that are no points.
};

typedef struct {
    uint32_t ending, fault, unseen;
    int32_t status;     // That of `exit`, or for ENDING_UNSEEN that of `waitpid`.
    uint64_t signature; // Tells the fault from others of its kind.
    uint64_t accesses;
    uint32_t entry_count, turn_count;
    bool has_exited;  // The first process has.
    bool is_restored; // The process was put back to its start, and serves the next run too.
} RunResult;

typedef struct {
    uint64_t base;
    char path[BOARD_PATH];
} BoardModule;

typedef struct {
    uint32_t version;
    int32_t tool; // Only a child of this process serves; any other makes one run. 0 for a script.
    bool must_finish; // It may leave files behind, so no run is ended for being redundant.
    bool may_restore; // It calls nothing that leaves a mark outside its own memory.
    _Atomic int32_t runner;
    _Atomic uint32_t ordered, finished; // Counts of runs, and futexes.

    Orders orders;
    RunResult result;
    uint32_t module_count;

    SiteKey points[BOARD_POINTS]; // The sites of plain accesses before which there is a decision.
    Weight weights[BOARD_WEIGHTS];
    ScriptedChoice choices[BOARD_CHOICES];
    uint32_t turns[BOARD_TURNS];
    BoardModule modules[BOARD_MODULES];
    Entry entries[BOARD_ENTRIES];
} Board;

// The slot that holds the site, or would.
static inline SiteKey *board_point_slot(Board *board, SiteKey site) {
    uint64_t slot = wire_child_name(site, 0) >> 32;
    while (board->points[slot % BOARD_POINTS] && board->points[slot % BOARD_POINTS] != site) {
        slot++;
    }
    return &board->points[slot % BOARD_POINTS];
}

// A small, fast generator, of which any state is a good seed.
static inline uint64_t board_random(uint64_t *state) {
    *state += 0x9E3779B97F4A7C15U;
    uint64_t mixed = wire_child_name(*state, *state >> 32);
    return mixed ^ mixed >> 32;
}

static inline bool entry_is_descriptor(const Entry *entry) {
    return entry->kind == EVENT_INPUT || entry->kind == EVENT_OUTPUT ||
           (entry->kind == EVENT_USE && entry->object == WIRE_DESCRIPTORS);
}

// Whether the operation changes its object, as far as the order of operations goes.
static inline bool entry_changes(const Entry *entry) {
    return entry->kind == EVENT_USE           ? (entry->flags & FLAG_FREE) != 0
           : wire_touches_memory(entry->kind) ? wire_writes(entry->kind)
                                              : entry->kind != EVENT_READ_LOCK;
}

static inline bool entry_has_object(const Entry *entry) {
    switch (entry->kind) {
    case EVENT_WAKE:
        return entry->flags & FLAG_MAY_FAIL;
    case EVENT_BARRIER_LEAVE:
    case EVENT_ONCE_DONE:
    case EVENT_SLEEP:
    case EVENT_YIELD:
        return false;
    default:
        return entry->kind < EVENT_START || entry->kind > EVENT_EXIT;
    }
}

static inline bool entry_interrupts(const Entry *entry, const Entry *other) {
    bool aims = entry->kind == EVENT_KILL || entry->kind == EVENT_CANCEL ||
                (entry->kind == EVENT_JOIN && entry->flags & FLAG_MAY_FAIL);
    return aims && entry->object == other->thread;
}

// An unlock only lets an acquisition that waits go on, so their order is never open.
static inline bool entry_only_enables(const Entry *entry, const Entry *other) {
    return entry->kind == EVENT_UNLOCK &&
           (other->kind == EVENT_UNLOCK ||
            (wire_is_acquire(other->kind) && !(other->flags & FLAG_MAY_FAIL)));
}

// Whether it can matter in which order two threads do these operations.
static inline bool entries_conflict(const Entry *left, const Entry *right) {
    if (entry_interrupts(left, right) || entry_interrupts(right, left)) {
        return true;
    }
    if (entry_is_descriptor(left) || entry_is_descriptor(right)) {
        return entry_is_descriptor(left) && entry_is_descriptor(right) &&
               (entry_changes(left) || entry_changes(right));
    }
    uint64_t left_size = wire_touches_memory(left->kind) ? left->size : 1;
    uint64_t right_size = wire_touches_memory(right->kind) ? right->size : 1;
    return left->object < right->object + right_size && right->object < left->object + left_size &&
           entry_has_object(left) && entry_has_object(right) &&
           (entry_changes(left) || entry_changes(right)) && !entry_only_enables(left, right) &&
           !entry_only_enables(right, left);
}
