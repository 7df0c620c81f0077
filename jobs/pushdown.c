#include "jobs/pushdown.h"

#include "base/clock.h"
#include "base/text.h"
#include "core/causes.h"
#include "jobs/replayer.h"

enum {
    DEFAULT_SECONDS = 300,
    DEFAULT_MEGABYTES = 1024,
    MOST_LIMITS = 10,
};

PushdownOptions pushdown_options_of(const Target *target, const VerifyOptions *options,
                                    double default_seconds, Report *report) {
    const VerifyRequest *request = &options->request;
    const PushdownRequest *own = &request->pushdown;
    return (PushdownOptions){
        {request->harmless, target->arguments.count, own->bits, .heap = own->heap,
         request->fails_allocations, !own->is_eager},
        request->formula,
        own->contexts,
        own->is_eager,
        .draws = options->draws,
        request->megabytes ? request->megabytes : DEFAULT_MEGABYTES,
        clock_seconds() + (options->run.timeout > 0 ? options->run.timeout : default_seconds),
        options->run.progress,
        report,
    };
}

static void tell_narrowing(const PushdownResult *result, Report *report) {
    Arena *arena = report->arena;
    const Variable *widest = NULL;
    uint32_t sliced = 0;
    vec_each(variable, &result->system->variables) {
        sliced += variable->name && variable->scope == SCOPE_SLICED;
        if (variable->name && variable->scope != SCOPE_SLICED && !variable->domain.values &&
            variable->domain.low < variable->domain.high &&
            (!widest || domain_width(variable->domain) > domain_width(widest->domain))) {
            widest = variable;
        }
    }
    report_notice(report, NOTICE_NOTE, NULL,
                  "narrowed %s to %s in all, which the search checks%s; sliced away %u",
                  counted(arena, result->variables, "value"), counted(arena, result->bits, "bit"),
                  widest ? arena_printf(arena, " (the widest is `%s`, from %lld to %lld)",
                                        widest->name, (long long)widest->domain.low,
                                        (long long)widest->domain.high)
                         : "",
                  sliced);
}

void pushdown_tell(const PushdownResult *result, const PushdownOptions *options, Report *report) {
    const char *less = result->widest > 8                  ? "try --bits 8"
                       : result->system->strands.count > 1 ? "try fewer --contexts"
                                                           : "give it less to do";
    report_count(report, "viewTuples", result->tuples);
    report_count(report, "searchedContexts", result->contexts);
    report_count(report, "bits", result->bits);
    report_count(report, "bddNodes", result->nodes);
    report_count(report, "models", result->rounds);
    vec_append(report->arena, &report->graphs, &result->graphs);
    tell_narrowing(result, report);
    for (uint32_t i = 0; i < result->limits.count && i < MOST_LIMITS; i++) {
        report_notice(report, NOTICE_SKIPPED, &result->limits.items[i].at,
                      "a path was not followed beyond here: %s", result->limits.items[i].reason);
    }
    if (result->end == PUSHDOWN_OUT_OF_NODES) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "the search needs more than %llu MB; raise --memory, or %s",
                      (unsigned long long)options->megabytes, less);
    } else if (result->end == PUSHDOWN_OUT_OF_TIME) {
        report_notice(report, NOTICE_SKIPPED, NULL,
                      "the search ran out of time; raise --timeout, or %s", less);
    }
}

const char *pushdown_bounds(const PushdownResult *result, const PushdownOptions *options,
                            StringVec bounds, Arena *arena) {
    StringVec all = {0};
    if (options->system.bits) {
        vec_push(arena, &all,
                 arena_printf(arena, "inputs and arithmetic of %u bits", options->system.bits));
    }
    vec_append(arena, &all, &bounds);
    vec_append(arena, &all, &result->system->model.bounds);
    vec_each(name, &options->system.harmless) {
        vec_push(arena, &all, arena_printf(arena, "`%s` doing nothing", *name));
    }
    if (result->has_hidden_faults) {
        vec_push(arena, &all, "the faults that comments hide left aside");
    }
    return all.count ? arena_printf(arena, " That is with %s.", strings_join(arena, &all, "; "))
                     : "";
}

void pushdown_take_narrowed(const PushdownFault *fault, unsigned bits, Report *report) {
    Finding *finding = causes_find(&report->findings, &fault->example.finding);
    if (fault->has_wrapped && finding && finding->evidence == EVIDENCE_MODELLED) {
        finding->message = arena_printf(report->arena, "%s, once arithmetic wraps at %u bits",
                                        finding->message, bits);
        report_notice(report, NOTICE_WARNING, &finding->sides.items[0].at,
                      "a result on the way to this fault does not fit --bits %u, so it may exist "
                      "only at that width",
                      bits);
    }
}

static const char *verdict_of(const PushdownResult *result, const PushdownOptions *options,
                              Report *report) {
    Arena *arena = report->arena;
    bool has_threads = result->system->strands.count > 1;
    const char *contexts = counted(arena, result->contexts, "context");
    const char *size =
        has_threads ? arena_printf(arena, " (%s)", counted(arena, result->tuples, "view tuple"))
                    : "";
    if (report->findings.count) {
        return !has_threads
                   ? NULL
                   : arena_printf(arena,
                                  "It takes %s%s; the search stopped there, so there may be more.",
                                  contexts, size);
    }
    if (!report_is_complete(report)) {
        return has_threads && result->end >= PUSHDOWN_OUT_OF_NODES
                   ? arena_printf(arena, "Not proved: the search was cut short in context %u.",
                                  result->contexts)
                   : "Not proved: the search was cut short.";
    }
    const char *scope = result->end == PUSHDOWN_BOUNDED
                            ? arena_printf(arena, "No run of at most %s has a fault", contexts)
                            : "The program is proved: no run has a fault";
    return arena_printf(arena, "%s, for any input and any depth of recursion%s%s.%s%s", scope,
                        options->formula ? arena_printf(arena, ", and `%s` holds", options->formula)
                                         : "",
                        size, has_threads ? " Data races were not looked for." : "",
                        pushdown_bounds(result, options, (StringVec){0}, arena));
}

static bool check_program(const Modelling *modelling, const VerifyOptions *options,
                          Replayer *replayer, Error *error) {
    Report *report = replayer->report;
    const Function *main = program_find_function(&modelling->program, "main");
    PushdownOptions own = pushdown_options_of(&modelling->target, options, DEFAULT_SECONDS, report);
    Formula formula = {0};
    PushdownResult result;
    own.system.formula = own.formula ? &formula : NULL;
    if (!main || !main->is_defined) {
        return fail(error,
                    "the sources have no `main`; check one of their functions with --function");
    }
    if ((own.formula &&
         !formula_parse(report->arena, &modelling->program, own.formula, &formula, error)) ||
        !pushdown_check(report->arena, &modelling->program, &own, &result, error)) {
        return false;
    }
    pushdown_tell(&result, &own, report);
    CounterexampleVec examples = {0};
    vec_each(fault, &result.faults) {
        vec_push(report->arena, &examples, fault->example);
    }
    if (!replayer_take(replayer, &result.system->model, &examples, error)) {
        return false;
    }
    vec_each(fault, &result.faults) {
        pushdown_take_narrowed(fault, own.system.bits, report);
    }
    report->verdict = verdict_of(&result, &own, report);
    return true;
}

bool job_pushdown(const Target *target, const VerifyOptions *options, Report *report,
                  Error *error) {
    Networking networking = {*target};
    Modelling modelling;
    Replayer replayer = {options, report, &networking, &modelling};
    bool done = modelling_prepare(&networking, options, &modelling, report, error) &&
                check_program(&modelling, options, &replayer, error);
    replayer_close(&replayer);
    return done;
}
