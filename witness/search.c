#include "witness/search.h"

#include "base/text.h"
#include "witness/alarms.h"
#include "witness/questions.h"
#include "witness/trace/windows.h"

static void note_gaps(Report *report, const Trace *trace, const Detector *detector) {
    if (trace->header.gaps & GAP_LIMIT) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "a trace reached its limit, so only the start of that run was analysed; give "
                      "the program less work, use --sample, or raise --max-trace");
    }
    if (trace->header.gaps & GAP_THINNED) {
        report_notice(report, NOTICE_NOTE, NULL,
                      "some lines shared memory so often that their later accesses were recorded "
                      "only where they met rarer lines");
    }
    if (trace->header.gaps & GAP_FOREIGN) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "a thread that the C library started ran the program's code, and was neither "
                      "scheduled nor recorded");
    }
    if (detector && detector_is_full(detector)) {
        report_notice(
            report, NOTICE_WARNING, NULL,
            "a run shared more memory than the detector follows, so accesses that lie far "
            "apart may have gone uncompared");
    }
}

static bool search_windows(Prover *prover, const Trace *trace, const Detector *detector,
                           Error *error) {
    Windows windows = windows_open(trace);
    bool done = true;
    for (bool has_more = true; done && has_more;) {
        Arena *arena = arena_create();
        Trace window;
        has_more = windows_next(&windows, arena, &window);
        // Steering will tell whether the clients can really speak in another order.
        window.has_free_sockets = prover->launcher && trace_talks_to_others(trace);
        done = !has_more || questions_settle(prover, &window, detector, error);
        arena_destroy(arena);
    }
    windows_close(&windows);
    return done;
}

bool search_faults(Prover *prover, const Launch *launch, const Trace *trace, Error *error) {
    vec_each(sighting, &trace->sightings) {
        Trace seen = *trace;
        seen.fault = sighting->race;
        seen.events.count = 0;
        seen.lacks_stops = true;
        seen.last_holds = (ArrivalVec){&sighting->arrival, 1};
        if (!prover_take_fault(prover, launch, &seen, error)) {
            return false;
        }
    }
    return !trace_has_fault_of_threads(trace) || prover_take_fault(prover, launch, trace, error);
}

bool search_trace(Prover *prover, const Launch *launch, const Trace *trace, Error *error) {
    Report *report = prover->report;
    report_count(report, "events", trace->event_count);
    if (trace_is_long(trace) && !launch->posts.count &&
        trace->event_count > prover->longest_trace) {
        prover->longest_trace = trace->event_count;
    }
    prover->has_seen_threads |= trace->threads.count > 1;
    if (prover->launcher) {
        launcher_learn_trace(prover->launcher, trace);
        prover->launcher->ends_by_kill |= trace_was_killed(trace);
    }
    if (!search_faults(prover, launch, trace, error)) {
        return false;
    }
    progress_update(prover->progress, "analysing %s",
                    counted(report->arena, trace->event_count, "event"));
    Arena *arena = arena_create();
    const Detector *detector =
        trace->threads.count > 1 ? detector_run(arena, prover->detector, trace) : NULL;
    note_gaps(report, trace, detector);
    // A long run that was steered mostly repeats a plain one, and what is new in it can only be
    // steered at in turn. For that, the detector is enough.
    bool is_searched = !launch->posts.count || !trace_is_long(trace);
    bool done = !detector || !is_searched || search_windows(prover, trace, detector, error);
    if (done && detector) {
        alarms_take(prover, trace, detector, is_searched);
    }
    observations_take(&prover->observations, trace, detector);
    arena_destroy(arena);
    return done;
}
