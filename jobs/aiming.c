#include "jobs/aiming.h"

#include "base/text.h"
#include "core/causes.h"
#include "jobs/check.h"

enum {
    MOST_NAMED_FUNCTIONS = 8
};

static bool check(Aiming *aiming, Report *report, AccessIndex *accesses, Error *error) {
    const RunOptions *run = aiming->options;
    aiming->feedback.known_calls = (PointerCallVec){0};
    aiming->feedback.local_lines = (LocationVec){0};
    return job_check(
        &aiming->prover->launcher->target.project,
        &(CheckOptions){run->workers, run->progress, run->cache_dir, .feedback = &aiming->feedback},
        report, accesses, error);
}

static void follow_closely(Aiming *aiming, const Finding *finding) {
    Launcher *launcher = aiming->prover->launcher;
    for (uint32_t i = 0; finding->rule == RULE_DATA_RACE && i < finding_place_count(finding); i++) {
        if (finding_place(finding, i)->at.file && finding->confidence != CONFIDENCE_LOW) {
            vec_push(launcher->arena, &launcher->suspect_lines, finding_place(finding, i)->at);
        }
    }
}

// The program compiles, so it can be run whatever the static analysis makes of it.
void aiming_check_sources(Aiming *aiming) {
    Launcher *launcher = aiming->prover->launcher;
    Report *report = aiming->prover->report;
    Error error;
    if (!launcher->target.project.units.count) {
        return;
    }
    aiming->is_checked = check(aiming, report, &aiming->accesses, &error);
    if (!aiming->is_checked) {
        report_notice(report, NOTICE_SKIPPED, NULL, "no static analysis was done: %s",
                      error.message);
    }
    vec_each(finding, &report->findings) {
        follow_closely(aiming, finding);
    }
    // Only then is all the code known that could share an object.
    if (target_is_built_by_heddle(&launcher->target) && report_is_complete(report)) {
        launcher->local_lines = aiming->feedback.local_lines;
        report_count(report, "localLines", launcher->local_lines.count);
    }
}

void aiming_index_binaries(Aiming *aiming) {
    const Launcher *launcher = aiming->prover->launcher;
    if (!launcher->target.project.units.count) {
        aiming->accesses =
            dynamic_index(launcher->arena, &launcher->target, launcher->symbols, aiming->options);
    }
}

bool aiming_wants_calls(const Aiming *aiming) {
    return aiming->feedback.known_calls.count > 0;
}

static bool is_news(const Aiming *aiming, const PointerCall *seen) {
    bool is_through_pointer = false;
    vec_each(known, &aiming->feedback.known_calls) {
        if (location_same_line(&known->at, &seen->at)) {
            if (same_string(known->callee, seen->callee)) {
                return false;
            }
            is_through_pointer |= !known->callee;
        }
    }
    return is_through_pointer;
}

static bool check_again(Aiming *aiming) {
    Report *report = aiming->prover->report;
    Report again = {report->arena};
    if (!check(aiming, &again, NULL, &(Error){0})) {
        return false;
    }
    uint32_t known_count = report->findings.count;
    vec_each(finding, &again.findings) {
        if (!causes_find(&report->findings, finding)) {
            vec_push(report->arena, &report->findings, *finding);
            follow_closely(aiming, finding);
        }
    }
    aiming->prover->launcher->local_lines = (LocationVec){0};
    return report->findings.count > known_count;
}

bool aiming_learn(Aiming *aiming) {
    const Observations *seen = &aiming->prover->observations;
    Launcher *launcher = aiming->prover->launcher;
    bool has_learnt = aiming->refinements_taken < seen->refined_lines.count;
    while (aiming->refinements_taken < seen->refined_lines.count) {
        vec_push(launcher->arena, &launcher->suspect_lines,
                 seen->refined_lines.items[aiming->refinements_taken++]);
    }
    PointerCallVec *calls = &aiming->feedback.seen_calls;
    uint32_t known_count = calls->count;
    for (; aiming->is_checked && aiming->calls_taken < seen->calls.count; aiming->calls_taken++) {
        if (is_news(aiming, &seen->calls.items[aiming->calls_taken])) {
            vec_push(launcher->arena, calls, seen->calls.items[aiming->calls_taken]);
            report_count(aiming->prover->report, "learntCalls", 1);
        }
    }
    return (calls->count > known_count && check_again(aiming)) || has_learnt;
}

static Location reached_line(const Aiming *aiming, const Side *side) {
    return observations_reached_line(&aiming->prover->observations, &side->at);
}

static const Side *unreached_side(const Aiming *aiming, const Finding *finding) {
    vec_each(side, &finding->sides) {
        if (!reached_line(aiming, side).file) {
            return side;
        }
    }
    return NULL;
}

// The most dangerous of any two of its places.
static Contact contact_of(const Aiming *aiming, const Finding *race) {
    Contact worst = CONTACT_NONE;
    for (uint32_t i = 0; i < race->sides.count; i++) {
        Location first = reached_line(aiming, &race->sides.items[i]);
        for (uint32_t j = 0; first.file && j < finding_place_count(race); j++) {
            Location second = reached_line(aiming, finding_place(race, j));
            Contact contact = observations_contact(&aiming->prover->observations, &first, &second);
            worst = contact > worst ? contact : worst;
        }
    }
    return worst;
}

void aiming_add_leads(Aiming *aiming) {
    Report *report = aiming->prover->report;
    vec_each(finding, &report->findings) {
        if (finding->evidence != EVIDENCE_CANDIDATE || finding->rule != RULE_DATA_RACE) {
            continue;
        }
        bool is_flagged = contact_of(aiming, finding) == CONTACT_FLAGGED;
        Lead lead = {*finding, .strength = is_flagged ? LEAD_STRONG : LEAD_WEAK};
        if (is_flagged || finding->confidence != CONFIDENCE_LOW) {
            // One side is enough, since holding it may be what lets the other run.
            vec_each(side, &finding->sides) {
                vec_push(report->arena, &lead.posts, (Post){reached_line(aiming, side)});
            }
            leads_add(report, &aiming->prover->leads, lead);
        }
    }
}

// Static analysis could not tell that two names were those of one lock.
static bool was_always_guarded(const Aiming *aiming, const Finding *finding) {
    if (finding->rule != RULE_DATA_RACE || finding->evidence != EVIDENCE_CANDIDATE ||
        finding->confidence == CONFIDENCE_LOW) {
        return false;
    }
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        if (!reached_line(aiming, finding_place(finding, i)).file) {
            return false;
        }
    }
    Location first = reached_line(aiming, finding->sides.items);
    Location second = reached_line(aiming, &vec_last(&finding->sides));
    return contact_of(aiming, finding) == CONTACT_GUARDED &&
           observations_contact(&aiming->prover->observations, &first, &second) == CONTACT_GUARDED;
}

static void tell_unreached(Report *report, uint32_t count, StringVec *places) {
    uint32_t unnamed =
        places->count > MOST_NAMED_FUNCTIONS ? places->count - MOST_NAMED_FUNCTIONS : 0;
    places->count -= unnamed;
    report_notice(report, NOTICE_NOTE, NULL, "no run reached %s; a test should run %s%s",
                  counted(report->arena, count, "candidate"),
                  strings_join(report->arena, places, ", "),
                  unnamed ? arena_printf(report->arena, ", and %u more", unnamed) : "");
}

void aiming_explain_leftovers(Aiming *aiming) {
    Report *report = aiming->prover->report;
    StringVec places = {0};
    uint32_t unreached = 0;
    uint32_t guarded = 0;
    vec_each(finding, &report->findings) {
        if (finding->evidence == EVIDENCE_CONFIRMED) {
            continue;
        }
        const Side *missed =
            finding->evidence == EVIDENCE_PREDICTED ? NULL : unreached_side(aiming, finding);
        finding->attempt = missed ? ATTEMPT_NOT_REACHED : ATTEMPT_NOT_REPRODUCED;
        if (was_always_guarded(aiming, finding)) {
            finding->confidence = CONFIDENCE_LOW;
            guarded++;
        }
        if (missed && missed->at.file && finding->confidence != CONFIDENCE_LOW) {
            const char *line = location_brief(report->arena, &missed->at);
            const char *function = side_function(missed);
            const char *place =
                function ? arena_printf(report->arena, "%s in `%s`", line, function) : line;
            if (!strings_contain(&places, place)) {
                vec_push(report->arena, &places, place);
            }
            unreached++;
        }
    }
    if (guarded) {
        report_notice(
            report, NOTICE_NOTE, NULL,
            "in every run, both sides of %s held the same lock, which makes that doubtful",
            counted(report->arena, guarded, "candidate"));
    }
    if (unreached && aiming->prover->has_seen_threads) {
        tell_unreached(report, unreached, &places);
    }
}
