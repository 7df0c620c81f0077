// What the tool and the runtime exchange: one file that the tool fills with settings and a plan,
// and to which the runtime appends records through a shared mapping. Each later process makes a
// copy of its own, whose name ends in `.1`, `.2` and so on. docs/formats.md describes it.
//
// Invariant: the records up to WireHeader.records_end are whole, however the program ends. Traces
// store the numbers in this file, so add to the enumerations and never renumber them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WIRE_MAGIC "heddle\x1aT"
#define WIRE_VARIABLE "HEDDLE_TRACE" // Names the file. Without it, the runtime does nothing.

enum {
    WIRE_VERSION = 1,
    WIRE_RECORD_LIMIT = 512 << 20, // Bytes of records, unless STOP_LIMIT says otherwise.
    WIRE_LONGEST_RECORD = 64,      // Without its text.
    WIRE_MOST_POSTS = 1024,
    WIRE_LONGEST_TEXT = 4096,
    WIRE_DESCRIPTORS = 1,  // The `object` of an EVENT_USE of a descriptor, which is its `size`.
    WIRE_HALT_STATUS = 66, // The exit status of a program that was halted at a fault.
};

typedef enum {
    // Plain accesses of `size` bytes at `object`. `value` is what the memory held before.
    EVENT_READ = 0,
    EVENT_WRITE = 1,

    // Synchronisation operations: the points of a schedule count these, failed ones too.
    EVENT_START = 2,
    EVENT_END = 3,
    EVENT_CREATE = 4, // For this and the next three, `object` is the other thread's number.
    EVENT_JOIN = 5,
    EVENT_CANCEL = 6,
    EVENT_KILL = 7,
    EVENT_EXIT = 8, // `value` is the status.
    EVENT_LOCK = 9, // A mutex, a spinlock, or the write side of a rwlock.
    EVENT_READ_LOCK = 10,
    EVENT_UNLOCK = 11, // `value` is 1 if the lock was held for reading.
    EVENT_WAIT = 12,   // A condition wait is four operations: wait, unlock, wake and lock.
    EVENT_WAKE = 13,   // `value` is the serial number, from 1, of the operation that woke it, or 0.
    EVENT_SIGNAL = 14,
    EVENT_BROADCAST = 15,
    EVENT_SEMAPHORE_WAIT = 16, // For both, `value` is the semaphore's value before.
    EVENT_SEMAPHORE_POST = 17,
    EVENT_BARRIER_ARRIVE = 18, // `value` is how many threads the barrier waits for.
    EVENT_BARRIER_LEAVE = 19,
    EVENT_ONCE = 20,
    EVENT_ONCE_DONE = 21,   // Only in the thread that ran the routine.
    EVENT_ATOMIC_LOAD = 22, // Fields as for plain accesses. A failed exchange is a load.
    EVENT_ATOMIC_STORE = 23,
    EVENT_ATOMIC_UPDATE = 24,
    EVENT_SLEEP = 25,
    EVENT_YIELD = 26,
    // On a pipe, socket or the like. `object` tells a pipe or an eventfd, else it is 0.
    EVENT_INPUT = 27,
    EVENT_OUTPUT = 28,

    // A call on a stream, or on a descriptor that never waits; a look at a semaphore; or the
    // destruction of a mutex. A thread may stop or fail before one, but it is not recorded.
    // FLAG_FREE says that it closes.
    EVENT_USE = 29,

    // Notes, which are not the program's own actions.
    NOTE_TURN = 64,    // The records that follow belong to thread number `object`.
    NOTE_STOP = 65,    // It gives up its turn before an event of kind `object`; see WireStep.count.
    NOTE_FRESH = 66,   // The `size` bytes at `object` are a new object from here on.
    NOTE_HANDLER = 67, // A handler starts, for the signal that operation `value` sent, or 0.
    NOTE_MODULE = 68,  // The next module, loaded at `object`; its path is the text.
    NOTE_SITE = 69,    // The next site, from 1: offset `object` in module `value`.
    NOTE_DIVERGED = 70, // Step `object` could not be followed, for the WireDivergence `value`.
    NOTE_FAULT = 71,    // The WireFault `object`, with signal `value` and a text. Sides follow.
    NOTE_SIDE = 72,     // Thread `value >> 8` stands at an event of kind `value & 255`.
    NOTE_FRAME = 73,    // One more caller of the last side.
    NOTE_HELD = 74,     // The last side holds lock `object`, for reading if `value` is 1.
    NOTE_PROCESS = 75,  // The next thread is the first of a process, whose name is the text.
    NOTE_WORDS = 76,   // The text says what a call on the modelled network did. Its event's `value`
                       // counts these from 1.
    NOTE_PROGRAM = 77, // The text is the path of the process's executable.
    NOTE_RELEASE = 78, // An annotation: what came before happens before a later NOTE_ACQUIRE of
    NOTE_ACQUIRE = 79, // the same `object`.
    NOTE_ORDER = 80,   // The thread's atomic operations have the WireOrder `object` from here on.
    NOTE_FENCE = 81,   // With the WireOrder `object`.
    NOTE_HOLD = 82,    // A thread is held at post `object`, at its `value`th arrival there.
    NOTE_SIGHTING = 83, // A race with a thread that was so held. Two sides follow; the run goes on.
    NOTE_REFINED = 84,  // The site had a page to itself, to which another thread has come.
    NOTE_CALL = 85,     // The function around the site was called from site `object`.
} WireKind;

// What an atomic operation or a fence lacks of the order that C gives it by default.
typedef enum {
    ORDER_NO_ACQUIRE = 1,
    ORDER_NO_RELEASE = 2,
} WireOrder;

enum {
    FLAG_FAILED = 1,       // The operation timed out, was interrupted, or found the object busy.
    FLAG_MAY_FAIL = 2,     // A try or a timed wait, which can't be part of a deadlock.
    FLAG_HIDDEN_STATE = 2, // On an access, the same bit: the memory is libc's own.
    FLAG_NO_VALUE = 4,
    FLAG_IN_HANDLER = 8,
    FLAG_FREE = 16, // The write stands for freeing the memory.
};

typedef enum {
    FAULT_RACE = 1,
    FAULT_DEADLOCK = 2,
    FAULT_ASSERTION = 3,
    FAULT_CRASH = 4,
    // These are looked for only where a schedule expects them.
    FAULT_USE_AFTER_FREE = 5, // The second side is the freeing, which is past.
    FAULT_LOCK_MISUSE = 6,
    FAULT_CYCLE = 7,     // The steps ended with a lap, over which the state repeated.
    FAULT_TYPESTATE = 8, // The second side is the closing, which is past.
} WireFault;

typedef enum {
    DIVERGED_NO_THREAD = 1, // The thread does not exist, or has ended.
    DIVERGED_BLOCKED = 2,
    DIVERGED_PASSED = 3, // It went on to synchronise without coming to the point.
    DIVERGED_SPINNING = 4,
    DIVERGED_STATE = 5,   // Memory does not hold what a mark says.
    DIVERGED_NETWORK = 6, // The modelled network, or the peer cache, has no answer to a call.
} WireDivergence;

// What the trace lacks.
enum {
    GAP_LIMIT = 1,   // It reached its limit.
    GAP_THINNED = 2, // Two sites met so often that their later meetings were dropped.
    GAP_FOREIGN = 4, // A thread that libc started ran the program's code, unscheduled.
    GAP_SAMPLED = 8, // STOP_SAMPLE left accesses out.
};

// What the process did.
enum {
    FACT_BOUND = 1, // It gave a socket an address, or tried to, and not just to connect from there.
    FACT_TALKED = 2, // It made or took a connection, or moved a datagram.
    FACT_HALTED = 4, // In the first file only: some process has described the expected fault.
    FACT_SERVED = 8, // It took a connection, or moved a datagram on a socket that it had bound.
};

typedef struct {
    char magic[8];
    uint32_t version;

    // From the tool. The steps follow the header, the ranges the steps, and the records those.
    uint32_t follows_wall_clock;
    uint64_t seed;       // 0 for the fair default, which switches threads only when it must.
    uint64_t start_time; // Seconds since the epoch, for a clock that is wholly virtual.
    uint32_t step_count;
    uint32_t range_count;
    uint32_t watched[2][2]; // For each side of the expected race, its first range and how many.
    uint64_t records_start;

    // From the runtime.
    uint64_t records_end;
    uint64_t access_count;    // Recorded or not.
    uint32_t process;         // The id of the process that claimed the file.
    uint32_t other_processes; // In the first file: how many found it claimed.
    uint16_t gaps, facts;
    uint32_t write_errno; // Why the file could not grow.

    // From the tool, once the run is over: a JSON description follows the records.
    uint64_t description_size;
    uint64_t checksum;
} WireHeader;

// Code that belongs to one source line, as offsets in a module.
typedef struct {
    uint64_t module; // wire_hash_path of the module.
    uint64_t start, end;
} WireRange;

typedef enum {
    STOP_AT_SYNC = 0,    // Before the next synchronisation operation.
    STOP_AT_ORDINAL = 1, // Before the `count`th access of any kind since the last one;
                         // or, if `kind` is EVENT_USE, before the `count`th of those.
    STOP_AT_LINE = 2,    // Before the `count`th access of `kind` within the ranges.

    // These come before all steps, and are not counted among them.
    STOP_CHOICE = 3, // At the thread's `count`th chance, the WireChoice `kind` is `sync`.
    STOP_EXPECT = 4, // Look for the WireFault `kind`. Unless `count` is 0, a thread that spins
                     // for that many accesses has left the plan.

    // Marks, which run no thread.
    STOP_LAP = 5,
    STOP_HOLDS = 6, // The `kind` bytes at offset `count` of the first module hold `sync`.

    // These come before all steps too.
    STOP_NETWORK = 7, // It is modelled, for `sync` processes. `kind` holds the flags below, and the
                      // peers' cache is the `count` bytes before the records.
    STOP_PROCESS = 8, // Process number `kind` has `count` of the last arguments, from its name on.
    STOP_DEBUGGER = 9, // One runs the program, and a fault is to stop there.
    STOP_LIMIT = 10,   // After `count` bytes of records, only faults are still written.
    STOP_SAMPLE = 11,  // Busy sites are looked at for `count` millionths of the run.
    // The steps and choices are for the `count`th process whose executable's wire_hash_path is
    // `thread`, and not for the first of all. The runtime counts them in `sync`.
    STOP_ONLY_IN = 12,
    STOP_LOCAL = 13,   // What is accessed within the ranges is never shared. They are sorted.
    STOP_SUSPECT = 14, // Accesses there are all looked at, field by field. Likewise sorted.
    STOP_CALLS = 15,   // Note who calls whom, whenever a new site is met.
    // Threads are held before the WirePost `kind` within the ranges, some of them for `count`
    // microseconds. Unless `sync` is 0, a hold at that arrival of a thread is known to be of use.
    // That and the first ones may last for `thread` synchronisation operations of the others.
    // These are the last of the settings.
    STOP_POST = 16,
} WireStop;

typedef enum {
    POST_ACCESS = 0,
    POST_LOCK = 1,
    POST_NESTED_LOCK = 2, // Taken while another is held.
} WirePost;

enum {
    NETWORK_IS_SHARED = 1,
    NETWORK_MUST_END = 2,
};

typedef enum {
    CHOICE_CHOOSE = 0,
    CHOICE_RANDOM = 1,
    CHOICE_ALLOCATION = 2, // 1 if it fails.
    CHOICE_WAKE_UP = 3,    // 1 if a condition wait ends spuriously.
    CHOICE_CLOCK = 4,      // The seconds by which the clock jumps before it is read.
    CHOICE_NETWORK = 5,    // A NET_WAY.
    CHOICE_WAITER = 6, // Which one a signal wakes. A schedule says that by the order of its steps.
    CHOICE_KINDS,
} WireChoice;

// Runs a thread until it has done `sync` synchronisation operations, and then to the stop. Accesses
// within the ranges are counted from the later of the step's start and the last of those
// operations; NOTE_STOP gives that count in `value`, or 0 if it is not known.
typedef struct {
    uint64_t thread; // See wire_child_name.
    uint64_t sync, count;
    uint32_t stop, kind;
    uint32_t first_range, range_count;
} WireStep;

// Threads are known by a hash of their spawn path, in which `main` is 0, and `NAME/main` is
// wire_hash_path of the name.
static inline uint64_t wire_child_name(uint64_t parent, uint64_t ordinal) {
    uint64_t mixed = (parent ^ (parent >> 31)) * 0x9E3779B97F4A7C15U + ordinal;
    return (mixed ^ (mixed >> 29)) * 0xD6E8FEB86659FD93U;
}

static inline uint64_t wire_hash_path(const char *path) {
    uint64_t hash = 0;
    while (*path) {
        hash = wire_child_name(hash, (unsigned char)*path++);
    }
    return hash;
}

static inline bool wire_is_access(unsigned kind) {
    return kind <= EVENT_WRITE;
}

static inline bool wire_is_sync(unsigned kind) {
    return kind >= EVENT_START && kind <= EVENT_OUTPUT;
}

static inline bool wire_is_annotation(unsigned kind) {
    return kind == NOTE_RELEASE || kind == NOTE_ACQUIRE;
}

static inline bool wire_is_atomic(unsigned kind) {
    return kind >= EVENT_ATOMIC_LOAD && kind <= EVENT_ATOMIC_UPDATE;
}

static inline bool wire_is_acquire(unsigned kind) {
    return kind == EVENT_LOCK || kind == EVENT_READ_LOCK;
}

static inline bool wire_touches_memory(unsigned kind) {
    return wire_is_access(kind) || wire_is_atomic(kind);
}

static inline bool wire_reads(unsigned kind) {
    return kind == EVENT_READ || kind == EVENT_ATOMIC_LOAD || kind == EVENT_ATOMIC_UPDATE;
}

static inline bool wire_writes(unsigned kind) {
    return kind == EVENT_WRITE || kind == EVENT_ATOMIC_STORE || kind == EVENT_ATOMIC_UPDATE;
}

// Whether accesses of these kinds to one address, by two threads at once, are a race.
static inline bool wire_kinds_race(unsigned left, unsigned right) {
    return (wire_writes(left) || wire_writes(right)) &&
           (wire_is_access(left) || wire_is_access(right));
}

// `size` bytes of text follow these records.
static inline bool wire_has_text(unsigned kind) {
    return kind == NOTE_MODULE || kind == NOTE_FAULT || kind == NOTE_PROCESS ||
           kind == NOTE_WORDS || kind == NOTE_PROGRAM;
}

typedef struct {
    uint8_t kind, flags;
    uint32_t site; // 0 for none.
    // How many plain accesses the process has made, counting this one. An access may be written
    // long after it ran; its tick gives its place, and so its thread.
    uint64_t tick;
    uint64_t object, size, value;
} WireRecord;

// A record is its kind, a byte of flags with the size if that is small, and then LEB128 numbers, of
// which the tick and the object are differences from the record before.
enum {
    WIRE_SIZE_SHIFT = 5,
    WIRE_SIZE_FOLLOWS = 7,
};

static inline uint8_t *wire_put_number(uint8_t *next, uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        *next++ = (uint8_t)(number | 0x80);
    }
    *next++ = (uint8_t)number;
    return next;
}

static inline uint8_t *wire_put_difference(uint8_t *next, uint64_t difference) {
    return wire_put_number(next, difference << 1 ^ (0 - (difference >> 63)));
}

static inline uint8_t *wire_encode(uint8_t *next, const WireRecord *record, WireRecord *previous) {
    uint64_t size = record->size;
    unsigned size_code = size == 8 ? 6 : size < 6 ? (unsigned)size : WIRE_SIZE_FOLLOWS;
    *next++ = record->kind;
    *next++ = (uint8_t)(record->flags | size_code << WIRE_SIZE_SHIFT);
    next = wire_put_number(next, record->site);
    next = wire_put_difference(next, record->tick - previous->tick);
    next = wire_put_difference(next, record->object - previous->object);
    next = size_code == WIRE_SIZE_FOLLOWS ? wire_put_number(next, size) : next;
    *previous = *record;
    return record->flags & FLAG_NO_VALUE ? next : wire_put_number(next, record->value);
}

// Sets `*next` to NULL if the number runs past `end`, and reads nothing once it is NULL.
static inline uint64_t wire_take_number(const uint8_t **next, const uint8_t *end) {
    uint64_t number = 0;
    for (unsigned shift = 0; *next && *next < end && shift < 64; shift += 7) {
        uint8_t byte = *(*next)++;
        number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
    *next = NULL;
    return 0;
}

static inline uint64_t wire_take_difference(const uint8_t **next, const uint8_t *end) {
    uint64_t number = wire_take_number(next, end);
    return number >> 1 ^ (0 - (number & 1));
}

// `record` holds the record before, and is replaced. Returns NULL if the bytes run out.
static inline const uint8_t *wire_decode(const uint8_t *next, const uint8_t *end,
                                         WireRecord *record) {
    if (end - next < 2) {
        return NULL;
    }
    record->kind = *next++;
    unsigned size_code = *next >> WIRE_SIZE_SHIFT;
    record->flags = *next++ & ((1U << WIRE_SIZE_SHIFT) - 1);
    record->site = (uint32_t)wire_take_number(&next, end);
    record->tick += wire_take_difference(&next, end);
    record->object += wire_take_difference(&next, end);
    record->size = size_code == WIRE_SIZE_FOLLOWS ? wire_take_number(&next, end)
                   : size_code == 6               ? 8
                                                  : size_code;
    record->value = record->flags & FLAG_NO_VALUE ? 0 : wire_take_number(&next, end);
    return next;
}
