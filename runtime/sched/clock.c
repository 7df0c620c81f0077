#include "runtime/sched/clock.h"

enum {
    VIRTUAL_UPTIME = 100000, // In seconds, at the start of a run.
    READS_AT_ONE_PACE = 16,
    SLOWEST_READ = 1000, // In microseconds.
};

static const time_t farthest_second = (time_t)1 << 33;

static struct {
    uint64_t skipped;
    uint64_t real_start, time_of_day, uptime;
    uint64_t reads;
} virtual;

void clock_start(void) {
    bool is_real = run.header->follows_wall_clock;
    virtual.real_start = system_time(CLOCK_MONOTONIC);
    virtual.time_of_day = is_real ? system_time(CLOCK_REALTIME) : run.header->start_time * SECOND;
    virtual.uptime = is_real ? virtual.real_start : (uint64_t)VIRTUAL_UPTIME * SECOND;
}

uint64_t clock_now(void) {
    bool is_real = run.header->follows_wall_clock;
    return virtual.skipped + (is_real ? system_time(CLOCK_MONOTONIC) - virtual.real_start : 0);
}

void clock_pass(uint64_t nanoseconds) {
    virtual.skipped += run.header->follows_wall_clock ? 0 : nanoseconds;
}

void clock_jump_to(uint64_t time) {
    uint64_t now = clock_now();
    virtual.skipped += time > now ? time - now : 0;
    virtual.reads = 0;
}

static bool tells_time_of_day(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

bool clock_is_virtual(clockid_t clock) {
    return tells_time_of_day(clock) || clock == CLOCK_MONOTONIC || clock == CLOCK_BOOTTIME ||
           clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_MONOTONIC_RAW;
}

static uint64_t origin(clockid_t clock) {
    return tells_time_of_day(clock) ? virtual.time_of_day : virtual.uptime;
}

// Each read takes longer than the last, so that a loop which waits on the clock soon ends.
uint64_t clock_read(clockid_t clock) {
    uint64_t pace = 1 + virtual.reads++ / READS_AT_ONE_PACE;
    clock_pass((pace < SLOWEST_READ ? pace : SLOWEST_READ) * MICROSECOND);
    return origin(clock) + clock_now();
}

static uint64_t nanoseconds_of(const struct timespec *time) {
    return time->tv_sec < 0 ? 0 : (uint64_t)time->tv_sec * SECOND + (uint64_t)time->tv_nsec;
}

uint64_t clock_after(const struct timespec *length) {
    return !length || length->tv_sec > farthest_second ? NEVER
                                                       : clock_now() + nanoseconds_of(length);
}

uint64_t clock_at(clockid_t clock, const struct timespec *time) {
    if (!time || time->tv_sec > farthest_second) {
        return NEVER;
    }
    return nanoseconds_of(time) > origin(clock) ? nanoseconds_of(time) - origin(clock) : 0;
}

bool clock_is_valid(const struct timespec *time) {
    return !time || (time->tv_nsec >= 0 && time->tv_nsec < SECOND);
}
