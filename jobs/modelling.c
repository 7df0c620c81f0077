#include "jobs/modelling.h"

#include <string.h>
#include <unistd.h>

#include "analyzer/front/front.h"
#include "analyzer/ir/merge.h"
#include "analyzer/passes/source_uses.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "core/installation.h"
#include "extract/pushdown/system.h"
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

bool modelling_load(const Project *project, const VerifyOptions *options, Program *program,
                    Report *report, Error *error) {
    const RunOptions *run = &options->run;
    Arena *arena = report->arena;
    FrontOptions front = {run->workers, run->progress, run->cache_dir};
    Project read = with_model_flags(arena, project);
    if (!front_load(&read, &front, program, report, error)) {
        return false;
    }
    if (model_wants_stand_ins(program)) {
        add_unit(arena, &read, installed_file(arena, "standins.c"), (StringVec){0});
    }
    if (options->request.engine == ENGINE_PUSHDOWN && system_wants_stand_ins(program)) {
        add_unit(arena, &read, installed_file(arena, "bytewise.c"), (StringVec){0});
    }
    if (read.units.count == project->units.count) {
        return true;
    }
    *program = (Program){0};
    return front_load(&read, &front, program, &(Report){arena}, error);
}

static uint64_t default_megabytes(void) {
    uint64_t half = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) >> 21;
    return half && half < MOST_DEFAULT_MEGABYTES ? half : MOST_DEFAULT_MEGABYTES;
}

static CheckerOptions checker_options(const Networking *networking, const VerifyOptions *options,
                                      Report *report) {
    const VerifyRequest *request = &options->request;
    const RunOptions *run = &options->run;
    return (CheckerOptions){
        {.network = networking->settings,
         .harmless = request->harmless,
         .formula = request->formula,
         .checks_liveness = request->checks_liveness && !request->formula,
         .fails_allocations = request->fails_allocations,
         .is_unreduced = request->is_unreduced},
        {(SearchKind)request->search, run->workers, (uint32_t)options->seed,
         request->megabytes ? request->megabytes : default_megabytes(),
         clock_seconds() + (run->timeout > 0 ? run->timeout : DEFAULT_TIMEOUT), run->progress,
         request->formula, networking->cache, report, options->shard.index, options->shard.count},
        run->out_dir,
        networking->target.project.compiler,
    };
}

static bool check_one_main(const Program *program, Report *report, Error *error) {
    const Function *main = NULL;
    vec_each(function, &program->functions) {
        if (function->is_skipped && same_string(function->name, "main")) {
            return fail(error, "%s: `main` could not be read",
                        path_for_display(report->arena, function->at.file));
        }
        if (function->is_defined && same_string(function->name, "main")) {
            if (main) {
                return fail(error,
                            "%s and %s each have a `main`; name the files of one program, and give "
                            "the others with --process",
                            path_for_display(report->arena, main->at.file),
                            path_for_display(report->arena, function->at.file));
            }
            main = function;
        }
    }
    return true;
}

static bool add_user_models(Arena *arena, const VerifyRequest *request, Project *project,
                            Error *error) {
    UnitVec own = project->units;
    project->units = (UnitVec){0};
    vec_append(arena, &project->units, &own);
    vec_each(unit, &own) {
        if (strings_contain(&unit->flags, "-m32")) {
            return fail(error, "%s is built with -m32, but a model's pointers have 64 bits",
                        path_for_display(arena, unit->path));
        }
    }
    vec_each(file, &request->model_files) {
        if (!file_exists(*file)) {
            return fail(error, "%s: no such file", *file);
        }
        add_unit(arena, project, *file, own.items[0].flags);
    }
    return true;
}

static bool add_process(Modelling *modelling, const VerifyOptions *options, TargetProcess *process,
                        Report *report, Error *error) {
    Arena *arena = report->arena;
    ModelOptions *model = &modelling->checker.model;
    Program program = {0};
    if (!add_user_models(arena, &options->request, &process->project, error) ||
        !modelling_load(&process->project, options, &program, report, error) ||
        !check_one_main(&program, report, error)) {
        return false;
    }
    if (!options->request.is_unreduced && options->request.engine == ENGINE_SPIN) {
        progress_update(options->run.progress, "following pointers, threads and locks");
        LocationVec suspects = suspects_of_races(arena, &program, &process->project.config);
        vec_append(arena, &model->suspects, &suspects);
    }
    ModelProcess modelled = {.first_function = modelling->program.functions.count};
    vec_push(arena, &modelled.arguments, process->name);
    vec_append(arena, &modelled.arguments, &process->arguments);
    vec_push(arena, &model->processes, modelled);
    source_uses_list(arena, &program, &modelling->accesses);
    program_append(arena, &modelling->program, &program);
    return true;
}

bool modelling_prepare(const Networking *networking, const VerifyOptions *options,
                       Modelling *modelling, Report *report, Error *error) {
    const Target *target = &networking->target;
    *modelling =
        (Modelling){.target = *target, .checker = checker_options(networking, options, report)};
    TargetProcess main = {"program", target->project, target->arguments};
    bool done = add_process(modelling, options, &main, report, error);
    modelling->target.project = main.project;
    memset(&modelling->target.processes, 0, sizeof modelling->target.processes);
    vec_append(report->arena, &modelling->target.processes, &target->processes);
    vec_each(process, &modelling->target.processes) {
        done = done && add_process(modelling, options, process, report, error);
    }
    vec_each(name, &options->request.harmless) {
        if (done && !program_find_function(&modelling->program, *name)) {
            report_notice(report, NOTICE_WARNING, NULL,
                          "--harmless: the program has no function `%s`", *name);
        }
    }
    return done;
}
