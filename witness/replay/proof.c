#include "witness/replay/proof.h"

#include "witness/replay/steps.h"

enum {
    MOST_ROUNDS = 5,
    MOST_MISSES = 2,
};

Location fault_side_location(const Trace *trace, const TraceSide *side) {
    Location at = trace_site_location(trace, side->event.site);
    for (uint32_t i = 0; !at.file && i < side->stack.count; i++) {
        at = trace_site_location(trace, side->stack.items[i]);
    }
    return at;
}

static bool has_side_at(const Trace *trace, const Location *line) {
    vec_each(side, &trace->fault.sides) {
        Location at = fault_side_location(trace, side);
        if (location_same_line(&at, line) || (!at.file && !line->file)) {
            return true;
        }
    }
    return false;
}

bool faults_are_same(const Trace *seen, const Trace *again) {
    Location first = fault_side_location(seen, &seen->fault.sides.items[0]);
    return seen->fault.kind == again->fault.kind && has_side_at(again, &first);
}

bool proof_settle(Launcher *launcher, Arena *arena, const Launch *first, const Trace *seen,
                  Proof *proof, Error *error) {
    *proof = (Proof){0};
    Launch launch = {
        .steps = steps_taken(arena, seen), .choices = first->choices, .expected = first->expected};
    for (int side = 0; side < 2 && seen->fault.kind == FAULT_RACE; side++) {
        launch.watched[side] = fault_side_location(seen, &seen->fault.sides.items[side]);
    }
    for (unsigned round = 0, misses = 0; round < MOST_ROUNDS && misses < MOST_MISSES; round++) {
        Trace again;
        if (!launch_run(launcher, &launch, arena, &again, NULL, error)) {
            return false;
        }
        if (!faults_are_same(seen, &again)) {
            misses++;
            continue;
        }
        if (!proof->is_exact || !again.divergence) {
            *proof = (Proof){again, launch, !again.divergence};
        }
        if (!again.divergence && steps_are_portable(&launch.steps)) {
            break;
        }
        launch.steps = steps_taken(arena, &again);
    }
    return true;
}
