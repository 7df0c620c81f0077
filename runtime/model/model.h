// What the C code of a model calls: the program's memory, with every access checked.
//
// Invariant: a segment of C is a function of the Promela state. All that it changes is either a
// Promela variable or the memory, whose root is one.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "terms.h"

// Any value. An integer is extended as its type says, a floating number is its bits, and a record
// is the number of its hash-consed bytes.
typedef int64_t Word;

enum {
    REGION_GLOBALS = 1,
    REGION_FUNCTIONS = 2,
    REGION_LIBRARY = 3, // libc's own state.
    REGION_THREADS = 4, // Each thread has two from here on: its stack, and its heap.
    REGION_SHIFT = 54,
    OFFSET_BIAS = 1 << 27, // So that a pointer to before an object still names that object.
    // A place on a stack has a generation too, which tells an object from one that lay there
    // before.
    GENERATION_SHIFT = 28,
    GENERATIONS = 4,
};

#define POINTER(region, header)                                                              \
    ((Word)(region) << REGION_SHIFT | (Word)((header) % REGION_SIZE / OBJECT_HEADER) << 32 | \
     (Word)((header) / REGION_SIZE) << GENERATION_SHIFT | OFFSET_BIAS)
#define AT_GLOBAL(header) POINTER(REGION_GLOBALS, header)
#define AT_FUNCTION(number) POINTER(REGION_FUNCTIONS, (number)*OBJECT_HEADER)
#define FUNCTION_NUMBER(address) \
    ((address) >> REGION_SHIFT == REGION_FUNCTIONS ? (address) >> 32 & 0x3FFFFF : 0)
#define AT_STACK(header) POINTER(REGION_THREADS + 2 * model_actor.thread, header)

// The thread that runs a segment.
typedef struct {
    int thread, parent, thread_count;
    unsigned held, reading, joined;
    int is_alone, is_logging;
    int process;
    int is_single;  // No other thread is live.
    int far_joined; // From model_thread_set: those that it has joined, beyond its mask.
} Actor;

// A variable of the formula that lies in memory.
typedef struct {
    Word address;
    int size, is_signed;
    int *copy; // In Promela.
} Observed;

typedef struct {
    unsigned char *is_visible; // For each site.
    const Observed *observed;
    int observed_count;
    int thread_local_size; // The part of a stack that comes before its frames.
    int sync_room;
    int has_privacy, has_errno;
} ModelSettings;

typedef struct {
    int kind; // 0 for none.
    int site;
} ModelFault;

typedef void Segment(void);

extern Actor model_actor;
extern ModelSettings model_settings; // The generated code defines it.
extern int model_has_worked;         // The last segment wrote shared memory.
extern int model_wrong_guesses;
extern int model_has_stopped_clock; // On some path.

// Runs the segment on the memory `*root`, which it replaces.
ModelFault model_run(Segment *segment, int *root);
// Runs it for nothing but its footprint: the shared memory that it touches, or 0 for none.
ModelFault model_rehearse(Segment *segment, int root, int *footprint);
int model_footprint_mode(int number);
int model_footprints_race(int left, int right);
// The present value of a variable of the formula, as near as an `int` comes.
int model_observe(int index);
// Numbers a set of threads, which has a byte for each.
int model_thread_set(const unsigned char *is_member, int count);
size_t model_bytes_used(void);
// The verifier ends if the tables of the library grow past this.
void model_limit_bytes(size_t most);
void model_refute(int kind, int number);
// Ends the segment, and the path.
_Noreturn void model_fail(int kind, int site);

enum {
    OBJECT_GLOBAL = 1,
    OBJECT_CONSTANT,
    OBJECT_STACK,
    OBJECT_HEAP,
    OBJECT_FREED,
    OBJECT_FOREIGN, // A library's variable, of which nothing is known.
};

void model_declare(Word address, size_t size, int kind);
// These three are for the start, and for what libc stores out of the program's sight: they are no
// access that could race.
void model_fill(Word address, const char *bytes, size_t size);
void model_put(Word address, int size, Word value, int site);
void model_put_bits(Word address, int first, int width, Word value);
int model_enter(size_t frame_size, int site);
void model_leave(int frame);
// At the end of a thread, whose own variables end with it.
void model_end_thread(void);
Word model_alloca(Word size, int site);
// Around a recursive call.
void model_push(const void *variable, size_t size, int site);
void model_pop(void *variable, size_t size);
// Lets other threads reach the object that the value may point to.
Word model_publish(Word value);

// A negative site is that of an access which the compiler does not instrument.
Word model_load(Word address, int size, int site);
void model_store(Word address, int size, Word value, int site);
Word model_load_bits(Word address, int first, int width, int site);
void model_store_bits(Word address, int first, int width, Word value, int site);
Word model_load_record(Word address, size_t size, int site);
void model_store_record(Word address, size_t size, Word record, int site);
void model_zero(Word address, size_t size, int site);
Word model_atomic_load(Word address, int size, int site);
// `operation` is C's sign for it, or '=' to store, 'x' to exchange, or 'n' for not-and.
Word model_atomic_update(Word address, int size, int operation, Word value, int site);
Word model_compare_exchange(Word address, int size, Word expected, Word desired, int site);

// The arguments that `...` takes are one value.
Word model_pack(const Word *values, int count);
void model_va_start(Word list, Word packed, int site);
Word model_va_arg(Word address, int site);

// Checks that the place of a lock or the like is alive, and gives its number in `_sync`. It is
// new if its memory has been cleared or filled since its last use.
int model_sync_object(Word address, int site, int *is_new);
// Before it is set up or destroyed, which does not commute with any use.
void model_claim_sync_object(Word address, int site);
void model_place_sync_object(Word address, int number);
// The kind, of terms.h, that a static initialiser gave a mutex, or a reader-writer lock.
int model_mutex_kind(Word address);
int model_rwlock_kind(Word address);

Word model_divide(Word left, Word right, int size, int is_signed, int wants_rest, int site);
Word model_index(Word index, Word length, int site);
// At the head of each loop, and around the body of each function, that is wholly in C.
void model_loop(int site);
void model_descend(int site);
void model_ascend(void);

double model_to_double(Word bits);
float model_to_float(Word bits);
Word model_from_double(double value);
Word model_from_float(float value);

typedef Word LibraryFunction(const Word *arguments);
// Calls one of libc.h.
Word model_call(LibraryFunction *function, const Word *arguments, int count, int site);
void model_set_errno(int number);
// The clock, in nanoseconds since the start, moves for only the first few of these two.
void model_sleep(Word nanoseconds);
void model_time_out(Word deadline, int site);
Word model_duration(Word timespec, int site);
void model_jump_clock(void);
