#include "jobs/inspect.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/path.h"
#include "core/installation.h"
#include "core/project/compiler.h"
#include "core/project/database.h"
#include "jobs/baseline.h"
#include "jobs/check.h"
#include "jobs/report_filter.h"

// A file that can't be read at all outweighs any number of declarations that can't.
#define DAMAGE_OF_FILE ((uint64_t)1 << 20)

typedef struct {
    const InspectOptions *options;
    Inspection *inspection;
    bool is_measured;
} Gate;

static bool is_worth_analysing(void *context, const Report *report) {
    Gate *gate = context;
    Inspection *inspection = gate->inspection;
    interrupt_deliver();
    if (!gate->is_measured) {
        gate->is_measured = true;
        inspection->damage =
            (inspection->units.count - report_statistic(report, "files")) * DAMAGE_OF_FILE;
        vec_each(notice, &report->notices) {
            inspection->damage += notice->level == NOTICE_SKIPPED;
        }
    }
    return inspection->damage <= gate->options->worst_damage;
}

static size_t common_length(const char *left, const char *right) {
    size_t length = 0;
    while (left[length] && left[length] == right[length]) {
        length++;
    }
    return length;
}

static void add_stray(Project *project, Report *report, Inspection *inspection, const char *path) {
    Unit nearest = project->units.items[0];
    vec_each(unit, &project->units) {
        if (common_length(unit->path, path) > common_length(nearest.path, path) ||
            same_string(unit->path, path)) {
            nearest = *unit;
        }
    }
    if (!same_string(nearest.path, path) && !config_excludes(&project->config, path)) {
        report_notice(report, NOTICE_NOTE, NULL,
                      "%s is not among the project's files, and was read with the flags of %s",
                      path_for_display(report->arena, path),
                      path_for_display(report->arena, nearest.path));
        nearest.path = path;
        vec_push(report->arena, &inspection->strays, path);
        vec_push(report->arena, &project->units, nearest);
    }
}

static bool load_project(const InspectOptions *options, Project *project, Report *report,
                         Inspection *inspection, Error *error) {
    ProjectRequest request = options->sources;
    request.compile_flags = (StringVec){0};
    if (options->flags_file &&
        !database_read_flags(report->arena, options->flags_file, &request.compile_flags, error)) {
        return false;
    }
    vec_append(report->arena, &request.compile_flags, &options->sources.compile_flags);
    if (!project_load(&request, project, report, error)) {
        return false;
    }
    vec_each(path, &options->strays) {
        add_stray(project, report, inspection, *path);
    }
    return true;
}

static bool check_overlaid(const InspectOptions *options, Overlay *overlay, Report *report,
                           Inspection *inspection, Error *error) {
    Project project;
    if (!load_project(options, &project, report, inspection, error)) {
        return false;
    }
    vec_each(file, &options->open_files) {
        if (!overlay_add(overlay, file->path, file->text, error)) {
            return false;
        }
    }
    report->suppressions.overlay = overlay;
    vec_each(unit, &project.units) {
        unit->overlay = overlay;
        vec_push(report->arena, &inspection->units, unit->path);
    }
    CheckOptions check = {
        .workers = options->workers,
        .cache_dir = options->cache_dir,
        .lists_idle_suppressions = true,
        .variables = &inspection->variables,
        .is_worth_analysing = is_worth_analysing,
        .context = &(Gate){options, inspection},
    };
    bool is_done = job_check(&project, &check, report, NULL, error);
    inspection->damage = is_done ? inspection->damage : project.units.count * DAMAGE_OF_FILE;
    return is_done;
}

bool job_inspect(const InspectOptions *options, Report *report, Inspection *inspection,
                 Error *error) {
    *inspection = (Inspection){0};
    const Baseline *baseline = NULL;
    if (options->baseline && !(baseline = baseline_load(report->arena, options->baseline, error))) {
        return false;
    }
    Overlay *overlay = overlay_create(error);
    bool is_done = overlay && check_overlaid(options, overlay, report, inspection, error);
    if (is_done && baseline) {
        baseline_filter(baseline, report, &(SourceText){report->arena, overlay});
    }
    report->suppressions.overlay = NULL;
    overlay_destroy(overlay);
    if (!options->all) {
        report_filter(report, &(ReportFilter){.confidence = CONFIDENCE_MEDIUM}, STATISTIC_DOUBTFUL);
    }
    return is_done;
}

bool inspect_probe_compiler(Arena *arena, const char *compiler, Error *error) {
    static const char text[] = "int heddle_sees_unsaved_text;\n";
    compiler = compiler_choose(compiler);
    Overlay *overlay = overlay_create(error);
    Unit unit = {installed_file(arena, "standins.c"), "/", .overlay = overlay};
    FileContents seen;
    bool works = overlay && compiler_check_present(arena, compiler, error) &&
                 overlay_add(overlay, unit.path, (FileContents){text, strlen(text)}, error) &&
                 ((compiler_preprocess(arena, compiler, &unit, &seen, error) &&
                   strstr(seen.data, "heddle_sees_unsaved_text")) ||
                  fail(error,
                       "the compiler `%s` can't be shown unsaved text; name a dynamically linked "
                       "gcc or clang with --cc",
                       compiler));
    overlay_destroy(overlay);
    return works;
}
