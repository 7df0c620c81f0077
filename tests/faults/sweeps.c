#include "tests/faults/sweeps.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

enum {
    MOMENTS = 40,
    SIZE_STEPS = 24,
    LEAST_SIZE = 256, // The limits go up from here by factors of the root of two.
};

static unsigned count_events(const Sweep *sweep, const Census *census) {
    return census->plan.counts[sweep->event];
}

static unsigned count_sizes(const Sweep *sweep, const Census *census) {
    (void)sweep;
    (void)census;
    return SIZE_STEPS;
}

static unsigned count_moments(const Sweep *sweep, const Census *census) {
    (void)sweep;
    (void)census;
    return MOMENTS;
}

static const char *role_of(const Spawned *child) {
    const char *name = path_base_name(child->path);
    if (starts_with(name, "pan-")) {
        return "pan";
    }
    if (same_string(name, "alphabet_server")) {
        return "peer";
    }
    return strstr(child->path, "/build/") ? "program" : "tool";
}

static unsigned count_victims(const Sweep *sweep, const Census *census) {
    for (unsigned i = 0; i < census->plan.child_count; i++) {
        if (same_string(role_of(&census->plan.children[i]), sweep->role)) {
            return MOMENTS;
        }
    }
    return 0;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

static void aim_event(const Sweep *sweep, const Census *census, unsigned nth, double chance,
                      Plan *plan, Blow *blow) {
    plan->failing = sweep->event;
    plan->nth = nth;
    plan->is_lasting = sweep->is_lasting;
}

static void aim_size(const Sweep *sweep, const Census *census, unsigned nth, double chance,
                     Plan *plan, Blow *blow) {
    plan->size_limit = (unsigned)(LEAST_SIZE * pow(2, (nth - chance) / 2));
}

static void aim_signal(const Sweep *sweep, const Census *census, unsigned nth, double chance,
                       Plan *plan, Blow *blow) {
    blow->signal = sweep->signal;
    blow->delay = census->seconds * (nth - chance) / MOMENTS;
}

// Early moments are favoured, because a child is often gone before a late one.
static void aim_child(const Sweep *sweep, const Census *census, unsigned nth, double chance,
                      Plan *plan, Blow *blow) {
    unsigned index = 0;
    for (unsigned left = nth; left; index++) {
        index %= census->plan.child_count;
        left -= same_string(role_of(&census->plan.children[index]), sweep->role);
    }
    plan->victim = index;
    plan->delay = census->plan.children[index - 1].seconds * chance * chance;
}

// Every other twin is the subject itself. Of two that repair one file, one would rightly refuse.
static void aim_twin(const Sweep *sweep, const Census *census, unsigned nth, double chance,
                     Plan *plan, Blow *blow) {
    blow->twin = nth % 2 ? blow->twin : &subjects[(size_t)(chance * (double)subject_count)];
    blow->twin = blow->twin->output == OUTPUT_SOURCE ? subjects : blow->twin;
    blow->delay = census->seconds * (nth - chance) / MOMENTS / 2;
}

#define NO_MEMORY "'out of memory' 'Cannot allocate memory'"
#define NO_SPACE "'No space left'"

const Sweep sweeps[] = {
    {"allocation", count_events, aim_event, NO_MEMORY, EVENT_ALLOCATION},
    {"write", count_events, aim_event, NO_SPACE, EVENT_WRITE},
    {"spawn", count_events, aim_event, "'temporarily unavailable' 'Too many open'", EVENT_SPAWN},
    {"disk", count_events, aim_event, NO_SPACE, EVENT_WRITE, .is_lasting = true},
    {"size", count_sizes, aim_size, "'File too large' 'no room' 'disk full' " NO_SPACE},
    {"kill", count_moments, aim_signal, "", .signal = SIGKILL},
    {"terminate", count_moments, aim_signal, "interrupted", .signal = SIGTERM},
    {"program", count_victims, aim_child, "SIGKILL", .role = "program"},
    {"pan", count_victims, aim_child, "SIGKILL", .role = "pan"},
    {"peer", count_victims, aim_child, "SIGKILL", .role = "peer"},
    {"tool", count_victims, aim_child, "SIGKILL", .role = "tool"},
    {"twins", count_moments, aim_twin, "", .has_twin = true},
    {"library", count_events, aim_event, NO_MEMORY, EVENT_LIBRARY_ALLOCATION},
};
const size_t sweep_count = COUNT_OF(sweeps);
