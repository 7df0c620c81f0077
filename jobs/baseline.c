#include "jobs/baseline.h"

#include "base/text.h"
#include "core/line_marks.h"
#include "jobs/report_merge.h"
#include "sarif/baseline/growth.h"
#include "sarif/uri.h"

struct Baseline {
    const char *path;
    Report known;
};

const Baseline *baseline_load(Arena *arena, const char *path, Error *error) {
    ReadLog log;
    if (!sarif_read(arena, path, uri_root(arena), &log, error)) {
        return NULL;
    }
    Baseline *baseline = arena_new(arena, Baseline);
    *baseline = (Baseline){arena_strdup(arena, path), {arena}};
    report_merge(&baseline->known, &(ReadLogVec){&log, 1});
    return baseline;
}

static void warn_of_gaps(const Baseline *baseline, Report *report) {
    const Report *known = &baseline->known;
    const char *gap = report_statistic(known, STATISTIC_TRIMMED)
                          ? "was trimmed; make it with --no-trim"
                      : report_statistic(known, STATISTIC_KNOWN) ? "was itself made with --baseline"
                      : !report_is_complete(known) ? "is from a job that was not wholly done"
                                                   : NULL;
    if (gap) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "old findings may show as new, as the baseline %s %s", baseline->path, gap);
    }
}

// A pull request shows an alert only on its own lines, so the new place goes first.
static void lead_with(Arena *arena, Finding *finding, uint32_t place) {
    static const char preface[] = "a known fault has a new place";
    SideVec sides = {0};
    SideVec others = {0};
    vec_push(arena, &sides, *finding_place(finding, place));
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        SideVec *places = i < finding->sides.count ? &sides : &others;
        if (i != place) {
            vec_push(arena, places, *finding_place(finding, i));
        }
    }
    finding->sides = sides;
    finding->others = others;
    finding->line_hash = place ? NULL : finding->line_hash;
    if (!starts_with(finding->message, preface)) {
        finding->message =
            arena_printf(arena, "%s, %s: %s", preface, location_brief(arena, &sides.items[0].at),
                         finding->message);
    }
}

void baseline_filter(const Baseline *baseline, Report *report, SourceText *sources) {
    const FindingVec *known = &baseline->known.findings;
    FindingVec *findings = &report->findings;
    line_marks_set(sources, findings);
    Arena *scratch = arena_create();
    Kinship kinship = kinship_find(scratch, known, findings, sources);
    const uint32_t *new_places = growth_find(&kinship);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->count; i++) {
        if (new_places[i] != NO_NEW_PLACE) {
            lead_with(report->arena, &findings->items[i], new_places[i]);
        }
        if (!kinship.forebears[i].count || new_places[i] != NO_NEW_PLACE) {
            findings->items[kept++] = findings->items[i];
        }
    }
    findings->count = kept;
    for (uint32_t i = 0; i < known->count; i++) {
        report_count(report, kinship.lives_on[i] ? STATISTIC_KNOWN : STATISTIC_GONE, 1);
    }
    report_count(report, STATISTIC_KNOWN, 0);
    report_count(report, STATISTIC_GONE, 0);
    warn_of_gaps(baseline, report);
    arena_destroy(scratch);
}
