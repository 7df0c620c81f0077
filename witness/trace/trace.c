#include "witness/trace/trace.h"

#include <string.h>

typedef Vec(WireRecord) RecordVec;

typedef struct {
    uint64_t ordinal_base; // The tick at its ordinal 0, were it running all along.
    uint64_t parked_ordinal;
    uint32_t children;
} ThreadCounts;

typedef struct {
    Arena *arena, *scratch;
    Trace *trace;
    Vec(ThreadCounts) counts;
} Decoder;

static bool check_header(const char *name, FileContents file, WireHeader *header, Error *error) {
    size_t magic_size = file.size < sizeof header->magic ? file.size : sizeof header->magic;
    if (file.size == 0 || memcmp(file.data, WIRE_MAGIC, magic_size) != 0) {
        return fail(error, "%s: not a trace; `heddle record` writes those", name);
    }
    *header = (WireHeader){0};
    memcpy(header, file.data, file.size < sizeof *header ? file.size : sizeof *header);
    if (file.size >= sizeof *header && header->version != WIRE_VERSION) {
        return fail(error, "%s: the trace's format is %u, but this heddle reads %u", name,
                    header->version, WIRE_VERSION);
    }
    if (file.size < sizeof *header || header->records_end > file.size ||
        header->description_size > file.size - header->records_end) {
        return fail(error, "%s: the trace is truncated; record the run again", name);
    }
    return (header->records_start >= sizeof *header &&
            header->records_start <= header->records_end) ||
           fail(error, "%s: the trace is damaged; record the run again", name);
}

static bool take_fault_detail(Decoder *decoder, const WireRecord *record) {
    TraceFault *fault = &decoder->trace->fault;
    if (record->kind == NOTE_SIDE) {
        Event event = {.object = record->object,
                       .size = record->size,
                       .thread = (uint32_t)(record->value >> 8),
                       .site = record->site,
                       .kind = (uint8_t)record->value,
                       .flags = record->flags};
        vec_push(decoder->arena, &fault->sides, (TraceSide){event});
    } else if (!fault->sides.count) {
        return false;
    } else if (record->kind == NOTE_FRAME) {
        vec_push(decoder->arena, &vec_last(&fault->sides).stack, record->site);
    } else {
        vec_push(decoder->arena, &vec_last(&fault->sides).held,
                 (TraceHold){record->object, record->site, record->value != 0});
    }
    return true;
}

static void add_thread(Decoder *decoder, const char *name, uint32_t spawn_site) {
    vec_push(decoder->arena, &decoder->trace->threads, (TraceThread){name, spawn_site});
    vec_push(decoder->scratch, &decoder->counts, (ThreadCounts){0});
}

// Takes the notes whose place among the events does not matter.
static bool take_note(Decoder *decoder, const WireRecord *record, const char *text) {
    Trace *trace = decoder->trace;
    switch (record->kind) {
    case NOTE_MODULE:
        vec_push(decoder->arena, &trace->modules, (TraceModule){text, record->object});
        return true;
    case NOTE_SITE:
        vec_push(decoder->arena, &trace->sites,
                 (TraceSite){(uint32_t)record->value, record->object});
        return record->value < trace->modules.count;
    case NOTE_DIVERGED:
        trace->divergence = (WireDivergence)record->value;
        trace->diverged_step = record->object;
        return record->value >= DIVERGED_NO_THREAD && record->value <= DIVERGED_NETWORK;
    case NOTE_FAULT:
        trace->fault = (TraceFault){(WireFault)record->object, (int)record->value, text};
        return record->object >= FAULT_RACE && record->object <= FAULT_TYPESTATE;
    case NOTE_PROCESS:
        add_thread(decoder, arena_printf(decoder->arena, "%s/main", text), 0);
        return true;
    case NOTE_WORDS:
        vec_push(decoder->arena, &trace->words, text);
        return true;
    case NOTE_SIDE:
    case NOTE_FRAME:
    case NOTE_HELD:
        return take_fault_detail(decoder, record);
    default:
        return false;
    }
}

static bool read_records(Decoder *decoder, FileContents file, RecordVec *timely, RecordVec *late) {
    const WireHeader *header = &decoder->trace->header;
    const uint8_t *next = (const uint8_t *)file.data + header->records_start;
    const uint8_t *end = (const uint8_t *)file.data + header->records_end;
    WireRecord record = {0};
    uint64_t tick = 0;
    while (next < end) {
        next = wire_decode(next, end, &record);
        if (!next || record.site >= decoder->trace->sites.count ||
            (wire_has_text(record.kind) && record.size > (size_t)(end - next))) {
            return false;
        }
        const char *text = NULL;
        if (wire_has_text(record.kind)) {
            text = arena_strndup(decoder->arena, (const char *)next, record.size);
            next += record.size;
        }
        if (wire_is_access(record.kind) && record.tick <= tick) {
            vec_push(decoder->scratch, late, record);
        } else if (record.kind <= EVENT_OUTPUT ||
                   (record.kind >= NOTE_TURN && record.kind <= NOTE_HANDLER)) {
            vec_push(decoder->scratch, timely, record);
            tick = record.tick;
        } else if (!take_note(decoder, &record, text)) {
            return false;
        }
    }
    return true;
}

static bool pass_turn(Decoder *decoder, const WireRecord *record) {
    Trace *trace = decoder->trace;
    if (record->object >= trace->threads.count) {
        return false;
    }
    ThreadCounts *from = &decoder->counts.items[trace->last_thread];
    ThreadCounts *next = &decoder->counts.items[record->object];
    from->parked_ordinal = record->tick - from->ordinal_base;
    next->ordinal_base = record->tick - next->parked_ordinal;
    trace->last_thread = (uint32_t)record->object;
    return true;
}

static bool add_event(Decoder *decoder, const WireRecord *record) {
    Trace *trace = decoder->trace;
    if (record->kind == NOTE_TURN) {
        return pass_turn(decoder, record);
    }
    TraceThread *thread = &trace->threads.items[trace->last_thread];
    ThreadCounts *counts = &decoder->counts.items[trace->last_thread];
    uint64_t ordinal = record->tick - counts->ordinal_base + !wire_is_access(record->kind);
    vec_push(decoder->arena, &trace->events,
             (Event){record->object, record->size, record->value, ordinal, thread->sync_count,
                     trace->last_thread, record->site, record->kind, record->flags});
    if (wire_is_sync(record->kind)) {
        thread->sync_count++;
        counts->ordinal_base = record->tick;
    }
    if (record->kind == EVENT_CREATE && !(record->flags & FLAG_FAILED)) {
        add_thread(decoder, arena_printf(decoder->arena, "%s.%u", thread->name, ++counts->children),
                   record->site);
    }
    bool names_thread = record->kind >= EVENT_CREATE && record->kind <= EVENT_KILL &&
                        !(record->flags & FLAG_FAILED);
    return (!names_thread || record->object < trace->threads.count) &&
           record->object + record->size >= record->object;
}

static int compare_late(const void *left_item, const void *right_item) {
    const WireRecord *left = left_item;
    const WireRecord *right = right_item;
    int order = COMPARE(left->tick, right->tick);
    return order ? order : COMPARE(left->object, right->object);
}

// An access comes before every other record of its tick.
static bool merge_records(Decoder *decoder, const RecordVec *timely, RecordVec *late) {
    vec_sort(late, compare_late);
    vec_reserve(decoder->arena, &decoder->trace->events, (size_t)timely->count + late->count);
    uint32_t taken = 0;
    bool is_sound = true;
    vec_each(record, timely) {
        for (; taken < late->count && late->items[taken].tick <= record->tick; taken++) {
            is_sound = is_sound && add_event(decoder, &late->items[taken]);
        }
        is_sound = is_sound && add_event(decoder, record);
    }
    vec_each(side, &decoder->trace->fault.sides) {
        is_sound = is_sound && side->event.thread < decoder->trace->threads.count;
    }
    return is_sound;
}

bool trace_decode(Arena *arena, const char *name, FileContents file, Trace *trace, Error *error) {
    *trace = (Trace){0};
    if (!check_header(name, file, &trace->header, error)) {
        return false;
    }
    Decoder decoder = {arena, arena_create(), trace};
    vec_push(arena, &trace->sites, (TraceSite){.module = NONE});
    add_thread(&decoder, "main", 0);
    RecordVec timely = {0};
    RecordVec late = {0};
    bool is_sound =
        read_records(&decoder, file, &timely, &late) && merge_records(&decoder, &timely, &late);
    arena_destroy(decoder.scratch);
    if (trace->fault.sides.count < (trace->fault.kind == FAULT_RACE ||
                                            trace->fault.kind == FAULT_USE_AFTER_FREE ||
                                            trace->fault.kind == FAULT_TYPESTATE
                                        ? 2
                                        : 1)) {
        trace->fault = (TraceFault){0}; // The program was killed while it described the fault.
    }
    return is_sound || fail(error, "%s: the trace is damaged; record the run again", name);
}

Location trace_site_location(const Trace *trace, uint32_t site) {
    const FrameVec *frames = &trace->sites.items[site].frames;
    return frames->count ? frames->items[0].at : (Location){0};
}

WireFault fault_of_rule(Rule rule) {
    static const WireFault faults[RULE_COUNT] = {
        [RULE_DATA_RACE] = FAULT_RACE,
        [RULE_DEADLOCK] = FAULT_DEADLOCK,
        [RULE_LOST_WAKEUP] = FAULT_DEADLOCK,
        [RULE_ASSERTION] = FAULT_ASSERTION,
        [RULE_CRASH] = FAULT_CRASH,
        [RULE_USE_AFTER_FREE] = FAULT_USE_AFTER_FREE,
        [RULE_LOCK_MISUSE] = FAULT_LOCK_MISUSE,
        [RULE_TYPESTATE] = FAULT_TYPESTATE,
    };
    return rule_is_temporal(rule) ? FAULT_CYCLE : faults[rule];
}

const char *trace_describe_divergence(Arena *arena, const Trace *trace, const char *thread) {
    static const char *const reasons[] = {
        [DIVERGED_NO_THREAD] = "does not exist, or has ended",
        [DIVERGED_BLOCKED] = "is blocked",
        [DIVERGED_PASSED] = "went past its stop without reaching it",
        [DIVERGED_SPINNING] = "only spins",
    };
    if (trace->divergence == DIVERGED_NETWORK) {
        return "the program made a call to which the saved peer cache, or the modelled network, "
               "has no answer";
    }
    return trace->divergence == DIVERGED_STATE || !thread
               ? "memory does not hold what it should"
               : arena_printf(arena, "thread %s %s", thread, reasons[trace->divergence]);
}

const char *trace_describe_end(Arena *arena, const Trace *trace) {
    switch (trace->fault.kind) {
    case FAULT_RACE:
        return "was halted at a data race";
    case FAULT_DEADLOCK:
        return "was halted with its threads blocked for good";
    case FAULT_ASSERTION:
        return "failed an assertion";
    case FAULT_USE_AFTER_FREE:
        return "was halted as it used freed memory";
    case FAULT_LOCK_MISUSE:
        return "was halted as it misused a lock";
    case FAULT_TYPESTATE:
        return "was halted as it used what had been closed";
    case FAULT_CYCLE:
        return "was halted as it came back to a state";
    case FAULT_CRASH:
        break;
    }
    return process_describe_end(arena, trace->end, trace->end_code);
}
