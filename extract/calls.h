// How the models take the calls of library functions.
#pragma once

#include "analyzer/ir/ir.h"

// The extractors compare kinds by their order.
typedef enum {
    CALL_UNMODELLED,
    CALL_NOTHING, // Returns 0.
    // For SPIN, these run in C.
    CALL_FIRST_ARGUMENT,
    CALL_PURE, // The real function, of numbers alone.
    CALL_LIBC, // One of runtime/model/libc.h, as are the next three.
    CALL_PRINT,
    CALL_ALLOCATE,
    CALL_CLOCK,
    // These are Promela.
    CALL_CHOOSE,
    CALL_RANDOM,
    // The next four do not return.
    CALL_ASSERT_FAIL,
    CALL_ABORT,
    CALL_EXIT,
    CALL_END_THREAD,
    CALL_CREATE,
    CALL_JOIN,
    CALL_DETACH,
    CALL_SELF,
    CALL_EQUAL,
    CALL_SLEEP,
    CALL_YIELD,
    // From here to CALL_ONCE, the first argument is a lock or the like.
    CALL_DESTROY,
    CALL_SET_UP,
    CALL_LOCK,
    CALL_READ_LOCK,
    CALL_UNLOCK,
    CALL_WAIT,
    CALL_SIGNAL,
    CALL_BROADCAST,
    CALL_TAKE,
    CALL_POST,
    CALL_SEMAPHORE_VALUE,
    CALL_BARRIER,
    CALL_ONCE,
    CALL_NETWORK,
} CallKind;

// What an argument is to the model.
typedef enum {
    ROLE_IGNORED = '-',
    ROLE_VALUE = 'v',
    ROLE_NUMBER = 'n', // One that Promela computes with.
    ROLE_MUTEX = 'm',
    ROLE_RWLOCK = 'r',
    ROLE_SYNC = 'o', // Any other object that threads synchronise on.
    ROLE_ATTRIBUTES = 'a',
    ROLE_HANDLE = 'h', // Receives a thread's handle.
    ROLE_ROUTINE = 'f',
    ROLE_THREAD_ARGUMENT = 'x',
    ROLE_THREAD_RESULT = 'y',
    ROLE_RESULT_PLACE = 'p',
    // These matter only to a program that reads the clock.
    ROLE_DEADLINE = 't',
    ROLE_DURATION = 'd',
    ROLE_SECONDS = 's',
    ROLE_MICROSECONDS = 'u',
} Role;

typedef enum {
    RESULT_ERROR_NUMBER,
    RESULT_ERRNO, // -1, and the number in errno.
    RESULT_C11,
} ResultStyle;

typedef struct {
    const char *names; // Separated by spaces.
    CallKind kind;
    const char *roles; // Of the first arguments. Those of a function in C are values beyond that.
    ResultStyle style;
    bool is_try; // It never waits, and so can tell what others hold.
} LibraryCall;

extern const LibraryCall call_of_nothing, call_without_model;

// Never NULL. `harmless` are the user's additions.
const LibraryCall *library_call_find(const char *name, const StringVec *harmless);
// The name that the table knows the function by.
const char *library_call_name(const Function *function);
Role library_call_role(const LibraryCall *call, uint32_t argument);
// The first argument with that role, or -1.
int library_call_argument(const LibraryCall *call, Role role);
// Whether runtime/standins/standins.c defines it.
bool has_stand_in(const char *name);
// Whether runtime/standins/bytewise.c does, for the pushdown engine.
bool has_bytewise_stand_in(const char *name);
// What a verdict must say because the function does nothing in a model; or NULL.
const char *library_call_bound(const char *name);
// It has no model, but neither has it an effect.
bool is_mere_question(const char *name);

static inline bool call_runs_in_c(CallKind kind) {
    return kind >= CALL_FIRST_ARGUMENT && kind <= CALL_CLOCK;
}

static inline bool call_never_returns(CallKind kind) {
    return kind >= CALL_ASSERT_FAIL && kind <= CALL_END_THREAD;
}

static inline bool call_is_timed(const LibraryCall *call) {
    return library_call_argument(call, ROLE_DEADLINE) >= 0;
}

static inline bool role_is_sync(Role role) {
    return role == ROLE_MUTEX || role == ROLE_RWLOCK || role == ROLE_SYNC;
}
