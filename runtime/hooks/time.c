// Reading the clock, sleeping and yielding.
#include <errno.h>
#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include "runtime/explore/journal.h"
#include "runtime/explore/states.h"
#include "runtime/hooks/hooks.h"
#include "runtime/sched/choices.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/scheduler.h"

static int read_clock(clockid_t clock, struct timespec *time) {
    Thread *self = clock_is_virtual(clock) ? run_enter() : NULL;
    if (!self) {
        return REAL(clock_gettime)(clock, time);
    }
    uint64_t jump = 0;
    journal_note_unseen(UNSEEN_CLOCK);
    states_move_on();
    if (choices_take(CHOICE_CLOCK, NULL, 0, &jump)) {
        clock_jump_to(clock_now() + jump * SECOND);
    }
    *time = to_timespec(clock_read(clock));
    run_leave(self);
    return 0;
}

INTERPOSED int clock_gettime(clockid_t clock, struct timespec *time) {
    return read_clock(clock, time);
}

INTERPOSED int timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC && read_clock(CLOCK_REALTIME, time) == 0 ? base : 0;
}

INTERPOSED int gettimeofday(struct timeval *time, void *zone) {
    int result = REAL(gettimeofday)(time, zone);
    struct timespec now;
    if (result == 0 && run_is_scheduled() && read_clock(CLOCK_REALTIME, &now) == 0) {
        *time = (struct timeval){now.tv_sec, now.tv_nsec / MICROSECOND};
    }
    return result;
}

INTERPOSED time_t time(time_t *result) {
    struct timespec now;
    if (!run_is_scheduled() || read_clock(CLOCK_REALTIME, &now) != 0) {
        return REAL(time)(result);
    }
    if (result) {
        *result = now.tv_sec;
    }
    return now.tv_sec;
}

static int sleep_until(uint64_t deadline, struct timespec *left, uintptr_t pc) {
    Thread *self = run_enter();
    sync_begin(self, (Operation){.kind = EVENT_SLEEP, .pc = pc});
    BlockEnd end = BLOCK_WOKEN;
    while (end == BLOCK_WOKEN) {
        thread_test_cancel(self);
        end = sync_block(self, deadline);
    }
    if (end == BLOCK_INTERRUPTED && left) {
        *left = to_timespec(deadline > clock_now() ? deadline - clock_now() : 0);
    }
    sync_end(self, 0);
    run_leave(self);
    return end == BLOCK_INTERRUPTED ? EINTR : 0;
}

static int sleep_on(clockid_t clock, int flags, const struct timespec *time, struct timespec *left,
                    uintptr_t pc) {
    if (!run_is_scheduled() || !clock_is_virtual(clock) || !time || !clock_is_valid(time) ||
        time->tv_sec < 0) {
        return REAL(clock_nanosleep)(clock, flags, time, left);
    }
    return flags & TIMER_ABSTIME ? sleep_until(clock_at(clock, time), NULL, pc)
                                 : sleep_until(clock_after(time), left, pc);
}

int time_sleep(const struct timespec *length, struct timespec *left, uintptr_t pc) {
    return sleep_on(CLOCK_REALTIME, 0, length, left, pc);
}

static int with_errno(int failure) {
    errno = failure ? failure : errno;
    return failure ? -1 : 0;
}

INTERPOSED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                               struct timespec *left) {
    return sleep_on(clock, flags, time, left, CALLER);
}

INTERPOSED int nanosleep(const struct timespec *length, struct timespec *left) {
    return with_errno(time_sleep(length, left, CALLER));
}

INTERPOSED int usleep(useconds_t microseconds) {
    struct timespec length = to_timespec((uint64_t)microseconds * MICROSECOND);
    return with_errno(time_sleep(&length, NULL, CALLER));
}

INTERPOSED unsigned sleep(unsigned seconds) {
    struct timespec left = {0};
    with_errno(time_sleep(&(struct timespec){.tv_sec = seconds}, &left, CALLER));
    return (unsigned)left.tv_sec;
}

void time_yield(uintptr_t pc) {
    Thread *self = run_enter();
    if (!self) {
        system_call(SYS_sched_yield, 0);
        return;
    }
    sync_begin(self, (Operation){.kind = EVENT_YIELD, .pc = pc});
    scheduler_yield(self);
    sync_end(self, 0);
    run_leave(self);
}

INTERPOSED int sched_yield(void) {
    time_yield(CALLER);
    return 0;
}

// The kernel's timers run by the real clock, so the virtual one must not jump past them.
WRAPPER(int, timerfd_create, int clock, int flags) {
    run.touched_outside = true;
    return __real_timerfd_create(clock, flags);
}

WRAPPER(int, timer_create, clockid_t clock, struct sigevent *event, timer_t *timer) {
    run.touched_outside = true;
    return __real_timer_create(clock, event, timer);
}
