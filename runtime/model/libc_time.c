// The clock and the calendar. The clock is part of the state, so it moves only a few times on a
// path: else no loop that sleeps would ever come back to a state.
#include <string.h>
#include <sys/time.h>
#include <time.h>

#include "inner.h"
#include "libc.h"

enum {
    SECOND = 1000000000,
    UPTIME = 100000, // In seconds, as on the clock of a replay.
    TIME_TEXT_SIZE = 26,
    LONGEST_TIME_TEXT = 512,
};

typedef struct {
    Word now;
    int32_t moves, lone_moves;
} Clock;

int model_has_stopped_clock;

static Clock clock_state(void) {
    size_t size = 0;
    Clock clock;
    memcpy(&clock, object_rest(object_of_library(LIBRARY_CLOCK, sizeof clock), &size, 0),
           sizeof clock);
    return clock;
}

static void set_clock(Clock clock) {
    model_fill(object_of_library(LIBRARY_CLOCK, sizeof clock), (const char *)&clock, sizeof clock);
}

void model_sleep(Word nanoseconds) {
    Clock clock = clock_state();
    if (nanoseconds <= 0) {
        return;
    }
    if (model_actor.is_single && clock.lone_moves < LONE_CLOCK_MOVES) {
        set_clock((Clock){clock.now + nanoseconds, clock.moves, clock.lone_moves + 1});
    } else if (clock.moves < CLOCK_MOVES) {
        set_clock((Clock){clock.now + nanoseconds, clock.moves + 1, clock.lone_moves});
    } else {
        model_has_stopped_clock = true;
        tell(DID_FREEZE, 0, 0);
    }
}

void model_jump_clock(void) {
    Clock clock = clock_state();
    set_clock(
        (Clock){clock.now + (Word)CLOCK_JUMP_SECONDS * SECOND, clock.moves, clock.lone_moves});
}

Word model_duration(Word timespec, int site) {
    Word seconds = model_load(timespec, sizeof(time_t), -site);
    seconds = seconds < 0 ? 0 : seconds > INT32_MAX ? INT32_MAX : seconds;
    return seconds * SECOND + model_load(timespec + sizeof(time_t), sizeof(long), -site) % SECOND;
}

// The two clocks are so far apart that a deadline tells which it is on.
void model_time_out(Word deadline, int site) {
    Word time = model_duration(deadline, site);
    Word origin = time / SECOND > CLOCK_START / 2 ? CLOCK_START : UPTIME;
    model_sleep(time - origin * SECOND - clock_state().now);
}

static struct timespec read_clock(Word id) {
    bool is_time_of_day = id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE || id == CLOCK_TAI;
    Word now = clock_state().now;
    return (struct timespec){(is_time_of_day ? CLOCK_START : UPTIME) + now / SECOND, now % SECOND};
}

static void put_result(Word address, const void *bytes, size_t size) {
    memcpy(object_access(address, size, MODE_WRITE, library_call.site), bytes, size);
}

Word libc_time(const Word *argument) {
    time_t now = read_clock(CLOCK_REALTIME).tv_sec;
    if (argument[0]) {
        put_result(argument[0], &now, sizeof now);
    }
    return now;
}

Word libc_clock_gettime(const Word *argument) {
    struct timespec now = read_clock(argument[0]);
    put_result(argument[1], &now, sizeof now);
    return 0;
}

Word libc_timespec_get(const Word *argument) {
    libc_clock_gettime((Word[]){CLOCK_REALTIME, argument[0]});
    return argument[1];
}

Word libc_gettimeofday(const Word *argument) {
    struct timespec now = read_clock(CLOCK_REALTIME);
    put_result(argument[0], &(struct timeval){now.tv_sec, now.tv_nsec / 1000},
               sizeof(struct timeval));
    return 0;
}

static struct tm parts_of(Word time_address) {
    time_t time = model_load(time_address, sizeof time, -library_call.site);
    struct tm parts;
    memset(&parts, 0, sizeof parts);
    gmtime_r(&time, &parts);
    parts.tm_zone = NULL;
    return parts;
}

static struct tm read_parts(Word address) {
    struct tm parts;
    memcpy(&parts, read_bytes(address, sizeof parts), sizeof parts);
    parts.tm_zone = "GMT";
    return parts;
}

static Word write_time_text(struct tm parts, Word address) {
    char text[LONGEST_TIME_TEXT] = {0};
    asctime_r(&parts, text);
    write_bytes(address, text, TIME_TEXT_SIZE);
    return address;
}

Word libc_gmtime_r(const Word *argument) {
    struct tm parts = parts_of(argument[0]);
    write_bytes(argument[1], &parts, sizeof parts);
    return argument[1];
}

Word libc_gmtime(const Word *argument) {
    return libc_gmtime_r(
        (Word[]){argument[0], object_of_library(LIBRARY_TIME_PARTS, sizeof(struct tm))});
}

// The model's time zone is UTC.
Word libc_localtime_r(const Word *argument) {
    return libc_gmtime_r(argument);
}

Word libc_localtime(const Word *argument) {
    return libc_gmtime(argument);
}

Word libc_mktime(const Word *argument) {
    struct tm parts = read_parts(argument[0]);
    time_t time = timegm(&parts);
    parts.tm_zone = NULL;
    put_result(argument[0], &parts, sizeof parts);
    return time;
}

Word libc_ctime_r(const Word *argument) {
    return write_time_text(parts_of(argument[0]), argument[1]);
}

Word libc_ctime(const Word *argument) {
    return libc_ctime_r(
        (Word[]){argument[0], object_of_library(LIBRARY_TIME_TEXT, TIME_TEXT_SIZE)});
}

Word libc_asctime_r(const Word *argument) {
    return write_time_text(read_parts(argument[0]), argument[1]);
}

Word libc_asctime(const Word *argument) {
    return write_time_text(read_parts(argument[0]),
                           object_of_library(LIBRARY_TIME_TEXT, TIME_TEXT_SIZE));
}

Word libc_strftime(const Word *argument) {
    struct tm parts = read_parts(argument[3]);
    char text[LONGEST_TIME_TEXT];
    size_t size = (size_t)argument[1] < sizeof text ? (size_t)argument[1] : sizeof text;
    size_t format_length = 0;
    size_t length = strftime(text, size, read_text(argument[2], SIZE_MAX, &format_length), &parts);
    write_bytes(argument[0], text, length ? length + 1 : 0);
    return (Word)length;
}
