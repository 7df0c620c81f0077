#include "witness/run/launch.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/text.h"
#include "core/out_dir.h"
#include "runtime/net/net_terms.h"
#include "witness/run/build.h"
#include "witness/run/debugger.h"
#include "witness/run/encode.h"
#include "witness/run/overseer.h"

static bool load_peer_cache(Arena *arena, TargetNetwork *network, Error *error) {
    if (!network->cache_path) {
        return true;
    }
    if (!file_read(arena, network->cache_path, &network->cache, error)) {
        return false;
    }
    NetCacheHeader header = {0};
    if (network->cache.size >= sizeof header && starts_with(network->cache.data, NET_CACHE_MAGIC)) {
        memcpy(&header, network->cache.data, sizeof header);
    }
    if (header.version > NET_CACHE_VERSION) {
        return fail(error, "%s: the peer cache's format is %u, but this heddle reads %d",
                    path_for_display(arena, network->cache_path), header.version,
                    NET_CACHE_VERSION);
    }
    const char *flaw = net_cache_flaw((const uint8_t *)network->cache.data, network->cache.size);
    return !flaw || fail(error, "%s: %s", path_for_display(arena, network->cache_path), flaw);
}

bool launcher_open(Arena *arena, const Target *target, const char *out_dir, unsigned workers,
                   Launcher *launcher, Error *error) {
    *launcher = (Launcher){arena, *target, .start_time = (uint64_t)time(NULL)};
    launcher->target.binaries = (StringVec){0};
    vec_append(arena, &launcher->target.binaries, &target->binaries);
    vec_append(arena, &launcher->binaries, &target->binaries);
    vec_append(arena, &launcher->command, &target->command);
    const char *missing = target_missing_file(target);
    if (missing) {
        return fail(error, "%s: no such file", path_for_display(arena, missing));
    }
    if (!load_peer_cache(arena, &launcher->target.network, error)) {
        return false;
    }
    if (target_is_built_by_heddle(target)) {
        const char *program = build_program(arena, target, out_dir, workers, error);
        if (!program) {
            return false;
        }
        vec_push(arena, &launcher->command, program);
        vec_push(arena, &launcher->binaries, program);
    }
    vec_append(arena, &launcher->command, &target->arguments);
    vec_each(process, &target->processes) {
        vec_push(arena, &launcher->command, process->name);
        vec_append(arena, &launcher->command, &process->arguments);
    }
    const char *scratch = out_dir_open(arena, out_dir, "build", error);
    launcher->scratch = scratch ? path_resolve(arena, scratch) : NULL;
    launcher->symbols = symbols_create(arena);
    return scratch != NULL;
}

void launcher_close(Launcher *launcher) {
    symbols_close(launcher->symbols);
}

void launcher_report_kills(const Launcher *launcher, Report *report) {
    if (launcher->kill_count) {
        report_notice(report, launcher->ends_by_kill ? NOTICE_WARNING : NOTICE_SKIPPED, NULL,
                      "the program was ended by SIGKILL in %s, which may have kept a fault from "
                      "being confirmed",
                      counted(report->arena, launcher->kill_count, "replay"));
    }
}

Launch launch_of_schedule(const Schedule *schedule) {
    Launch launch = {schedule->steps,
                     .choices = schedule->choices,
                     schedule->process,
                     schedule->posts,
                     .expected = fault_of_rule(schedule->rule),
                     .seed = schedule->seed};
    for (int side = 0; side < 2 && schedule->rule == RULE_DATA_RACE; side++) {
        launch.watched[side] = schedule->places.items[side].at;
    }
    return launch;
}

// A steered run may take longer, by as much as its threads are held.
static double time_limit(const Launcher *launcher, const Launch *launch) {
    return launcher->timeout * (launch->posts.count ? 2 : 1);
}

static bool run_with_file(Arena *arena, Launcher *launcher, const Launch *launch,
                          Recording *recording, Error *error) {
    const char *folder = directory_create_scratch(arena, launcher->scratch, error);
    if (!folder) {
        return false;
    }
    const char *path = path_join(arena, folder, "trace");
    Text opening = encode_launch(arena, launcher, launch);
    bool is_ready = file_write(path, opening.data, opening.length, error);
    Overseer overseer = overseer_open(arena, path, launcher->symbols, launch->listener);
    ProcessSpec spec = {
        .arguments = launcher->command,
        .directory = launcher->target.directory,
        .input = launcher->target.input,
        .inherit_input = launch->inherits_input,
        .fixed_addresses = true,
        .output = launch->shows_output ? OUTPUT_TO_STDERR : OUTPUT_KEEP_TAIL,
        .timeout = time_limit(launcher, launch),
        .oversee = launch->is_debugged ? NULL : overseer_look,
        .context = &overseer,
    };
    vec_push(arena, &spec.environment, arena_printf(arena, WIRE_VARIABLE "=%s", path));
    if (launch->is_debugged) {
        is_ready = is_ready && debugger_wrap(arena, launch->debugged_function, &spec, error);
    }
    ProcessResult result = {0};
    double start = clock_seconds();
    bool ran = is_ready && process_run(arena, &spec, &result, error);
    *recording = (Recording){launcher->command.items[0],
                             .stray_count = overseer_close(&overseer),
                             launcher->symbols,
                             launcher->sampled,
                             result.end,
                             result.code,
                             ran ? text_string(&result.errors) : "",
                             clock_seconds() - start};
    ran = ran && recording_collect(arena, path, recording, error);
    directory_remove(folder);
    return ran;
}

const char *launcher_program(const Launcher *launcher) {
    const char *name = launcher->command.items[0];
    return strchr(name, '/') ? path_join(launcher->arena, launcher->target.directory, name)
                             : path_find_program(launcher->arena, name);
}

void launcher_learn_binary(Launcher *launcher, const char *path) {
    if (!strings_contain(&launcher->binaries, path)) {
        path = arena_strdup(launcher->arena, path);
        vec_push(launcher->arena, &launcher->binaries, path);
        vec_push(launcher->arena, &launcher->target.binaries, path);
    }
}

void launcher_learn_trace(Launcher *launcher, const Trace *trace) {
    vec_each(module, &trace->modules) {
        launcher_learn_binary(launcher, module->path);
    }
}

bool launcher_learn_recording(Launcher *launcher, const Recording *recording, Error *error) {
    Arena *scratch = arena_create();
    bool done = true;
    for (uint32_t i = 0; done && i < recording->processes.count; i++) {
        Trace trace;
        done = recording_read(scratch, recording, i, READ_OUTLINE, &trace, error);
        launcher_learn_trace(launcher, &trace);
    }
    arena_destroy(scratch);
    return done;
}

static bool check_attached(Arena *arena, const Launcher *launcher, const Recording *recording,
                           Error *error) {
    vec_each(process, &recording->processes) {
        if (process->header.write_errno) {
            return fail(error, "%s: cannot write the trace: %s",
                        path_for_display(arena, launcher->scratch),
                        strerror((int)process->header.write_errno));
        }
    }
    if (recording->processes.items[0].header.process) {
        return true;
    }
    size_t length = strlen(recording->output);
    return fail(error,
                "`%s` %s, and ran nothing that was built with `heddle cc`; build it as in "
                "`make CC=\"heddle cc\"`%s%s",
                launcher->command.items[0],
                process_describe_end(arena, recording->end, recording->end_code),
                length ? "\nIt printed:\n" : "",
                recording->output + (length > 500 ? length - 500 : 0));
}

bool launch_record(Launcher *launcher, const Launch *launch, Arena *arena, Recording *recording,
                   Error *error) {
    *recording = (Recording){0};
    interrupt_hold();
    bool ran = run_with_file(arena, launcher, launch, recording, error);
    interrupt_release();
    if (!launch->outlives_interrupt) {
        interrupt_deliver();
    }
    if (!ran) {
        return false;
    }
    launcher->run_count++;
    launcher->timeout_count += recording->end == PROCESS_TIMED_OUT;
    if (!launch->posts.count && !launch->steps.count &&
        recording->seconds > launcher->longest_run) {
        launcher->longest_run = recording->seconds;
    }
    return check_attached(arena, launcher, recording, error);
}

// A program announces the expected fault once it has described it, so without that it is a half.
static void take_kill(Launcher *launcher, WireFault wanted, Trace *trace) {
    if (trace->fault.kind == wanted && trace->threads.count > 1) {
        trace->fault = (TraceFault){0};
    }
    launcher->kill_count += !trace->fault.kind;
}

bool launch_run(Launcher *launcher, const Launch *launch, Arena *arena, Trace *trace,
                Error *error) {
    Recording recording;
    WireFault wanted = launch->watched[0].file ? FAULT_RACE : launch->expected;
    bool done = launch_record(launcher, launch, arena, &recording, error) &&
                recording_read_principal(arena, &recording, wanted, launch->process, trace, error);
    if (done && (wanted || launch->steps.count) && trace_was_killed(trace) &&
        !(recording.processes.items[0].header.facts & FACT_HALTED)) {
        take_kill(launcher, wanted, trace);
    }
    recording_close(&recording);
    if (done) {
        trace->records = (Records){0};
        launcher_learn_trace(launcher, trace);
    }
    if (done && trace->threads.count < 2 && !trace->fault.kind && !launcher->barren_end &&
        !launch->process.program) {
        launcher->barren_end = process_describe_end(launcher->arena, trace->end, trace->end_code);
    }
    return done;
}
