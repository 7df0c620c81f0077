// A peer's clock, which stands still unless heddle moves it. A sleep ends when it does. A timeout
// never fires, but for a few very short ones, on which event loops depend.
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <time.h>

#include "runtime/peer/peer.h"

enum {
    MICROSECOND = 1000,
    MILLISECOND = 1000 * MICROSECOND,
    SECOND = 1000 * MILLISECOND,
    SHORT_WAIT = 10 * MILLISECOND,
    TIME_OF_DAY = 1700000000, // In seconds, at the start.
    UPTIME = 100000,
    READS_OF_A_SPIN = 10000,
};

static int64_t nanoseconds_of(const struct timespec *time) {
    return !time || time->tv_sec > UINT32_MAX ? -1 : time->tv_sec * SECOND + time->tv_nsec;
}

// The two clocks are so far apart that a time tells which it is on.
static int64_t time_until(const struct timespec *time) {
    int64_t origin = time->tv_sec > TIME_OF_DAY / 2 ? TIME_OF_DAY : UPTIME;
    int64_t left = nanoseconds_of(time) - origin * SECOND - (int64_t)peer_page()->now;
    return nanoseconds_of(time) < 0 ? -1 : left > 0 ? left : 0;
}

REPLACED int clock_gettime(clockid_t clock, struct timespec *time) {
    static _Thread_local unsigned reads;
    if (++reads % READS_OF_A_SPIN == 0) {
        peer_page()->now += MILLISECOND;
    }
    uint64_t now = peer_page()->now;
    bool is_time_of_day =
        clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
    *time = (struct timespec){(is_time_of_day ? TIME_OF_DAY : UPTIME) + (time_t)(now / SECOND),
                              (long)(now % SECOND)};
    return 0;
}

REPLACED int gettimeofday(struct timeval *time, void *zone) {
    struct timespec now;
    (void)zone;
    clock_gettime(CLOCK_REALTIME, &now);
    *time = (struct timeval){now.tv_sec, now.tv_nsec / MICROSECOND};
    return 0;
}

REPLACED time_t time(time_t *result) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return result ? *result = now.tv_sec : now.tv_sec;
}

// A negative length is for ever.
static int sleep_for(int64_t length) {
    PeerPage *page = peer_page();
    uint64_t deadline = length < 0 ? UINT64_MAX : page->now + (uint64_t)length;
    for (size_t slot = 0; length > 0 && slot < MOST_SLEEPERS; slot++) {
        if (atomic_compare_exchange_strong(&page->deadlines[slot], &(uint64_t){0}, deadline)) {
            break;
        }
    }
    for (int bell = page->clock_bell; page->now < deadline; bell = page->clock_bell) {
        peer_wait_while(&page->clock_bell, bell);
    }
    return 0;
}

REPLACED int nanosleep(const struct timespec *length, struct timespec *left) {
    (void)left;
    return sleep_for(nanoseconds_of(length));
}

REPLACED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                             struct timespec *left) {
    (void)clock;
    (void)left;
    return sleep_for(flags & TIMER_ABSTIME ? time_until(time) : nanoseconds_of(time));
}

REPLACED int usleep(useconds_t microseconds) {
    return sleep_for((int64_t)microseconds * MICROSECOND);
}

REPLACED unsigned sleep(unsigned seconds) {
    return (unsigned)sleep_for((int64_t)seconds * SECOND);
}

// Whether a wait of that length only looks, and then times out.
static bool only_looks(int64_t length) {
    return length == 0 || (length > 0 && length <= SHORT_WAIT && peer_page()->short_waits > 0);
}

static int after_wait(int ready, int64_t length) {
    if (ready == 0 && length > 0) {
        peer_page()->short_waits--;
        peer_page()->now += (uint64_t)length;
    }
    return ready;
}

REPLACED int ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *time,
                   const sigset_t *mask) {
    int64_t length = nanoseconds_of(time);
    if (!count && length >= 0) {
        return sleep_for(length);
    }
    return after_wait(
        NEXT(ppoll)(descriptors, count, only_looks(length) ? &(struct timespec){0} : NULL, mask),
        length);
}

REPLACED int poll(struct pollfd *descriptors, nfds_t count, int milliseconds) {
    struct timespec time = {milliseconds / 1000, milliseconds % 1000 * (long)MILLISECOND};
    return ppoll(descriptors, count, milliseconds < 0 ? NULL : &time, NULL);
}

// What _FORTIFY_SOURCE makes of poll.
REPLACED int __poll_chk(struct pollfd *descriptors, nfds_t count, int milliseconds, size_t room);

int __poll_chk(struct pollfd *descriptors, nfds_t count, int milliseconds, size_t room) {
    (void)room;
    return poll(descriptors, count, milliseconds);
}

REPLACED int pselect(int limit, fd_set *readable, fd_set *writable, fd_set *urgent,
                     const struct timespec *time, const sigset_t *mask) {
    int64_t length = nanoseconds_of(time);
    if (!limit && length >= 0) {
        return sleep_for(length);
    }
    return after_wait(NEXT(pselect)(limit, readable, writable, urgent,
                                    only_looks(length) ? &(struct timespec){0} : NULL, mask),
                      length);
}

REPLACED int select(int limit, fd_set *readable, fd_set *writable, fd_set *urgent,
                    struct timeval *time) {
    struct timespec length = {time ? time->tv_sec : 0, time ? time->tv_usec * MICROSECOND : 0};
    return pselect(limit, readable, writable, urgent, time ? &length : NULL, NULL);
}

REPLACED int epoll_pwait(int set, struct epoll_event *events, int most, int milliseconds,
                         const sigset_t *mask) {
    int64_t length = (int64_t)milliseconds * MILLISECOND;
    return after_wait(NEXT(epoll_pwait)(set, events, most, only_looks(length) ? 0 : -1, mask),
                      length);
}

REPLACED int epoll_wait(int set, struct epoll_event *events, int most, int milliseconds) {
    return epoll_pwait(set, events, most, milliseconds, NULL);
}

REPLACED int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                    const struct timespec *time) {
    int64_t length = time_until(time);
    if (!only_looks(length)) {
        return pthread_cond_wait(condition, mutex);
    }
    after_wait(0, length);
    return ETIMEDOUT;
}

REPLACED int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                    clockid_t clock, const struct timespec *time) {
    (void)clock;
    return pthread_cond_timedwait(condition, mutex, time);
}

REPLACED int sem_timedwait(sem_t *semaphore, const struct timespec *time) {
    int64_t length = time_until(time);
    if (!only_looks(length)) {
        return sem_wait(semaphore);
    }
    if (after_wait(sem_trywait(semaphore) == 0, length)) {
        return 0;
    }
    errno = ETIMEDOUT;
    return -1;
}

REPLACED int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *time) {
    (void)clock;
    return sem_timedwait(semaphore, time);
}

REPLACED unsigned alarm(unsigned seconds) {
    (void)seconds;
    return 0;
}
