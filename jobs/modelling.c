#include "jobs/modelling.h"

#include <unistd.h>

#include "analyzer/front/front.h"
#include "analyzer/passes/source_uses.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "core/installation.h"
#include "jobs/suspects.h"

enum {
    DEFAULT_TIMEOUT = 300,
    MOST_DEFAULT_MEGABYTES = 8192,
};

static void add_unit(Arena *arena, Project *project, const char *path, StringVec flags) {
    const char *resolved = path_resolve(arena, path);
    vec_push(arena, &project->units, (Unit){resolved, path_resolve(arena, "."), flags});
}

// The model must read the headers that the real build reads, and takes ctype.h as functions.
static Project with_model_flags(Arena *arena, const Project *project) {
    Project copy = *project;
    copy.units = (UnitVec){0};
    vec_each(unit, &project->units) {
        Unit changed = *unit;
        changed.flags = (StringVec){0};
        vec_append(arena, &changed.flags, &unit->flags);
        const char *added[] = {"-D__NO_CTYPE", "-U_FORTIFY_SOURCE", "-O0", "-isystem",
                               installed_file(arena, "include")};
        for (size_t i = 0; i < COUNT_OF(added); i++) {
            vec_push(arena, &changed.flags, added[i]);
        }
#ifdef __x86_64__
        vec_push(arena, &changed.flags, "-m64"); // Even for text that was preprocessed elsewhere.
#endif
        vec_push(arena, &copy.units, changed);
    }
    return copy;
}

static bool load(const Project *project, const RunOptions *run, Program *program, Report *report,
                 Error *error) {
    Arena *arena = report->arena;
    FrontOptions front = {run->workers, run->progress, run->cache_dir};
    Project read = with_model_flags(arena, project);
    if (!front_load(&read, &front, program, report, error)) {
        return false;
    }
    if (!model_wants_stand_ins(program)) {
        return true;
    }
    add_unit(arena, &read, installed_file(arena, "standins.c"), (StringVec){0});
    *program = (Program){0};
    return front_load(&read, &front, program, &(Report){arena}, error);
}

static uint64_t default_megabytes(void) {
    uint64_t half = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) >> 21;
    return half && half < MOST_DEFAULT_MEGABYTES ? half : MOST_DEFAULT_MEGABYTES;
}

static CheckerOptions checker_options(const Target *target, const VerifyOptions *options,
                                      Report *report) {
    const VerifyRequest *request = &options->request;
    const RunOptions *run = &options->run;
    CheckerOptions checker = {
        {.harmless = request->harmless,
         .formula = request->formula,
         .checks_liveness = request->checks_liveness && !request->formula,
         .fails_allocations = request->fails_allocations,
         .is_unreduced = request->is_unreduced},
        {(SearchKind)request->search, run->workers, (uint32_t)options->seed,
         request->megabytes ? request->megabytes : default_megabytes(),
         clock_seconds() + (run->timeout > 0 ? run->timeout : DEFAULT_TIMEOUT), run->progress,
         request->formula, report},
        run->out_dir,
        target->project.compiler,
    };
    vec_push(report->arena, &checker.model.arguments, "program");
    vec_append(report->arena, &checker.model.arguments, &target->arguments);
    return checker;
}

static bool check_whole(const Program *program, const VerifyRequest *request, Report *report,
                        Error *error) {
    const Function *main = NULL;
    vec_each(function, &program->functions) {
        if (function->is_defined && same_string(function->name, "main")) {
            if (main) {
                return fail(error, "%s and %s each have a `main`; name the files of one program",
                            path_for_display(report->arena, main->at.file),
                            path_for_display(report->arena, function->at.file));
            }
            main = function;
        }
    }
    vec_each(name, &request->harmless) {
        if (!program_find_function(program, *name)) {
            report_notice(report, NOTICE_WARNING, NULL,
                          "--harmless: the program has no function `%s`", *name);
        }
    }
    return true;
}

bool modelling_prepare(const Target *target, const VerifyOptions *options, Modelling *modelling,
                       Report *report, Error *error) {
    Arena *arena = report->arena;
    *modelling = (Modelling){.project = target->project,
                             .checker = checker_options(target, options, report)};
    Project *project = &modelling->project;
    project->units = (UnitVec){0};
    vec_append(arena, &project->units, &target->project.units);
    vec_each(unit, &project->units) {
        if (strings_contain(&unit->flags, "-m32")) {
            return fail(error, "%s is built with -m32, but a model's pointers have 64 bits",
                        path_for_display(arena, unit->path));
        }
    }
    vec_each(file, &options->request.model_files) {
        if (!file_exists(*file)) {
            return fail(error, "%s: no such file", *file);
        }
        add_unit(arena, project, *file, target->project.units.items[0].flags);
    }
    if (!load(project, &options->run, &modelling->program, report, error) ||
        !check_whole(&modelling->program, &options->request, report, error)) {
        return false;
    }
    source_uses_list(arena, &modelling->program, &modelling->accesses);
    if (!options->request.is_unreduced) {
        progress_update(options->run.progress, "following pointers, threads and locks");
        modelling->checker.model.suspects =
            suspects_of_races(arena, &modelling->program, &project->config);
    }
    return true;
}
