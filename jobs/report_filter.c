#include "jobs/report_filter.h"

#include <fnmatch.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "sarif/uri.h"

// A pattern is tried from the working directory and from the root; one with no slash, at any depth.
static bool matches(Arena *arena, const char *root, const char *pattern, const char *file) {
    if (path_is_below(path_resolve(arena, pattern), file) ||
        path_is_below(path_resolve(arena, path_join(arena, root, pattern)), file)) {
        return true;
    }
    pattern += starts_with(pattern, "./") ? 2 : 0;
    pattern = arena_strndup(arena, pattern, strlen(pattern) - ends_with(pattern, "/"));
    bool is_name = !strchr(pattern, '/');
    const char *relative = path_relative(arena, root, file);
    for (const char *rest = relative; rest; rest = is_name ? strchr(rest, '/') : NULL) {
        rest += *rest == '/';
        if (fnmatch(pattern, rest, FNM_LEADING_DIR) == 0) {
            return true;
        }
    }
    return fnmatch(pattern, path_for_display(arena, file), FNM_LEADING_DIR) == 0 ||
           (pattern[0] == '/' && fnmatch(pattern, file, FNM_LEADING_DIR) == 0);
}

static bool any_matches(Arena *arena, const char *root, const StringVec *patterns,
                        const char *file) {
    vec_each(pattern, patterns) {
        if (file && matches(arena, root, *pattern, file)) {
            return true;
        }
    }
    return false;
}

// A race between your code and an excluded library is still yours, so one wanted side is enough.
static bool keeps(Arena *arena, const char *root, const ReportFilter *filter,
                  const Finding *finding) {
    if ((filter->rules && !(filter->rules >> finding->rule & 1)) ||
        filter->excluded_rules >> finding->rule & 1 || finding->evidence < filter->evidence ||
        finding->confidence < filter->confidence) {
        return false;
    }
    vec_each(side, &finding->sides) {
        if ((!filter->paths.count || any_matches(arena, root, &filter->paths, side->at.file)) &&
            !any_matches(arena, root, &filter->excluded_paths, side->at.file)) {
            return true;
        }
    }
    return false;
}

void report_filter(Report *report, const ReportFilter *filter, const char *statistic) {
    const char *root = uri_root_of(report->arena, report);
    uint32_t kept = 0;
    vec_each(finding, &report->findings) {
        if (keeps(report->arena, root, filter, finding)) {
            report->findings.items[kept++] = *finding;
        } else {
            report_count(report, statistic, 1);
        }
    }
    report->findings.count = kept;
}
