#include "core/report.h"

#include "base/text.h"

#include <string.h>

// Repeats come close together, and searching no further keeps a flood of notices linear.
enum {
    RECENT_NOTICES = 64
};

void report_notice(Report *report, NoticeLevel level, const Location *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Notice notice = {level, at ? *at : (Location){0},
                     arena_vprintf(report->arena, format, arguments)};
    va_end(arguments);
    uint32_t count = report->notices.count;
    for (uint32_t i = count > RECENT_NOTICES ? count - RECENT_NOTICES : 0; i < count; i++) {
        const Notice *earlier = &report->notices.items[i];
        if (strcmp(earlier->message, notice.message) == 0 &&
            location_compare(&earlier->at, &notice.at) == 0) {
            return;
        }
    }
    vec_push(report->arena, &report->notices, notice);
}

static Statistic *find_statistic(const Report *report, const char *name) {
    vec_each(statistic, &report->statistics) {
        if (strcmp(statistic->name, name) == 0) {
            return statistic;
        }
    }
    return NULL;
}

void report_count(Report *report, const char *statistic, uint64_t amount) {
    Statistic *known = find_statistic(report, statistic);
    if (known) {
        known->value += amount;
    } else {
        vec_push(report->arena, &report->statistics, (Statistic){statistic, amount});
    }
}

uint64_t report_statistic(const Report *report, const char *statistic) {
    const Statistic *known = find_statistic(report, statistic);
    return known ? known->value : 0;
}

bool report_has_statistic(const Report *report, const char *statistic) {
    return find_statistic(report, statistic) != NULL;
}

const char *report_first_skip(const Report *report) {
    vec_each(notice, &report->notices) {
        if (notice->level == NOTICE_SKIPPED) {
            return notice->message;
        }
    }
    return NULL;
}

bool report_is_complete(const Report *report) {
    return !report_first_skip(report);
}

bool report_suppresses(Report *report, const Finding *finding) {
    bool is_hidden = false;
    vec_each(side, &finding->sides) {
        Suppression *comment =
            suppression_find(report->arena, &report->suppressions, finding->rule, &side->at);
        if (comment) {
            comment->is_used = is_hidden = true;
        }
    }
    return is_hidden || silencers_hide(report->arena, &report->silencers, finding);
}

void report_drop_suppressed(Report *report) {
    uint32_t kept = 0;
    vec_each(finding, &report->findings) {
        if (!report_suppresses(report, finding)) {
            report->findings.items[kept++] = *finding;
        }
    }
    report->findings.count = kept;
    if (report->silencers.hidden.count) {
        report_notice(report, NOTICE_NOTE, NULL, "the file of suppressions hid faults at %s",
                      counted(report->arena, report->silencers.hidden.count, "place"));
    }
}

void report_idle_suppressions(Report *report, const char *file) {
    SuppressionVec comments = suppressions_in(report->arena, &report->suppressions, file);
    vec_each(comment, &comments) {
        bool is_static = false;
        for (int rule = 0; rule < RULE_COUNT; rule++) {
            is_static |= comment->rules >> rule & 1 && rule_is_static((Rule)rule);
        }
        if (comment->fault) {
            report_notice(report, NOTICE_WARNING, &comment->at, "this suppression is ignored: %s",
                          comment->fault);
        } else if (comment->is_used) {
            report_count(report, "suppressions", 1);
        } else if (is_static) {
            report_notice(report, NOTICE_WARNING, &comment->at,
                          "unused suppression: nothing of its rule was found on line %u",
                          comment->covered_line);
        }
    }
}
