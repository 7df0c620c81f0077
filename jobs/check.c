#include "jobs/check.h"

#include <string.h>

#include "analyzer/checks/infer_guards.h"
#include "analyzer/checks/rules.h"
#include "analyzer/checks/variables.h"
#include "analyzer/front/front.h"
#include "analyzer/ir/dump.h"
#include "analyzer/ir/print_c.h"
#include "analyzer/passes/analysis.h"
#include "analyzer/passes/feedback.h"
#include "analyzer/passes/source_uses.h"
#include "base/pool.h"
#include "base/text.h"
#include "jobs/repeats.h"

// The stages that can be dumped are numbered: these, and then the passes.
enum {
    STAGE_IR,
    STAGE_C,
    STAGE_FIRST_PASS
};

typedef struct {
    const CheckOptions *options;
    Report *report;
    const Config *config;
    AccessIndex *accesses;
    const Program *program; // The one that is being checked.
    uint64_t dumps;         // A bit for each stage.
    Interner files;         // That may hold suppressions.
} Check;

static const char *stage_name(size_t stage) {
    return stage == STAGE_IR  ? "ir"
           : stage == STAGE_C ? "c"
                              : analysis_dump_name(stage - STAGE_FIRST_PASS);
}

static uint64_t stages_named(const char *name) {
    uint64_t stages = 0;
    for (size_t stage = 0; stage_name(stage); stage++) {
        stages |= (uint64_t)(strcmp(name, "all") == 0 || strcmp(name, stage_name(stage)) == 0)
                  << stage;
    }
    return stages;
}

static bool choose_dumps(Check *check, Error *error) {
    Arena *arena = check->report->arena;
    char *rest = check->options->dump ? arena_strdup(arena, check->options->dump) : NULL;
    while (rest) {
        const char *name = strsep(&rest, ",");
        if (!stages_named(name)) {
            StringVec names = {0};
            for (size_t stage = 0; stage_name(stage); stage++) {
                vec_push(arena, &names, stage_name(stage));
            }
            return fail(error, "--dump: there is no stage '%s'; choose from %s, or all", name,
                        strings_join(arena, &names, ", "));
        }
        check->dumps |= stages_named(name);
    }
    return true;
}

// A single dump has no heading, so that printed C can be compiled as it is.
static bool begin_dump(const Check *check, size_t stage) {
    if (!(check->dumps >> stage & 1)) {
        return false;
    }
    progress_clear(check->options->progress);
    if (check->dumps != (uint64_t)1 << stage) {
        fprintf(check->options->dump_stream, "== %s ==\n", stage_name(stage));
    }
    return true;
}

static void analyse(void *context, size_t index) {
    (void)index;
    Check *check = context;
    FILE *out = check->options->dump_stream;
    if (begin_dump(check, STAGE_IR)) {
        program_dump(check->program, out);
    }
    if (begin_dump(check, STAGE_C)) {
        program_print_c(check->program, out);
    }
    progress_update(check->options->progress, "following pointers, threads and locks");
    Arena *arena = arena_create();
    const Analysis *analysis =
        analysis_run(arena, check->program, check->config, check->options->feedback);
    for (size_t stage = STAGE_FIRST_PASS; stage_name(stage); stage++) {
        if (begin_dump(check, stage)) {
            analysis_dump(analysis, stage - STAGE_FIRST_PASS, out);
            fflush(out);
        }
    }
    progress_update(check->options->progress, "checking the rules");
    Survey *survey = survey_of_analysis(arena, analysis, check->report);
    if (check->options->infers_guards) {
        progress_clear(check->options->progress);
        guards_infer(survey, out);
    } else {
        check_all_rules(survey);
    }
    if (check->options->variables) {
        variables_describe(survey, check->options->variables);
    }
    if (check->options->feedback) {
        feedback_list(check->report->arena, analysis, check->options->feedback);
    }
    analysis_report_limits(analysis, check->report);
    arena_destroy(arena);
}

// A header is known by the functions that it defines.
static void note_files(Check *check, const Program *program) {
    vec_each(unit, &program->units) {
        intern_string(check->report->arena, &check->files, *unit);
    }
    vec_each(function, &program->functions) {
        if (function->is_defined && !function->is_system && function->at.file) {
            intern_string(check->report->arena, &check->files, function->at.file);
        }
    }
}

static void check_program(void *context, const Program *program) {
    Check *check = context;
    const CheckOptions *options = check->options;
    if (options->is_worth_analysing &&
        !options->is_worth_analysing(options->context, check->report)) {
        return;
    }
    ReportMark mark = repeats_mark(check->report);
    check->program = program;
    // For the pool's large stack: the passes recurse as deep as the program's expressions do.
    pool_run(1, 1, analyse, check);
    repeats_merge(check->report, mark, program->name);
    note_files(check, program);
    if (check->accesses) {
        source_uses_list(check->report->arena, program, check->accesses);
    }
}

bool job_check(const Project *project, const CheckOptions *options, Report *report,
               AccessIndex *accesses, Error *error) {
    Check check = {options, report, &project->config, accesses};
    FrontOptions front = {options->workers, options->progress, options->cache_dir};
    if (!choose_dumps(&check, error) ||
        !front_visit_programs(project, &front, check_program, &check, report, error)) {
        return false;
    }
    findings_sort(&report->findings);
    for (uint32_t i = 0; options->lists_idle_suppressions && i < check.files.count; i++) {
        report_idle_suppressions(report, interned_text(&check.files, i));
    }
    return true;
}

void job_index_accesses(Arena *arena, const Project *project, unsigned workers,
                        const char *cache_dir, AccessIndex *accesses) {
    Report unheard = {arena};
    Program program = {0};
    Error error;
    if (front_load(project, &(FrontOptions){workers, .cache_dir = cache_dir}, &program, &unheard,
                   &error)) {
        source_uses_list(arena, &program, accesses);
    }
}
