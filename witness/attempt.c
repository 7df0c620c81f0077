#include "witness/attempt.h"

#include "base/text.h"
#include "core/causes.h"
#include "witness/replay/shorten.h"

static const char *describe_miss(Arena *arena, const Launch *launch, const Trace *trace) {
    if (!trace->divergence || trace->diverged_step >= launch->steps.count) {
        return arena_printf(arena, "under that schedule the binary %s",
                            trace_describe_end(arena, trace));
    }
    return arena_printf(
        arena, "the binary left the schedule at step %llu of %u, where %s",
        (unsigned long long)trace->diverged_step + 1, launch->steps.count,
        trace_describe_divergence(arena, trace, launch->steps.items[trace->diverged_step].thread));
}

bool attempt_fault(Prover *prover, const Launch *launch, Rule rule, const char **miss,
                   Error *error) {
    Arena *scratch = arena_create();
    Trace trace;
    bool done = launch_run(prover->launcher, launch, scratch, &trace, error);
    if (done) {
        bool is_expected = trace.fault.kind == fault_of_rule(rule);
        *miss = is_expected ? NULL : describe_miss(prover->report->arena, launch, &trace);
    }
    if (done && trace.fault.kind) {
        done = (prover_has_confirmed(prover, &trace) ||
                shorten_run(prover->launcher, scratch, launch, &trace, error)) &&
               prover_take_fault(prover, launch, &trace, error);
    }
    arena_destroy(scratch);
    return done;
}

bool attempt_cycle(Prover *prover, const Launch *launch, const Finding *finding, const char **miss,
                   Error *error) {
    Report *report = prover->report;
    Arena *scratch = arena_create();
    Trace trace;
    bool done = launch_run(prover->launcher, launch, scratch, &trace, error);
    if (done) {
        *miss =
            trace.fault.kind == FAULT_CYCLE ? NULL : describe_miss(report->arena, launch, &trace);
    }
    arena_destroy(scratch);
    if (!done || *miss) {
        return done;
    }
    Finding confirmed = *finding;
    confirmed.evidence = EVIDENCE_CONFIRMED;
    Finding *merged = causes_add(report->arena, &report->findings, &confirmed);
    return merged->schedule || prover_save_schedule(prover, launch, merged, error);
}
