#include "witness/run/overseer.h"

#include <sys/mman.h>

#include "base/clock.h"
#include "base/strays.h"
#include "witness/trace/recording.h"

// In seconds.
static const double time_to_notice = 0.2; // For a script to see that its program has gone.
static const double time_to_clean_up = 1;
static const double daemon_silence = 0.3;
static const double daemon_time = 3;

enum {
    WATCHED_PROCESSES = 8 // The latest.
};

Overseer overseer_open(Arena *arena, const char *path, Symbols *symbols,
                       const LiveListener *listener) {
    Overseer overseer = {arena, path, .children = strays_expect(arena),
                         listener ? live_open(path, symbols, listener) : NULL};
    overseer.first = recording_map(path, false, &overseer.mapped_size);
    return overseer;
}

static uint64_t measure_progress(const Overseer *overseer) {
    uint32_t last = overseer->first->other_processes;
    uint64_t progress = last + overseer->first->records_end;
    for (uint32_t i = last; i && last - i < WATCHED_PROCESSES; i--) {
        size_t size = 0;
        const WireHeader *header =
            recording_map(recording_file(overseer->arena, overseer->path, i), false, &size);
        if (header) {
            progress += size;
            munmap((void *)header, size);
        }
    }
    return progress;
}

static bool awaits_daemons(Overseer *overseer, double now) {
    if (!strays_are_running(&overseer->children)) {
        return false;
    }
    uint64_t progress = measure_progress(overseer);
    overseer->ended_at = overseer->ended_at > 0 ? overseer->ended_at : now;
    overseer->progressed_at = progress == overseer->progress ? overseer->progressed_at : now;
    overseer->progress = progress;
    return now < overseer->progressed_at + daemon_silence && now < overseer->ended_at + daemon_time;
}

Oversight overseer_look(void *context, bool has_ended) {
    Overseer *overseer = context;
    if (overseer->live) {
        live_catch_up(overseer->live, false);
    }
    double now = clock_seconds();
    bool has_halted = overseer->first && overseer->first->facts & FACT_HALTED;
    if (has_ended) {
        return overseer->first && !has_halted && awaits_daemons(overseer, now) ? OVERSEE_WAIT
                                                                               : OVERSEE_END;
    }
    overseer->halted_at = !has_halted || overseer->halted_at > 0 ? overseer->halted_at : now;
    if (!has_halted || now < overseer->halted_at + time_to_notice) {
        return OVERSEE_WAIT;
    }
    if (!overseer->has_asked) {
        overseer->has_asked = true;
        return OVERSEE_ASK_TO_END;
    }
    return now < overseer->halted_at + time_to_clean_up ? OVERSEE_WAIT : OVERSEE_END;
}

uint32_t overseer_close(Overseer *overseer) {
    uint32_t strays = strays_end(overseer->arena, &overseer->children);
    if (overseer->live) {
        live_catch_up(overseer->live, true);
        live_close(overseer->live);
    }
    if (overseer->first) {
        munmap((void *)overseer->first, overseer->mapped_size);
    }
    return strays;
}
