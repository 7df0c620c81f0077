#include "witness/run/launch.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/path.h"
#include "base/strays.h"
#include "core/out_dir.h"
#include "runtime/net/net_terms.h"
#include "witness/run/build.h"
#include "witness/run/debugger.h"
#include "witness/run/encode.h"

static bool load_peer_cache(Arena *arena, TargetNetwork *network, Error *error) {
    if (!network->cache_path) {
        return true;
    }
    if (!file_read(arena, network->cache_path, &network->cache, error)) {
        return false;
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

Launch launch_of_schedule(const Schedule *schedule) {
    Launch launch = {schedule->steps, .choices = schedule->choices,
                     .expected = fault_of_rule(schedule->rule)};
    for (int side = 0; side < 2 && schedule->rule == RULE_DATA_RACE; side++) {
        launch.watched[side] = schedule->places.items[side].at;
    }
    return launch;
}

static bool run_with_file(Arena *arena, Launcher *launcher, const Launch *launch,
                          ProcessResult *result, FileContents *recorded, Error *error) {
    const char *path = NULL;
    int descriptor =
        file_create_beside(arena, path_join(arena, launcher->scratch, "trace"), &path, error);
    if (descriptor < 0) {
        return false;
    }
    Text opening = encode_launch(arena, launcher, launch);
    bool is_ready =
        file_write_all(descriptor, launcher->scratch, opening.data, opening.length, error);
    close(descriptor);
    ProcessSpec spec = {
        .arguments = launcher->command,
        .directory = launcher->target.directory,
        .input = launcher->target.input,
        .inherit_input = launch->inherits_input,
        .fixed_addresses = true,
        .output = launch->shows_output ? OUTPUT_TO_STDERR : OUTPUT_KEEP_TAIL,
        .timeout = launcher->timeout,
    };
    vec_push(arena, &spec.environment, arena_printf(arena, WIRE_VARIABLE "=%s", path));
    if (launch->is_debugged) {
        is_ready = is_ready && debugger_wrap(arena, launch->debugged_function, &spec, error);
    }
    IndexVec children = strays_expect(arena);
    bool ran = is_ready && process_run(arena, &spec, result, error);
    launcher->stray_count += strays_end(arena, &children);
    ran = ran && file_read(arena, path, recorded, error);
    unlink(path);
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

static bool check_attached(Arena *arena, const Launcher *launcher, const Trace *trace,
                           Error *error) {
    if (trace->header.write_errno) {
        return fail(error, "%s: cannot write the trace: %s",
                    path_for_display(arena, launcher->scratch),
                    strerror((int)trace->header.write_errno));
    }
    if (trace->header.process) {
        return true;
    }
    size_t length = strlen(trace->output);
    return fail(error,
                "`%s` %s, and ran nothing that was built with `heddle cc`; build it as in "
                "`make CC=\"heddle cc\"`%s%s",
                launcher->command.items[0], trace_describe_end(arena, trace),
                length ? "\nIt printed:\n" : "", trace->output + (length > 500 ? length - 500 : 0));
}

bool launch_run(Launcher *launcher, const Launch *launch, Arena *arena, Trace *trace,
                FileContents *recorded, Error *error) {
    ProcessResult result;
    FileContents file;
    interrupt_hold();
    bool ran = run_with_file(arena, launcher, launch, &result, &file, error);
    interrupt_release();
    if (!launch->outlives_interrupt) {
        interrupt_deliver();
    }
    if (!ran || !trace_decode(arena, launcher->command.items[0], file, trace, error)) {
        return false;
    }
    launcher->run_count++;
    if (trace->threads.count < 2 && !trace->fault.kind && !launcher->barren_end) {
        launcher->barren_end = process_describe_end(launcher->arena, result.end, result.code);
    }
    launcher->timeout_count += result.end == PROCESS_TIMED_OUT;
    trace->end = result.end;
    trace->end_code = result.code;
    trace->output = text_string(&result.errors);
    vec_each(module, &trace->modules) {
        launcher_learn_binary(launcher, module->path);
    }
    for (uint32_t i = 1; i < trace->sites.count; i++) {
        TraceSite *site = &trace->sites.items[i];
        site->frames = symbols_frames(launcher->symbols, trace->modules.items[site->module].path,
                                      site->offset);
    }
    if (recorded) {
        *recorded = file;
    }
    return check_attached(arena, launcher, trace, error);
}
