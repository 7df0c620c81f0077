// What library functions do to locks, threads and memory.
//
// Invariant: this table is the only place where the analysis knows a function by its name.
#pragma once

#include "analyzer/ir/ir.h"

typedef enum {
    ROLE_NONE, // Only accesses its arguments.
    ROLE_LOCK,
    ROLE_UNLOCK,
    ROLE_LOCK_INIT,
    ROLE_CONDITION_WAIT, // Its mutex is held again on return.
    ROLE_NOTIFY,
    ROLE_SEMAPHORE_INIT,
    ROLE_SEMAPHORE_WAIT,
    ROLE_SEMAPHORE_POST,
    ROLE_BARRIER,
    ROLE_SYNC_INIT, // Sets up any other object of synchronisation.
    ROLE_DESTROY,
    ROLE_ONCE,
    ROLE_SPAWN,
    ROLE_JOIN,
    ROLE_THREAD_EXIT,
    ROLE_CANCEL,
    ROLE_CLEAN_UP,        // Arranges for a lock to be released, or taken over, if its thread ends.
    ROLE_LOCK_ATTRIBUTES, // Gives the attributes of a mutex their defaults.
    ROLE_LOCK_TYPE,       // Sets the type in the attributes of a mutex.
    ROLE_ALLOCATE,
    ROLE_FREE,
    ROLE_COPY, // Copies pointers along with the bytes.
    ROLE_SEND, // To the descriptor that is its value.
    ROLE_RECEIVE,
    ROLE_SET_SPECIFIC, // Keeps a value for the calling thread.
    ROLE_GET_SPECIFIC,
    ROLE_CALL_BACK, // Calls its function before it returns.
    ROLE_REGISTER,  // Hands its function to an event loop.
    ROLE_ATTACH,    // Moves what was registered with its value to its event loop.
    ROLE_RUN_LOOP,  // Calls the functions that were registered.
    ROLE_SIGNAL,    // Installs a signal handler.
    ROLE_SIGNAL_MASK,
    ROLE_CLOSE,    // Closes its descriptor.
    ROLE_ASSUME,   // Returns only if its value is not zero.
    ROLE_EXIT,     // Ends the process.
    ROLE_AT_EXIT,  // Has its function called when `main` returns.
    ROLE_IDENTITY, // Returns its value.
} LibraryRole;

typedef enum {
    TRAIT_SHARED = 1 << 0,     // Locks for reading.
    TRAIT_MAY_FAIL = 1 << 1,   // Gives up rather than wait for ever.
    TRAIT_TRUE_IS_OK = 1 << 2, // Returns nonzero for success.
    TRAIT_RECURSIVE = 1 << 3,
    TRAIT_RETURNS_FIRST = 1 << 4,  // Returns a pointer into its first argument,
    TRAIT_RETURNS_SECOND = 1 << 5, // or its second,
    TRAIT_RETURNS_STATE = 1 << 6,  // or its `state`.
    TRAIT_ONLY_LOOKS = 1 << 7,     // Reads its `state` without writing it.
    TRAIT_WAKES_ALL = 1 << 8,
} LibraryTrait;

// Memory that belongs to a library.
typedef struct {
    const char *name;
    bool is_thread_local;
    bool is_read_only;
} LibraryObject;

// What an argument is. A signature has one such letter for each; `*` repeats the one before it.
enum {
    ARGUMENT_OTHER = '-',
    ARGUMENT_READ = 'r',
    ARGUMENT_WRITTEN = 'w',
    ARGUMENT_SIZE = 'n',
    ARGUMENT_OBJECT = 'o', // The lock, condition or block that the role acts on.
    ARGUMENT_FUNCTION = 'f',
    ARGUMENT_FUNCTION_HOLDER = 'F', // Points to a record that starts with the function.
    ARGUMENT_VALUE = 'v',           // Passed to the function, kept, or used to set up the object.
    ARGUMENT_DESCRIPTOR = 'd',      // Or a stream.
    ARGUMENT_HANDLE = 'h',          // A thread.
    ARGUMENT_HANDLE_PLACE = 'H',    // Points to a thread.
    ARGUMENT_RESULT_PLACE = 'R',    // Where the call stores what it produces.
};

typedef struct {
    const char *name;
    const char *signature;
    LibraryRole role;
    unsigned traits;
    // Hidden state that each call writes; for a lock with no object among the arguments, the lock.
    const LibraryObject *state;
} LibraryFunction;

extern const LibraryObject library_constants;       // Stands for every string literal.
extern const LibraryObject library_thread_results;  // What threads return to their joiners.
extern const LibraryObject library_specific_values; // What threads keep under keys.
extern const LibraryObject library_default_loop;    // The event loop of calls that name none.
extern const LibraryObject library_exit_handlers;   // What `atexit` was given.
extern const LibraryObject library_atomic_section;  // SV-COMP's one global lock.

// Stands in for a function of the program's that ends the process unless its argument is true.
extern const LibraryFunction library_assumption;

// The row that stands in for the function, or NULL. A program's own definition of a name wins,
// unless the name is that of a lock, a thread or an allocator.
const LibraryFunction *library_find(const Function *function);
// Whether the function's whole body runs under library_atomic_section.
bool library_is_atomic_function(const Function *function);
// The letter of the argument at `position`.
char library_argument(const LibraryFunction *function, uint32_t position);
// The position of the first argument with that letter, or -1.
int library_position(const LibraryFunction *function, char letter);
// Whether the function acts on a lock, condition variable, semaphore or barrier.
bool library_synchronises(const LibraryFunction *function);
