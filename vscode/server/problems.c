#include "vscode/server/problems.h"

#include <inttypes.h>
#include <string.h>

#include "base/path.h"
#include "base/utf8.h"

enum {
    MOST_OTHER_PLACES = 10
};

static void relate(Arena *arena, Problem *problem, const Location *at, const char *text) {
    text = utf8_printable(arena, text);
    bool is_new = at->file != NULL;
    vec_each(known, &problem->related) {
        is_new &= location_compare(&known->at, at) != 0 || !same_string(known->text, text);
    }
    if (is_new) {
        vec_push(arena, &problem->related, (Remark){*at, text});
    }
}

static const char *thread_of(Arena *arena, const Side *side) {
    return side->thread ? arena_printf(arena, "thread %s", side->thread) : "a thread";
}

static void relate_side(Arena *arena, Problem *problem, const Side *side, const char *opening) {
    relate(arena, problem, &side->at,
           arena_printf(arena, "%s%s %s", opening, thread_of(arena, side),
                        side_describe(arena, side)));
}

// The other sides come first, since an editor may show only one or two.
static Problem problem_of_finding(Arena *arena, const Finding *finding) {
    const SideVec *sides = &finding->sides;
    Problem problem = {sides->items[0].at, utf8_printable(arena, finding->message),
                       rule_info(finding->rule)->id,
                       arena_printf(arena, "%016" PRIx64, finding_fingerprint(finding)),
                       .is_doubtful = finding->confidence == CONFIDENCE_LOW};
    for (uint32_t i = 1; i <= sides->count; i++) {
        const Side *side = &sides->items[i % sides->count];
        relate_side(arena, &problem, side, "");
        vec_each(lock, &side->held) {
            relate(arena, &problem, &lock->taken_at,
                   arena_printf(arena, "%s takes `%s`", thread_of(arena, side), lock->name));
        }
    }
    for (uint32_t i = 0; i < finding->others.count && i < MOST_OTHER_PLACES; i++) {
        relate_side(arena, &problem, &finding->others.items[i], "also: ");
    }
    return problem;
}

// A complaint of the preprocessor's has its place only in its words. That may be in a header.
static Location quoted_place(Arena *arena, const Notice *notice) {
    const char *quoted = notice->at.line ? NULL : strstr(notice->message, "\n  /");
    if (!quoted) {
        return (Location){0};
    }
    quoted += strlen("\n  ");
    size_t length = strcspn(quoted, ":");
    return (Location){path_resolve(arena, arena_strndup(arena, quoted, length)),
                      quoted[length] ? (uint32_t)strtoul(quoted + length + 1, NULL, 10) : 0};
}

static void add_notice(Arena *arena, Outcome *outcome, const Notice *notice) {
    const char *message = utf8_printable(arena, notice->message);
    bool is_skip = notice->level == NOTICE_SKIPPED;
    outcome->skip_count += is_skip;
    if (notice->at.file && notice->level != NOTICE_NOTE) {
        Problem problem = {notice->at, message, is_skip ? "skipped" : "notice", .is_skip = is_skip};
        Location quoted = quoted_place(arena, notice);
        if (!same_string(quoted.file, notice->at.file)) {
            vec_push(arena, &outcome->problems, problem);
        }
        if (quoted.file) {
            problem.at = quoted;
            vec_push(arena, &outcome->problems, problem);
        }
    }
    if (notice->at.file && notice->at.line) {
        message = utf8_printable(arena, arena_printf(arena, "%s:%u: %s",
                                                     path_for_display(arena, notice->at.file),
                                                     notice->at.line, message));
    }
    vec_push(arena, &outcome->log, message);
}

void problems_describe(const Report *report, Outcome *outcome) {
    vec_each(finding, &report->findings) {
        if (finding->sides.items[0].at.file) {
            vec_push(report->arena, &outcome->problems, problem_of_finding(report->arena, finding));
        }
    }
    vec_each(notice, &report->notices) {
        add_notice(report->arena, outcome, notice);
    }
}
