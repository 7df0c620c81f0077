// What the hooks share. A hook is a function that the program calls in place of libc's, or that the
// compiler calls for it.
#pragma once

#include "runtime/run.h"

// Hides libc's function of the same name, in libraries too, unless the program defines its own.
#define INTERPOSED __attribute__((visibility("default"), weak))
#define EXPORTED __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0))

// Starts the definition of a function that the linker's --wrap sends the program's own calls to.
// The original is `__real_NAME`.
#define WRAPPER(Result, name, ...)              \
    Result __real_##name(__VA_ARGS__);          \
    EXPORTED Result __wrap_##name(__VA_ARGS__); \
    Result __wrap_##name(__VA_ARGS__)

// Reports an access that libc makes for the caller at `pc`. They do nothing outside heddle.
void report_read(const void *address, size_t size, uintptr_t pc);
void report_write(const void *address, size_t size, uintptr_t pc);
// The same, of a static buffer of libc's own.
void report_hidden_write(const void *address, size_t size, uintptr_t pc);
void report_stream_use(const void *stream, uintptr_t pc);
// The point before an access of any size, and its record.
void access_range(Thread *self, Operation access);
// Whatever is put there next is a new object, with no past accesses and no annotation.
void memory_forget(uintptr_t address, size_t size);

// Whether the program has asked for the access to be ignored.
bool annotations_hide(const Thread *self, const Operation *access);
void annotations_forget(uintptr_t block, size_t size);
// Records a NOTE_RELEASE or NOTE_ACQUIRE.
void annotations_order(WireKind kind, const volatile void *object, uintptr_t pc);

// The bodies that POSIX and C11 threads share. They return 0 or an error number. A `time` of NULL
// means no limit.
int thread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, bool returns_int, uintptr_t pc);
int thread_join(pthread_t handle, void **result, const struct timespec *time, uintptr_t pc);
int mutex_lock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time, uintptr_t pc);
int mutex_try(pthread_mutex_t *mutex, uintptr_t pc);
int mutex_unlock(pthread_mutex_t *mutex, uintptr_t pc);
int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                   const struct timespec *time, uintptr_t pc);
int condition_signal(pthread_cond_t *condition, bool wakes_all, uintptr_t pc);
// A wait for a signal on `object`, which the caller has recorded as EVENT_WAIT. These two hold
// the turn. The first returns 0 or ETIMEDOUT, and the second how many it woke.
int waiter_await(Thread *self, Operation wait, uint64_t deadline, bool may_be_cancelled);
unsigned waiters_wake(Thread *self, uintptr_t object, unsigned most, uintptr_t pc);
// A whole operation that waits for its `descriptor_count` descriptors. Returns 0 once one is ready,
// else ETIMEDOUT or EINTR.
int descriptors_await(Operation operation, struct pollfd *descriptors, uint64_t deadline,
                      bool may_restart);
int once_run(pthread_once_t *once, void (*routine)(void), uintptr_t pc);
int time_sleep(const struct timespec *length, struct timespec *left, uintptr_t pc);
void time_yield(uintptr_t pc);

// Starts the first thread of another process, which is no operation of the caller.
void thread_launch(unsigned process, const char *name, void *(*routine)(void *), void *argument);
// Makes the calling thread a scheduled one. It holds the turn, and leaves the runtime.
void thread_begin(Thread *self);
// A cancellation point inside an operation that is blocked.
void thread_test_cancel(Thread *self);
// Notes that code runs in a thread that the scheduler does not know.
void thread_notice_foreign(void);

bool signals_is_handled(int number);
