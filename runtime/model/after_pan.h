// What a verifier adds to SPIN's pan.c: the bridge from Promela's state to the model's library, and
// the limits of a search, which the environment gives.
#pragma once

#undef main
#undef fflush
#undef vprintf

static struct {
    double states, patience, megabytes, seconds; // Each is off when 0.
    double start, last_news;
    int news;
    int is_ending;
} limits;

static double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double bytes_used(void) {
    return memcnt + (double)model_bytes_used();
}

// Without a limit, half of the machine's memory.
static int most_megabytes(void) {
    return (int)(limits.megabytes ? limits.megabytes + 1
                                  : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 21);
}

static void print_wrong_guesses(void) {
    if (_lacks_thread_room) {
        model_refute(GUESS_THREADS, 0);
    }
    if (_sets_up_late) {
        model_refute(GUESS_SET_UP, 0);
    }
    for (int i = 0; i < VARIABLE_ROOM; i++) {
        if (_is_refuted[i]) {
            model_refute(GUESS_VARIABLE, i);
        }
    }
}

// After a wrong guess or a fault, the search goes on for a while, in case there are more.
static const char *reason_to_stop(void) {
    int news = (int)errors + model_wrong_guesses;
    if (news != limits.news) {
        limits.news = news;
        limits.last_news = nstates;
    }
    double patience = model_wrong_guesses ? FREQ : limits.patience;
    if (news && limits.patience && nstates >= limits.last_news + patience) {
        return "patience";
    }
    if (mreached >= maxdepth - 1) {
        return "depth";
    }
    if (limits.states && nstates >= limits.states) {
        return "states";
    }
    if (limits.megabytes && bytes_used() > limits.megabytes * (1 << 20)) {
        return "memory";
    }
    return limits.seconds && seconds_now() > limits.start + limits.seconds ? "time" : NULL;
}

static int look_at_search(FILE *stream) {
    if (!readtrail && !done && !limits.is_ending && nstates >= FREQ) {
        print_wrong_guesses();
        const char *reason = reason_to_stop();
        printf("@progress %.0f %.0f\n", nstates, bytes_used());
        if (reason) {
            limits.is_ending = 1;
            printf("@cut %s\n", reason);
            wrapup();
        }
    }
    return fflush(stream);
}

static void print_totals(void) {
    print_wrong_guesses();
    if (model_has_stopped_clock && !_has_ended) {
        puts("@frozen");
    }
    printf("@totals %.0f %.0f %.0f %ld %ld\n", nstates, nstates + truncs, bytes_used(),
           (long)mreached, (long)hmax);
}

// For a picture, each step says which state it is between. The sites in `_thread` stand for the
// program counters, which SPIN moves at another moment.
static int print_event(const char *format, va_list values) {
#ifdef PRINTF
    static State copy;
    if (now._is_over) {
        return 0;
    }
    memcpy(&copy, &now, vsize);
    uint64_t hash = 0;
    for (int i = 0; i < now._nr_pr; i++) {
        ((P0 *)((uchar *)&copy + proc_offset[i]))->_p = 0;
    }
    for (size_t i = 0; i < (size_t)vsize; i++) {
        hash = (hash ^ hash >> 29 ^ ((uchar *)&copy)[i]) * 0x9E3779B97F4A7C15U;
    }
    printf("@state %ld %llx\n", (long)depth, (unsigned long long)hash);
#endif
    return vprintf(format, values);
}

#ifdef USES_C

#ifdef HAS_LOOSE_STATEMENTS
#define _actor now._actor
#define _is_news now._is_news
#endif

#define WIDE(variable) (*(Word *)&(variable))

static int is_logging(void) {
#ifdef PRINTF
    return 1;
#else
    return readtrail;
#endif
}

static void begin_segment(void) {
    const struct Thread *thread = &now._thread[_actor];
    model_actor =
        (Actor){_actor, thread->parent, now._threads, thread->held, thread->reading, thread->joined,
                0,      is_logging()};
    model_actor.is_single = now._live == 1;
#ifdef USES_NETWORK
    model_actor.process = thread->process;
#endif
#if THREAD_ROOM > MASK_BITS
    unsigned char has_joined[THREAD_ROOM];
    for (int i = 0; i < now._threads; i++) {
        has_joined[i] = now._thread[i].joiner == _actor + 1;
    }
    model_actor.far_joined = model_thread_set(has_joined, now._threads);
#endif
#ifndef UNREDUCED
    model_actor.is_alone = _actor == 0 && now._unjoined == 0;
#endif
    _is_news = 0;
}

// As `report` in threads.pml.
static void report_in_c(int kind, int site, int other_thread, int other_site) {
    Printf("@ %d %d %d %d\n", DID_FAULT, _actor, site, kind + FAULT_THREAD * other_thread);
    int key = (kind * 769 + site + other_site + site % 89 * (other_site % 89) * 97) % FAULT_KEYS;
    _is_news |= !_is_reported[key];
    _is_reported[key] = 1;
}

static void cut_path_in_c(void) {
    now._is_over = 1;
#ifdef CHECKS_CYCLES
    now._lap = 0;
#endif
}

static void end_segment(ModelFault fault) {
    if (fault.kind) {
        report_in_c(fault.kind, fault.site, 0, 0);
        cut_path_in_c();
    }
}

static void run_segment(Segment *segment) {
    begin_segment();
    if (now._is_over) {
        return;
    }
    end_segment(model_run(segment, &now._memory));
#ifdef CHECKS_CYCLES
    now._victim_worked |= model_has_worked && now._is_watching && now._victim == _actor;
#endif
    for (int i = 0; i < model_settings.observed_count && !now._is_over; i++) {
        *model_settings.observed[i].copy = model_observe(i);
    }
}

// Leaves the footprint with the thread, and the mode of its first access in `awaits`.
static void rehearse_segment(Segment *segment, int site) {
    begin_segment();
    if (now._is_over) {
        return;
    }
    int footprint = 0;
    end_segment(model_rehearse(segment, now._memory, &footprint));
    now._thread[_actor].footprint = footprint;
    int awaited = footprint ? AWAIT_ACCESS + model_footprint_mode(footprint) : 0;
    now._thread[_actor].awaits = (uchar)awaited;
    for (int i = 0; i < now._threads && footprint && !now._is_over; i++) {
        const struct Thread *other = &now._thread[i];
        if (i != _actor && other->footprint && model_footprints_race(footprint, other->footprint)) {
            Printf("@ %d %d %d %d\n", DID_STAND, _actor, site, awaited);
            report_in_c(MODEL_RACE, site, i, other->site);
        }
    }
}

static int object_of_kind(Word address, int site, int (*kind_at)(Word)) {
    int is_new = 0;
    int number = model_sync_object(address, site, &is_new);
    if (is_new) {
        memset(&now._sync[number], 0, sizeof now._sync[number]);
        now._sync[number].kind = (uchar)(kind_at ? kind_at(address) : 0);
    }
    return number;
}

#define sync_object(address, site) object_of_kind(address, site, NULL)
#define mutex_object(address, site) object_of_kind(address, site, model_mutex_kind)
#define rwlock_object(address, site) object_of_kind(address, site, model_rwlock_kind)

#ifdef USES_NETWORK
#include "network_bridge.h"
#endif

#endif

static double limit_named(const char *name) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : 0;
}

int main(int count, char **arguments) {
    limits.states = limit_named("HEDDLE_STATES");
    limits.patience = limit_named("HEDDLE_PATIENCE");
    limits.megabytes = limit_named("HEDDLE_MEGABYTES");
    limits.seconds = limit_named("HEDDLE_SECONDS");
    limits.start = seconds_now();
    model_limit_bytes((size_t)most_megabytes() << 20);
    atexit(print_totals);
#ifdef USES_NETWORK
    atexit(cache_print_totals);
#endif
    return pan_main(count, arguments);
}
