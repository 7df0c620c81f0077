#include "jobs/report.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "core/line_marks.h"
#include "jobs/report_merge.h"
#include "sarif/uri.h"

static bool read_logs(Arena *arena, const StringVec *paths, const char *root, ReadLogVec *logs,
                      Error *error) {
    Interner seen = {0};
    vec_each(path, paths) {
        ReadLog log;
        if (intern_string(arena, &seen, path_resolve(arena, *path)) < logs->count) {
            continue;
        }
        if (!sarif_read(arena, *path, root, &log, error)) {
            return false;
        }
        vec_push(arena, logs, log);
    }
    return true;
}

// Whether any file that the logs name below `root` exists at the same place below `folder`.
static bool has_sources(Arena *arena, const ReadLogVec *logs, const char *root,
                        const char *folder) {
    vec_each(log, logs) {
        vec_each(file, &log->files) {
            if (path_is_below(root, *file) &&
                file_exists(path_join(arena, folder, path_relative(arena, root, *file)))) {
                return true;
            }
        }
    }
    return false;
}

// The sources are looked for here, and only failing that where the first log was made.
static bool read_where_sources_are(const StringVec *paths, Report *report, ReadLogVec *logs,
                                   Error *error) {
    Arena *arena = report->arena;
    const char *root = uri_root(arena);
    if (!read_logs(arena, paths, root, logs, error)) {
        return false;
    }
    const char *made_in = logs->count ? logs->items[0].made_in : NULL;
    if (!made_in || has_sources(arena, logs, root, root) ||
        !has_sources(arena, logs, root, made_in)) {
        return true;
    }
    report->root = path_resolve(arena, made_in);
    logs->count = 0;
    return read_logs(arena, paths, report->root, logs, error);
}

static void warn_of_stale_sources(Report *report) {
    Arena *arena = report->arena;
    SourceText sources = {.arena = arena};
    Interner stale = {0};
    vec_each(finding, &report->findings) {
        vec_each(side, &finding->sides) {
            if (side->mark.text && side->at.file &&
                line_mark(&sources, side->at.file, side->at.line).text != side->mark.text) {
                intern_string(arena, &stale, side->at.file);
            }
        }
    }
    if (stale.count) {
        const char *others =
            arena_printf(arena, " and %s", counted(arena, stale.count - 1, "other file"));
        report_notice(
            report, NOTICE_WARNING, NULL,
            "missing or changed since the log was made, so excerpts may be absent or wrong: %s%s",
            path_for_display(arena, interned_text(&stale, 0)), stale.count > 1 ? others : "");
    }
}

bool job_report(const StringVec *paths, Report *report, Error *error) {
    ReadLogVec logs = {0};
    if (!read_where_sources_are(paths, report, &logs, error)) {
        return false;
    }
    report_merge(report, &logs);
    warn_of_stale_sources(report);
    return true;
}
