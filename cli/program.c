#include "cli/program.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"

enum {
    DEFAULT_RUNS = 12
};

static bool check_command(Context *context, const char *name) {
    if (path_find_program(context->options.arena, name)) {
        return true;
    }
    return fail(&context->error, "%s: %s", name,
                !file_exists(name)  ? "no such program"
                : strchr(name, '/') ? "not an executable file"
                                    : "not in PATH; put ./ before a program in this folder");
}

bool program_target(Context *context, Target *target) {
    const Options *options = &context->options;
    Arena *arena = options->arena;
    *target = (Target){
        .directory = path_resolve(arena, "."),
        .command = options->command,
        .arguments = options->arguments,
        .input = options->input ? path_resolve(arena, options->input) : NULL,
    };
    struct stat input;
    if (options->input && (stat(options->input, &input) != 0 || !S_ISREG(input.st_mode))) {
        return fail(&context->error, "%s: %s", options->input,
                    file_exists(options->input)
                        ? "not a regular file, so it can't be read for each run"
                        : "no such file");
    }
    if (options->command.count && !check_command(context, options->command.items[0])) {
        return false;
    }
    bool has_sources = options->sources.paths.count || options->sources.database;
    return (options->command.count && !has_sources) ||
           project_load(&options->sources, &target->project, &context->report, &context->error);
}

RunOptions program_run_options(const Context *context) {
    const Options *options = &context->options;
    return (RunOptions){options->out.folder,   options->workers,
                        context->progress,     options->timeout,
                        options->out.dump_smt, options->no_cache ? NULL : options->out.folder,
                        options->trace_limit,  options->sampled,
                        options->detector,     options->has_detector};
}

bool program_load_suppressions(Context *context) {
    Arena *arena = context->report.arena;
    const char *path = context->options.suppressions;
    path = path ? path : silencers_default_path(arena);
    return !path || silencers_load(arena, path, &context->report.silencers, &context->error);
}

ConfirmOptions program_confirm_options(const Context *context) {
    const Options *options = &context->options;
    return (ConfirmOptions){program_run_options(context),
                            options->runs ? options->runs : DEFAULT_RUNS, options->seed};
}

VerifyOptions program_verify_options(const Context *context) {
    const Options *options = &context->options;
    return (VerifyOptions){
        program_run_options(context),       options->verify, options->seed, !options->no_replay,
        output_shows_graphs(&options->out), options->shard};
}
