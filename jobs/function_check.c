// `heddle verify --function`: a harness gives the function any arguments, and each fault gets a
// test.
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "core/causes.h"
#include "core/out_dir.h"
#include "extract/pushdown/harness.h"
#include "jobs/coverage.h"
#include "jobs/pushdown.h"
#include "jobs/replayer.h"
#include "witness/run/instrument.h"

enum {
    DEFAULT_SECONDS = 60,
    FIRST_INPUT_BITS = 6,
};

typedef struct {
    const Target *target;
    const VerifyOptions *options;
    Report *report;
    Harness harness;
    const Unit *unit; // That defines the function.
    const char *folder, *harness_path;
    Modelling modelling;
    Tally taken;
    unsigned test_count;
} FunctionCheck;

static bool find_function(FunctionCheck *job, const Program *program, Error *error) {
    const char *name = job->options->request.pushdown.function;
    Arena *arena = job->report->arena;
    vec_each(function, &program->functions) {
        if (!same_string(function->name, name) || !(function->is_defined || function->is_skipped)) {
            continue;
        }
        const Function *other = job->harness.function;
        if (other && !location_same_line(&other->at, &function->at)) {
            return fail(error, "%s and %s each define `%s`; name only one of them",
                        path_for_display(arena, other->at.file),
                        path_for_display(arena, function->at.file), name);
        }
        job->harness.function = other ? other : function;
    }
    const Function *function = job->harness.function;
    if (!function || function->is_skipped || same_string(name, "main")) {
        return fail(error, "--function: `%s` %s", name,
                    !function              ? "is not defined in the sources"
                    : function->is_skipped ? "could not be read"
                                           : "is the whole program; use --engine pushdown alone");
    }
    vec_each(unit, &job->target->project.units) {
        job->unit =
            same_string(unit->path, program->units.items[function->unit]) ? unit : job->unit;
    }
    job->harness.source = job->unit ? job->unit->path : "";
    return (job->unit && !strpbrk(job->harness.source, "\"\n")) ||
           fail(error, "--function: no test can include the file that defines `%s`", name);
}

// The program at `path` takes the place of the function's own file.
static Target target_with(const FunctionCheck *job, const char *path, const char *flags) {
    Arena *arena = job->report->arena;
    Target target = *job->target;
    target.project.units = (UnitVec){0};
    target.project.link_flags = (StringVec){0};
    vec_append(arena, &target.project.link_flags, &job->target->project.link_flags);
    vec_push(arena, &target.project.link_flags, "-Wl,--gc-sections");
    vec_each(unit, &job->target->project.units) {
        Unit own = {unit == job->unit ? path : unit->path, unit->directory,
                    .guesses = unit->guesses};
        vec_append(arena, &own.flags, &unit->flags);
        words_split(arena, flags, &own.flags);
        words_split(arena, unit == job->unit ? "" : "-Dmain=heddle_unused_main", &own.flags);
        vec_push(arena, &target.project.units, own);
    }
    return target;
}

static bool prepare(FunctionCheck *job, StringVec *assumptions, Error *error) {
    Arena *arena = job->report->arena;
    Program program = {0};
    if (!modelling_load(&job->target->project, job->options, &program, &(Report){arena}, error) ||
        !find_function(job, &program, error)) {
        return false;
    }
    const char *folder =
        out_dir_open(arena, job->options->run.out_dir,
                     arena_printf(arena, "functions/%s", job->harness.function->name), error);
    if (!folder) {
        return false;
    }
    job->folder = folder;
    job->harness_path = path_join(arena, path_resolve(arena, folder), "any.c");
    const char *text = harness_for_any(arena, &job->harness, assumptions);
    return file_write(job->harness_path, text, strlen(text), error) &&
           modelling_prepare(&(Networking){target_with(job, job->harness_path, "")}, job->options,
                             &job->modelling, job->report, error);
}

// The harness is no part of the user's program.
static void drop_callers(const char *folder, Finding *finding) {
    vec_each(side, &finding->sides) {
        side->path.count -=
            side->path.count > 1 && same_string(vec_last(&side->path).function, "main");
    }
    uint32_t kept = 0;
    vec_each(step, &finding->steps) {
        if (step->at.file && !starts_with(step->at.file, folder)) {
            finding->steps.items[kept++] = *step;
        }
    }
    finding->steps.count = kept;
}

// The test is built to trap at an index that is out of bounds, which a plain build would pass over.
static bool replay(FunctionCheck *job, const PushdownFault *fault, const char *test, Report *own,
                   Error *error) {
    Arena *arena = own->arena;
    VerifyOptions options = *job->options;
    Toolchain toolchain;
    if (!toolchain_find(arena, job->target->project.compiler, &toolchain, error)) {
        return false;
    }
    // gcc would take an array at the end of a record to have any length.
    const char *flags = arena_printf(arena,
                                     "-ffunction-sections -fdata-sections -fsanitize=bounds%s "
                                     "-fsanitize-undefined-trap-on-error",
                                     toolchain.is_clang ? "" : "-strict");
    Networking networking = {target_with(job, path_resolve(arena, test), flags)};
    Modelling modelling = {.target = networking.target, .accesses = job->modelling.accesses};
    Replayer replayer = {&options, own, &networking, &modelling};
    CounterexampleVec examples = {0};
    options.run.out_dir = path_directory(arena, test);
    vec_push(arena, &examples, fault->example);
    bool done = replayer_take(&replayer, fault->model, &examples, error);
    replayer_close(&replayer);
    pushdown_take_narrowed(fault, options.request.pushdown.bits, own);
    return done;
}

static bool is_same_fault(const Finding *finding, const Finding *modelled) {
    return finding->rule == modelled->rule &&
           location_same_line(&finding->sides.items[0].at, &modelled->sides.items[0].at);
}

// A plain run passes over the end of an argument's block. `own` is replaced only if this one fails
// at the very line, since it also fails wherever such a block is freed.
static bool replay_fenced(FunctionCheck *job, const PushdownFault *fault, Harness harness,
                          const char *folder, Report *own, Error *error) {
    if (!job->options->replays || fault->example.fault.value != MODEL_OUT_OF_BOUNDS ||
        !own->findings.count || own->findings.items[0].evidence == EVIDENCE_CONFIRMED) {
        return true;
    }
    Report fenced = {own->arena};
    const char *call = NULL;
    const char *path = path_join(own->arena, folder, "fenced.c");
    harness.is_fenced = true;
    const char *text = harness_for(own->arena, &harness, &fault->inputs, &call);
    if (!file_write(path, text, strlen(text), error) || !replay(job, fault, path, &fenced, error)) {
        return false;
    }
    if (fenced.findings.count && fenced.findings.items[0].evidence == EVIDENCE_CONFIRMED &&
        is_same_fault(fenced.findings.items, &fault->example.finding)) {
        *own = fenced;
    }
    return true;
}

static bool take_fault(FunctionCheck *job, const PushdownFault *fault, Error *error) {
    Report *report = job->report;
    Arena *arena = report->arena;
    const Finding *modelled = &fault->example.finding;
    const char *key =
        arena_printf(arena, "%u %s", modelled->sides.items[0].at.line, modelled->message);
    if (++*tally_of(arena, &job->taken, key, strlen(key)) > 1) {
        return true;
    }
    const char *call = NULL;
    const char *folder = arena_printf(arena, "%s/%u", job->folder, ++job->test_count);
    Harness harness = job->harness;
    harness.source = path_join(
        arena, "..", path_relative(arena, path_resolve(arena, job->folder), job->harness.source));
    const char *program = harness_for(arena, &harness, &fault->inputs, &call);
    const char *test = path_join(arena, folder, "test.c");
    const char *text =
        arena_printf(arena,
                     "// This call fails. Build it with -fsanitize=address,undefined, in "
                     "place of the file that it includes.\n%s\n",
                     program);
    Report own = {arena};
    if (!directory_create(folder, error) || !file_write(test, text, strlen(text), error) ||
        !replay(job, fault, test, &own, error) ||
        !replay_fenced(job, fault, harness, folder, &own, error)) {
        return false;
    }
    vec_append(arena, &report->notices, &own.notices);
    report_count(report, "schedules", report_statistic(&own, "schedules"));
    Finding finding = own.findings.count ? own.findings.items[0] : *modelled;
    if (!finding.sides.items[0].at.file) { // An overflow may have ruined the stack.
        finding.sides = modelled->sides;
        finding.steps = modelled->steps;
    }
    bool is_same = is_same_fault(&finding, modelled);
    // The model knows why the program crashes, where a run knows only the signal.
    finding.message = arena_printf(
        arena, "%s, for `%s`; the test is %s",
        is_same && finding.evidence == EVIDENCE_CONFIRMED ? modelled->message : finding.message,
        call, path_for_display(arena, test));
    finding.subject = arena_printf(arena, "%s: %s", job->harness.function->name, modelled->message);
    drop_callers(path_directory(arena, job->harness_path), &finding);
    vec_push(arena, &report->findings, finding);
    return true;
}

// Small inputs come first: they make readable tests, and are what is left if wide ones are too
// much.
static bool search(FunctionCheck *job, PushdownOptions *options, PushdownResult *result,
                   Error *error) {
    Report *report = job->report;
    PushdownResult narrow = {.end = PUSHDOWN_OUT_OF_TIME};
    bool starts_narrow = !options->system.bits || options->system.bits > FIRST_INPUT_BITS;
    options->finds_all = true;
    options->system.input_bits = FIRST_INPUT_BITS;
    bool done = !starts_narrow ||
                pushdown_check(report->arena, &job->modelling.program, options, &narrow, error);
    options->system.input_bits = 0;
    *result = narrow;
    if (!starts_narrow || narrow.end < PUSHDOWN_OUT_OF_NODES) {
        done =
            done && pushdown_check(report->arena, &job->modelling.program, options, result, error);
    }
    for (uint32_t i = 0; done && i < narrow.faults.count + result->faults.count; i++) {
        done = take_fault(job,
                          i < narrow.faults.count ? &narrow.faults.items[i]
                                                  : &result->faults.items[i - narrow.faults.count],
                          error);
    }
    if (result->end >= PUSHDOWN_OUT_OF_NODES && narrow.end < PUSHDOWN_OUT_OF_NODES) {
        report_notice(report, NOTICE_NOTE, NULL, "all numbers of at most %u bits were tried",
                      FIRST_INPUT_BITS);
        narrow.end = result->end;
        narrow.widest = result->widest;
        *result = narrow;
    }
    return done;
}

bool job_check_function(const Target *target, const VerifyOptions *options, Report *report,
                        Error *error) {
    Arena *arena = report->arena;
    const PushdownRequest *request = &options->request.pushdown;
    FunctionCheck job = {
        target, options, report, {.length = request->length, request->has_no_nulls}};
    PushdownOptions own = pushdown_options_of(target, options, DEFAULT_SECONDS, report);
    PushdownResult result;
    StringVec assumptions = {0};
    if (target->arguments.count) {
        return fail(error, "--function runs no `main`, so it takes no arguments after --");
    }
    if (!prepare(&job, &assumptions, error) || !search(&job, &own, &result, error)) {
        return false;
    }
    pushdown_tell(&result, &own, report);
    vec_push(arena, &assumptions, "the globals as the program starts");
    if (result.end == PUSHDOWN_BOUNDED) {
        vec_push(arena, &assumptions,
                 arena_printf(arena, "at most %s", counted(arena, own.contexts, "context")));
    }
    bool is_whole = report_is_complete(report) && result.end != PUSHDOWN_STOPPED;
    const char *bounds = pushdown_bounds(&result, &own, assumptions, arena);
    report->verdict = !is_whole ? "Not all arguments were tried: the search was cut short."
                      : report->findings.count
                          ? arena_printf(arena, "All arguments were tried.%s", bounds)
                          : arena_printf(arena, "`%s` is proved: no arguments make it fail.%s",
                                         request->function, bounds);
    return coverage_write(&result, job.harness_path, is_whole,
                          request->coverage ? request->coverage
                                            : path_join(arena, job.folder, "lcov.info"),
                          report, error);
}
