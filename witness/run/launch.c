#include "witness/run/launch.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/map.h"
#include "base/path.h"
#include "base/strays.h"
#include "core/out_dir.h"
#include "runtime/net/net_terms.h"
#include "witness/run/build.h"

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

static uint64_t hash_thread_name(const char *name) {
    uint64_t hash = 0;
    for (const char *letter = name; strchr(letter, '/') > letter; letter++) {
        hash = wire_child_name(hash, (unsigned char)*letter);
    }
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
        hash = wire_child_name(hash, strtoull(dot + 1, NULL, 10));
    }
    return hash;
}

typedef struct {
    Arena *arena;
    const Launcher *launcher;
    RangeVec ranges;
    Interner lines;
    IndexVec line_ends; // Where each line's ranges end.
} RangeTable;

// Stores the line's first range and their count in `span`.
static void find_ranges(RangeTable *table, const Location *line, uint32_t span[2]) {
    if (!line->file) {
        return;
    }
    const char *key = arena_printf(table->arena, "%u:%s", line->line, line->file);
    uint32_t id = intern_string(table->arena, &table->lines, key);
    if (id == table->line_ends.count) {
        vec_each(binary, &table->launcher->binaries) {
            symbols_line_ranges(table->launcher->symbols, *binary, line, table->arena,
                                &table->ranges);
        }
        vec_push(table->arena, &table->line_ends, table->ranges.count);
    }
    span[0] = id ? table->line_ends.items[id - 1] : 0;
    span[1] = table->line_ends.items[id] - span[0];
}

static WireStep encode_mark(const Launcher *launcher, const ScheduleStep *step) {
    if (step->mark == MARK_LAP) {
        return (WireStep){.stop = STOP_LAP};
    }
    uint64_t start = launcher->binaries.count
                         ? symbols_data_offset(launcher->symbols, launcher->binaries.items[0],
                                               step->variable, step->offset + step->size)
                         : 0;
    return (WireStep){0, step->value, start ? start + step->offset : 0, STOP_HOLDS,
                      (uint32_t)step->size};
}

static WireStep encode_step(RangeTable *table, const ScheduleStep *step) {
    if (step->mark) {
        return encode_mark(table->launcher, step);
    }
    WireStep encoded = {hash_thread_name(step->thread), step->sync, .stop = STOP_AT_SYNC};
    if (step->at_access) {
        uint32_t span[2] = {0};
        find_ranges(table, &step->at, span);
        encoded.stop = step->occurrence ? STOP_AT_LINE : STOP_AT_ORDINAL;
        encoded.count = step->occurrence ? step->occurrence : step->ordinal;
        encoded.kind = step->is_write ? EVENT_WRITE : EVENT_READ;
        encoded.first_range = span[0];
        encoded.range_count = span[1];
    }
    return encoded;
}

static WireStep encode_choice(const Choice *choice) {
    bool is_way = choice->kind >= CHOOSES_SHORT;
    return (WireStep){
        hash_thread_name(choice->thread),
        is_way ? NET_WAY(WAY_SHORT + choice->kind - CHOOSES_SHORT, NET_WAY_AMOUNT(choice->value))
               : choice->value,
        choice->occurrence, STOP_CHOICE, is_way ? CHOICE_NETWORK : choice->kind};
}

static void encode_network(const Target *target, Text *file) {
    const TargetNetwork *network = &target->network;
    WireStep step = {0, target->processes.count + 1, network->cache.size, STOP_NETWORK,
                     (network->is_shared ? NETWORK_IS_SHARED : 0) |
                         (network->must_end ? NETWORK_MUST_END : 0)};
    text_add_bytes(file, &step, sizeof step);
    for (uint32_t i = 0; i < target->processes.count; i++) {
        step =
            (WireStep){0, 0, target->processes.items[i].arguments.count + 1, STOP_PROCESS, i + 1};
        text_add_bytes(file, &step, sizeof step);
    }
}

static Text encode_launch(Arena *arena, const Launcher *launcher, const Launch *launch) {
    RangeTable table = {arena, launcher};
    WireHeader header = {
        .version = WIRE_VERSION,
        .follows_wall_clock = !target_is_built_by_heddle(&launcher->target),
        .seed = launch->seed,
        .start_time = launcher->start_time,
    };
    memcpy(header.magic, WIRE_MAGIC, sizeof header.magic);
    Text file = {.arena = arena};
    text_add_bytes(&file, &header, sizeof header);
    if (launch->expected) {
        text_add_bytes(&file,
                       &(WireStep){.count = launch->longest_spin, STOP_EXPECT, launch->expected},
                       sizeof(WireStep));
    }
    const TargetNetwork *network = &launcher->target.network;
    if (network->is_modelled) {
        encode_network(&launcher->target, &file);
    }
    vec_each(choice, &launch->choices) {
        WireStep encoded = encode_choice(choice);
        text_add_bytes(&file, &encoded, sizeof encoded);
    }
    vec_each(step, &launch->steps) {
        WireStep encoded = encode_step(&table, step);
        text_add_bytes(&file, &encoded, sizeof encoded);
    }
    header.step_count = (uint32_t)((file.length - sizeof header) / sizeof(WireStep));
    find_ranges(&table, &launch->watched[0], header.watched[0]);
    find_ranges(&table, &launch->watched[1], header.watched[1]);
    vec_each(range, &table.ranges) {
        text_add_bytes(&file, range, sizeof *range);
    }
    if (network->cache.size) {
        text_add_bytes(&file, network->cache.data, network->cache.size);
    }
    header.range_count = table.ranges.count;
    header.records_start = header.records_end = file.length;
    memcpy(file.data, &header, sizeof header);
    return file;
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
    IndexVec children = strays_expect(arena);
    bool ran = is_ready && process_run(arena, &spec, result, error);
    launcher->stray_count += strays_end(arena, &children);
    ran = ran && file_read(arena, path, recorded, error);
    unlink(path);
    return ran;
}

static void learn_binaries(Launcher *launcher, const Trace *trace) {
    vec_each(module, &trace->modules) {
        if (!strings_contain(&launcher->binaries, module->path)) {
            const char *path = arena_strdup(launcher->arena, module->path);
            vec_push(launcher->arena, &launcher->binaries, path);
            vec_push(launcher->arena, &launcher->target.binaries, path);
        }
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
    learn_binaries(launcher, trace);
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
