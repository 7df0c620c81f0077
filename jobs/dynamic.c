#include "jobs/dynamic.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "core/project/compiler.h"
#include "jobs/check.h"
#include "witness/search.h"

bool dynamic_open(Arena *arena, const Target *target, const RunOptions *options,
                  double default_timeout, Launcher *launcher, Error *error) {
    progress_update(options->progress, "building");
    Target own = options->overlay ? target_with_overlay(arena, target, options->overlay) : *target;
    if (!launcher_open(arena, &own, options->out_dir, options->workers, launcher, error)) {
        return false;
    }
    launcher->timeout = options->timeout > 0 ? options->timeout : default_timeout;
    launcher->trace_limit = options->trace_limit;
    launcher->sampled = options->sampled;
    return true;
}

AccessIndex dynamic_index(Arena *arena, const Target *target, Symbols *symbols,
                          const RunOptions *options) {
    Project project = target->project;
    if (!project.units.count) {
        project = (Project){compiler_choose(NULL)};
        vec_each(binary, &target->binaries) {
            symbols_units(symbols, *binary, &project.units);
        }
    }
    AccessIndex accesses = {0};
    if (project.units.count) {
        progress_update(options->progress, "reading the sources");
        job_index_accesses(arena, &project, options->workers, options->cache_dir, &accesses);
    }
    return accesses;
}

Prover dynamic_prover(Report *report, Launcher *launcher, const AccessIndex *accesses,
                      const RunOptions *options) {
    return (Prover){report,
                    launcher,
                    accesses,
                    options->out_dir,
                    options->workers,
                    options->progress,
                    .dumps = options->dump_smt != NULL,
                    options->detector,
                    options->has_detector,
                    .observations = {report->arena},
                    launcher ? launcher->symbols : NULL};
}

typedef bool TraceTaker(Prover *prover, const Launch *launch, const Trace *trace, Error *error);

static bool take_each(TraceTaker *take, Prover *prover, const Launch *launch,
                      const Recording *recording, Error *error) {
    bool done = true;
    for (uint32_t i = 0; done && i < recording->processes.count; i++) {
        Arena *arena = arena_create();
        Trace trace;
        done = recording_read(arena, recording, i, READ_EVENTS, &trace, error) &&
               take(prover, launch, &trace, error);
        arena_destroy(arena);
    }
    return done;
}

bool dynamic_search(Prover *prover, const Launch *launch, const Recording *recording,
                    Error *error) {
    return take_each(search_trace, prover, launch, recording, error);
}

bool dynamic_take_faults(Prover *prover, const Launch *launch, const Recording *recording,
                         Error *error) {
    return take_each(search_faults, prover, launch, recording, error);
}

Launch dynamic_steer(Prover *prover, Arena *arena, uint64_t seed, uint32_t process_count) {
    static const double least_seconds = 2;
    static const double most_seconds = 20;
    double usual = prover->launcher->longest_run;
    double seconds = usual < least_seconds  ? least_seconds
                     : usual > most_seconds ? most_seconds
                                            : usual;
    bool expects_freed = false;
    Launch launch = {.posts = leads_choose_posts(arena, prover->report, &prover->leads,
                                                 seconds / (process_count ? process_count : 1),
                                                 &expects_freed),
                     .seed = seed};
    vec_each(post, &launch.posts) {
        post->reach = prover->longest_trace;
    }
    launch.expected = expects_freed ? FAULT_USE_AFTER_FREE : 0;
    return launch;
}

static bool write_queries(Arena *arena, const StringVec *queries, const char *path, Error *error) {
    if (!ends_with(path, "/") && !file_is_directory(path)) {
        const char *text = queries->count ? strings_join(arena, queries, "(reset)\n")
                                          : "; The trace left nothing to ask.\n";
        return file_write(path, text, strlen(text), error);
    }
    bool done = directory_create(path, error);
    for (uint32_t i = 0; done && i < queries->count; i++) {
        done = file_write(path_join(arena, path, arena_printf(arena, "query-%04u.smt2", i + 1)),
                          queries->items[i], strlen(queries->items[i]), error);
    }
    return done;
}

bool dynamic_finish(Prover *prover, const RunOptions *options, Error *error) {
    prover_finish(prover);
    return !options->dump_smt ||
           write_queries(prover->report->arena, &prover->queries, options->dump_smt, error);
}
