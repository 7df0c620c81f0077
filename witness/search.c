#include "witness/search.h"

#include "base/text.h"
#include "core/causes.h"
#include "witness/questions.h"
#include "witness/replay/describe.h"
#include "witness/replay/proof.h"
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

static void add_alarm(Prover *prover, Finding sketch, Confidence confidence) {
    const Finding *known = causes_find(&prover->report->findings, &sketch);
    if (known && known->evidence > EVIDENCE_CANDIDATE) {
        return;
    }
    sketch.evidence = EVIDENCE_CANDIDATE;
    sketch.confidence = confidence;
    sketch.message = arena_printf(prover->report->arena, "%s, by %s alone", sketch.message,
                                  detector_title(prover->detector));
    prover_add(prover, &sketch);
}

// Where no window holds both accesses, or the steps can't be planned, the alarm is all there is.
static void take_alarm(Prover *prover, const Trace *trace, const Meeting *meeting) {
    bool is_far = trace_is_long(trace) && meeting->distance > WINDOW_OVERLAP;
    bool is_lead = prover->launcher && (is_far || !trace_is_repeatable(trace));
    Location lines[] = {trace_site_location(trace, meeting->events[0].site),
                        trace_site_location(trace, meeting->events[1].site)};
    if ((!is_far && !is_lead && !prover->shows_alarms) ||
        observations_contact(&prover->observations, lines, lines + 1) == CONTACT_FLAGGED) {
        return;
    }
    Namer namer = prover_namer(prover, prover->report->arena, trace);
    Finding sketch = describe_meeting(&namer, meeting);
    if (is_lead) {
        const Finding *known = causes_find(&prover->report->findings, &sketch);
        Lead lead = {sketch, .strength = known && known->confidence != CONFIDENCE_LOW};
        for (int side = 0; side < 2; side++) {
            vec_push(namer.arena, &lead.posts,
                     (Post){name_site(&namer, meeting->events[side].site)});
        }
        leads_add(prover->report, &prover->leads, lead);
    }
    if (prover->shows_alarms || is_far) {
        add_alarm(prover, sketch,
                  prover->shows_alarms || !is_lead ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW);
    }
    prover->far_apart += is_far;
}

static bool search_windows(Prover *prover, const Trace *trace, const Detector *detector,
                           Error *error) {
    Windows windows = windows_open(trace);
    bool done = true;
    for (bool has_more = true; done && has_more;) {
        Arena *arena = arena_create();
        Trace window;
        has_more = windows_next(&windows, arena, &window);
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
    prover->has_seen_threads |= trace->threads.count > 1;
    if (prover->launcher) {
        launcher_learn_trace(prover->launcher, trace);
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
    bool done = !detector || search_windows(prover, trace, detector, error);
    for (uint32_t i = 0; done && detector && i < detector_meetings(detector)->count; i++) {
        if (detector_meetings(detector)->items[i].is_flagged) {
            take_alarm(prover, trace, &detector_meetings(detector)->items[i]);
        }
    }
    observations_take(&prover->observations, trace, detector);
    arena_destroy(arena);
    return done;
}
