#include "sarif/summary.h"

#include <inttypes.h>

#include "base/text.h"

const char *summary_of_findings(Arena *arena, const Report *report) {
    size_t counts[EVIDENCE_CONFIRMED + 1] = {0};
    vec_each(finding, &report->findings) {
        counts[finding->evidence]++;
    }
    StringVec parts = {0};
    for (int evidence = EVIDENCE_CONFIRMED; evidence >= 0; evidence--) {
        const char *name = evidence_name((Evidence)evidence);
        if (counts[evidence]) {
            vec_push(arena, &parts,
                     evidence == EVIDENCE_CANDIDATE
                         ? counted(arena, counts[evidence], name)
                         : arena_printf(arena, "%zu %s", counts[evidence], name));
        }
    }
    bool has_baseline = report_has_statistic(report, STATISTIC_KNOWN);
    if (!parts.count) {
        return has_baseline ? "No new findings" : "No findings";
    }
    return arena_printf(arena, "%s%s", has_baseline ? "New: " : "",
                        strings_join(arena, &parts, ", "));
}

static void add_work(Text *summary, const Report *report) {
    static const struct {
        const char *statistic, *noun;
    } measures[] = {{"logs", "log"},
                    {"files", "file"},
                    {"lines", "line"},
                    {"schedules", "run"},
                    {"events", "event"}};
    StringVec work = {0};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        uint64_t value = report_statistic(report, measures[i].statistic);
        if (value) {
            vec_push(summary->arena, &work, counted(summary->arena, value, measures[i].noun));
        }
    }
    if (work.count) {
        text_printf(summary, " (%s)", strings_join(summary->arena, &work, ", "));
    }
}

static void add_left_out(Text *summary, const Report *report) {
    uint64_t filtered = report_statistic(report, STATISTIC_FILTERED);
    uint64_t trimmed = report_statistic(report, STATISTIC_TRIMMED);
    uint64_t doubtful = report_statistic(report, STATISTIC_DOUBTFUL);
    if (report_has_statistic(report, STATISTIC_KNOWN)) {
        text_printf(summary, "; %" PRIu64 " known from the baseline, %" PRIu64 " gone",
                    report_statistic(report, STATISTIC_KNOWN),
                    report_statistic(report, STATISTIC_GONE));
    }
    if (filtered) {
        text_printf(summary, "; %" PRIu64 " filtered out", filtered);
    }
    if (trimmed) {
        text_printf(summary, "; %" PRIu64 " trimmed from the log", trimmed);
    }
    if (doubtful) {
        text_printf(summary, "; --all adds %s",
                    counted(summary->arena, doubtful, "doubtful candidate"));
    }
}

const char *summary_of_report(Arena *arena, const Report *report) {
    Text summary = {.arena = arena};
    text_add(&summary, summary_of_findings(arena, report));
    add_work(&summary, report);
    add_left_out(&summary, report);
    text_add(&summary, report_is_complete(report)
                           ? "."
                           : ". Part of the job was not done: see the warnings.");
    return text_string(&summary);
}
