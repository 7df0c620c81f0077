// The runtime's own way to the kernel and to libc. Nothing here is a cancellation point, is
// interposed, or changes errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000 * MICROSECOND,
    SECOND = 1000 * MILLISECOND,
};

// Returns the result, or the negated error number. Missing arguments are 0.
#define system_call(number, ...) system_call_with((number), (const long[6]){__VA_ARGS__})
long system_call_with(long number, const long arguments[6]);

// Zeroed pages that cost nothing until they are touched. Ends the program if there are none.
void *system_reserve(size_t size);
// Whether the address lies in a shared mapping.
bool system_is_shared(uintptr_t address);
void system_wait_while(_Atomic int *word, int value);
void system_set_and_wake(_Atomic int *word, int value);
// In nanoseconds.
uint64_t system_time(clockid_t clock);
void system_sleep(uint64_t nanoseconds);
// Reads the start of a small file, and ends it with a NUL. Returns its length, or 0.
size_t system_read_file(const char *path, char *buffer, size_t capacity);
_Noreturn void system_give_up(const char *reason);

static inline struct timespec to_timespec(uint64_t nanoseconds) {
    return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

typedef struct {
    void *found;
    const char *name;
} __attribute__((aligned(16))) RealFunction;

// The definition of a function that the runtime's own hides.
#define REAL(name)                                                                          \
    ({                                                                                      \
        static RealFunction real __attribute__((section("heddle_real"))) = {NULL, #name};   \
        (__typeof__(&(name)))(real.found ? real.found : (real.found = system_find(#name))); \
    })
void *system_find(const char *name);
// Finds them all now. A search in the middle of a run would count among its accesses.
void system_find_all(void);
