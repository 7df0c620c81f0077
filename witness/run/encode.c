#include "witness/run/encode.h"

#include <string.h>

#include "base/map.h"
#include "runtime/net/net_terms.h"

_Static_assert((int)CHOOSES_CLOCK == CHOICE_CLOCK &&
                   CHOOSES_RESET - CHOOSES_SHORT == WAY_RESET - WAY_SHORT &&
                   (int)BEFORE_NESTED_LOCK == POST_NESTED_LOCK,
               "a schedule numbers its choices and posts as the runtime does");

uint64_t hash_thread_name(const char *name) {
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
    uint32_t first_range; // Of those that belong to the lines below.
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
    span[0] = id ? table->line_ends.items[id - 1] : table->first_range;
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
    if (step->at_use) {
        encoded.stop = STOP_AT_ORDINAL;
        encoded.count = step->ordinal;
        encoded.kind = EVENT_USE;
    } else if (step->at_access) {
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

Choice decode_way(const char *thread, uint64_t occurrence, uint32_t way) {
    return (Choice){thread, CHOOSES_SHORT + NET_WAY_KIND(way) - WAY_SHORT, occurrence,
                    NET_WAY_AMOUNT(way)};
}

static void add_step(Text *file, WireStep step) {
    text_add_bytes(file, &step, sizeof step);
}

static void encode_network(const Target *target, Text *file) {
    const TargetNetwork *network = &target->network;
    unsigned flags =
        (network->is_shared ? NETWORK_IS_SHARED : 0) | (network->must_end ? NETWORK_MUST_END : 0);
    add_step(file,
             (WireStep){0, target->processes.count + 1, network->cache.size, STOP_NETWORK, flags});
    for (uint32_t i = 0; i < target->processes.count; i++) {
        uint32_t words = target->processes.items[i].arguments.count + 1;
        add_step(file, (WireStep){.count = words, STOP_PROCESS, i + 1});
    }
}

static int compare_ranges(const void *left_item, const void *right_item) {
    const WireRange *left = left_item;
    const WireRange *right = right_item;
    int order = COMPARE(left->module, right->module);
    return order ? order : COMPARE(left->start, right->start);
}

static void encode_lines(Arena *arena, const Launcher *launcher, const LocationVec *lines,
                         WireStop stop, RangeVec *ranges, Text *file) {
    uint32_t first = ranges->count;
    vec_each(line, lines) {
        vec_each(binary, &launcher->binaries) {
            symbols_line_ranges(launcher->symbols, *binary, line, arena, ranges);
        }
    }
    if (ranges->count > first) {
        qsort(ranges->items + first, ranges->count - first, sizeof(WireRange), compare_ranges);
        add_step(file, (WireStep){.stop = stop, 0, first, ranges->count - first});
    }
}

static void encode_recording(RangeTable *table, const Launch *launch, Text *file) {
    const Launcher *launcher = table->launcher;
    if (launcher->trace_limit) {
        add_step(file, (WireStep){.count = launcher->trace_limit, STOP_LIMIT});
    }
    // A step's stop may lie at any access.
    if (launcher->sampled && !launch->steps.count) {
        add_step(file, (WireStep){.count = launcher->sampled, STOP_SAMPLE});
    }
    if (launch->process.program) {
        add_step(file, (WireStep){wire_hash_path(launch->process.program), 0,
                                  launch->process.occurrence, STOP_ONLY_IN});
    }
    if (launch->notes_calls) {
        add_step(file, (WireStep){.stop = STOP_CALLS});
    }
    encode_lines(table->arena, launcher, &launcher->local_lines, STOP_LOCAL, &table->ranges, file);
    encode_lines(table->arena, launcher, &launcher->suspect_lines, STOP_SUSPECT, &table->ranges,
                 file);
    table->first_range = table->ranges.count;
}

static void encode_posts(RangeTable *table, const PostVec *posts, Text *file) {
    for (uint32_t i = 0; i < posts->count && i < WIRE_MOST_POSTS; i++) {
        const Post *post = &posts->items[i];
        uint32_t span[2] = {0};
        find_ranges(table, &post->at, span);
        add_step(file, (WireStep){post->reach, post->arrival, post->patience, STOP_POST, post->kind,
                                  span[0], span[1]});
    }
}

static void encode_settings(RangeTable *table, const Launch *launch, Text *file) {
    if (launch->expected) {
        add_step(file, (WireStep){.count = launch->longest_spin, STOP_EXPECT, launch->expected});
    }
    if (launch->is_debugged) {
        add_step(file, (WireStep){.stop = STOP_DEBUGGER});
    }
    if (table->launcher->target.network.is_modelled) {
        encode_network(&table->launcher->target, file);
    }
    vec_each(choice, &launch->choices) {
        add_step(file, encode_choice(choice));
    }
    encode_recording(table, launch, file);
    encode_posts(table, &launch->posts, file);
}

Text encode_launch(Arena *arena, const Launcher *launcher, const Launch *launch) {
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
    encode_settings(&table, launch, &file);
    vec_each(step, &launch->steps) {
        add_step(&file, encode_step(&table, step));
    }
    header.step_count = (uint32_t)((file.length - sizeof header) / sizeof(WireStep));
    find_ranges(&table, &launch->watched[0], header.watched[0]);
    find_ranges(&table, &launch->watched[1], header.watched[1]);
    vec_each(range, &table.ranges) {
        text_add_bytes(&file, range, sizeof *range);
    }
    const FileContents *cache = &launcher->target.network.cache;
    if (cache->size) {
        text_add_bytes(&file, cache->data, cache->size);
    }
    header.range_count = table.ranges.count;
    header.records_start = header.records_end = file.length;
    memcpy(file.data, &header, sizeof header);
    return file;
}
