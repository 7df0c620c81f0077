#include "witness/alarms.h"

#include "core/causes.h"
#include "witness/replay/describe.h"
#include "witness/replay/proof.h"
#include "witness/trace/windows.h"

typedef struct {
    Prover *prover;
    const Trace *trace;
    Namer namer;
    bool is_searched;
    Arena *scratch;
    const Detector *second_opinion; // By happens-before; NULL until it is needed.
} Alarms;

static void add_candidate(Prover *prover, Finding sketch, Confidence confidence,
                          const char *source) {
    const Finding *known = causes_find(&prover->report->findings, &sketch);
    if (known && known->evidence > EVIDENCE_CANDIDATE) {
        return;
    }
    sketch.evidence = EVIDENCE_CANDIDATE;
    sketch.confidence = confidence;
    sketch.message = arena_printf(prover->report->arena, "%s, by %s alone", sketch.message, source);
    prover_add(prover, &sketch);
}

static void add_lead(const Alarms *alarms, const Finding *sketch, const Event *first,
                     const Event *second) {
    Report *report = alarms->prover->report;
    const Finding *known = causes_find(&report->findings, sketch);
    bool is_deadlock = sketch->rule == RULE_DEADLOCK;
    Lead lead = {*sketch,
                 .strength = is_deadlock || (known && known->confidence != CONFIDENCE_LOW)};
    PostKind kind = is_deadlock ? BEFORE_NESTED_LOCK : BEFORE_ACCESS;
    vec_push(report->arena, &lead.posts, (Post){name_site(&alarms->namer, first->site), kind});
    vec_push(report->arena, &lead.posts, (Post){name_site(&alarms->namer, second->site), kind});
    leads_add(report, &alarms->prover->leads, lead);
}

static bool is_far(const Alarms *alarms, uint32_t distance) {
    return trace_is_long(alarms->trace) && distance > WINDOW_OVERLAP;
}

// The hybrid flags every object that changes hands through a locked queue.
static bool is_unordered(Alarms *alarms, const Meeting *meeting) {
    if (!alarms->second_opinion) {
        alarms->second_opinion = detector_run(alarms->scratch, DETECTOR_HB, alarms->trace);
    }
    return detector_flags(alarms->second_opinion, meeting->events[0].site, meeting->events[1].site);
}

static void take_meeting(Alarms *alarms, const Meeting *meeting) {
    Prover *prover = alarms->prover;
    bool lies_far = is_far(alarms, meeting->distance);
    bool is_lead = prover->launcher && !trace_is_repeatable(alarms->trace);
    Location lines[] = {trace_site_location(alarms->trace, meeting->events[0].site),
                        trace_site_location(alarms->trace, meeting->events[1].site)};
    if ((!lies_far && !is_lead && !prover->shows_alarms) ||
        observations_contact(&prover->observations, lines, lines + 1) == CONTACT_FLAGGED) {
        return;
    }
    Finding sketch = describe_meeting(&alarms->namer, meeting);
    if (is_lead) {
        add_lead(alarms, &sketch, &meeting->events[0], &meeting->events[1]);
    }
    if (prover->shows_alarms || lies_far) {
        bool is_likely = prover->shows_alarms || (!is_lead && is_unordered(alarms, meeting));
        add_candidate(prover, sketch, is_likely ? CONFIDENCE_MEDIUM : CONFIDENCE_LOW,
                      detector_title(prover->detector));
    }
    prover->far_apart += lies_far;
}

static void take_inversion(Alarms *alarms, const Inversion *inversion) {
    const Nesting *sides = inversion->sides;
    bool lies_far = is_far(alarms, sides[1].position - sides[0].position);
    if (!lies_far && alarms->is_searched) {
        return;
    }
    Finding sketch = describe_inversion(&alarms->namer, inversion);
    if (alarms->prover->launcher) {
        add_lead(alarms, &sketch, &sides[0].acquire, &sides[1].acquire);
    }
    alarms->prover->far_apart +=
        lies_far && !causes_find(&alarms->prover->report->findings, &sketch);
    add_candidate(alarms->prover, sketch,
                  alarms->prover->launcher ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM,
                  "the order of the locks");
}

void alarms_take(Prover *prover, const Trace *trace, const Detector *detector, bool is_searched) {
    Alarms alarms = {prover, trace, prover_namer(prover, prover->report->arena, trace), is_searched,
                     arena_create()};
    vec_each(meeting, detector_meetings(detector)) {
        if (meeting->is_flagged) {
            take_meeting(&alarms, meeting);
        }
    }
    vec_each(inversion, detector_inversions(detector)) {
        take_inversion(&alarms, inversion);
    }
    arena_destroy(alarms.scratch);
}
