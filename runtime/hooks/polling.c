// Waiting for any of several descriptors. A thread gives up the turn until one is ready, and then
// makes the real call with a timeout of zero.
#include <errno.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "runtime/hooks/hooks.h"
#include "runtime/sched/clock.h"

// Returns whether to go on with the real call, which then need not wait.
static bool await_any(struct pollfd *descriptors, size_t count, const struct timespec *length,
                      uintptr_t pc) {
    Operation operation = {
        .kind = count ? EVENT_INPUT : EVENT_SLEEP, .pc = pc, .descriptor_count = count};
    bool is_interrupted =
        descriptors_await(operation, descriptors, clock_after(length), false) == EINTR;
    errno = is_interrupted ? EINTR : errno;
    return !is_interrupted;
}

static bool await_any_briefly(struct pollfd *descriptors, size_t count, int milliseconds,
                              uintptr_t pc) {
    struct timespec length = to_timespec((uint64_t)milliseconds * MILLISECOND);
    return await_any(descriptors, count, milliseconds < 0 ? NULL : &length, pc);
}

// glibc's header calls the array write-only, which it is not.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

INTERPOSED int poll(struct pollfd *descriptors, nfds_t count, int milliseconds) {
    if (!run_is_scheduled()) {
        return REAL(poll)(descriptors, count, milliseconds);
    }
    return await_any_briefly(descriptors, count, milliseconds, CALLER)
               ? REAL(poll)(descriptors, count, 0)
               : -1;
}

INTERPOSED int epoll_wait(int epoll, struct epoll_event *events, int most, int milliseconds) {
    if (!run_is_scheduled()) {
        return REAL(epoll_wait)(epoll, events, most, milliseconds);
    }
    struct pollfd awaited = {.fd = epoll, .events = POLLIN};
    return await_any_briefly(&awaited, 1, milliseconds, CALLER)
               ? REAL(epoll_wait)(epoll, events, most, 0)
               : -1;
}

// The calls that also take a signal mask wait under that mask.
static bool await_any_masked(struct pollfd *descriptors, size_t count,
                             const struct timespec *length, const sigset_t *mask, uintptr_t pc) {
    sigset_t usual;
    unsigned handlers_before = current_thread->handlers_run;
    pthread_sigmask(SIG_SETMASK, mask, &usual);
    bool was_pending = current_thread->handlers_run != handlers_before;
    bool goes_on = !was_pending && await_any(descriptors, count, length, pc);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    errno = goes_on ? errno : EINTR;
    return goes_on;
}

INTERPOSED int ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *length,
                     const sigset_t *mask) {
    if (!run_is_scheduled() || !clock_is_valid(length)) {
        return REAL(ppoll)(descriptors, count, length, mask);
    }
    return await_any_masked(descriptors, count, length, mask, CALLER)
               ? REAL(poll)(descriptors, count, 0)
               : -1;
}

INTERPOSED int epoll_pwait(int epoll, struct epoll_event *events, int most, int milliseconds,
                           const sigset_t *mask) {
    if (!run_is_scheduled()) {
        return REAL(epoll_pwait)(epoll, events, most, milliseconds, mask);
    }
    struct pollfd awaited = {.fd = epoll, .events = POLLIN};
    struct timespec length = to_timespec((uint64_t)milliseconds * MILLISECOND);
    return await_any_masked(&awaited, 1, milliseconds < 0 ? NULL : &length, mask, CALLER)
               ? REAL(epoll_wait)(epoll, events, most, 0)
               : -1;
}

INTERPOSED int select(int limit, fd_set *readable, fd_set *writable, fd_set *urgent,
                      struct timeval *time) {
    if (!run_is_scheduled() || limit > FD_SETSIZE || (time && time->tv_usec < 0)) {
        return REAL(select)(limit, readable, writable, urgent, time);
    }
    struct pollfd awaited[FD_SETSIZE];
    size_t count = 0;
    for (int i = 0; i < limit; i++) {
        int events = (readable && FD_ISSET(i, readable) ? POLLIN : 0) |
                     (writable && FD_ISSET(i, writable) ? POLLOUT : 0) |
                     (urgent && FD_ISSET(i, urgent) ? POLLPRI : 0);
        awaited[count] = (struct pollfd){.fd = i, .events = (short)events};
        count += events != 0;
    }
    struct timespec length = {time ? time->tv_sec : 0, time ? time->tv_usec * MICROSECOND : 0};
    if (!await_any(awaited, count, time ? &length : NULL, CALLER)) {
        return -1;
    }
    int ready = REAL(select)(limit, readable, writable, urgent, &(struct timeval){0});
    if (time && ready == 0) {
        *time = (struct timeval){0};
    }
    return ready;
}
