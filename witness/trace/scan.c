#include "witness/trace/scan.h"

enum {
    MOST_LATE = 6000000,
    KEPT_HOLDS = 4,
};

static bool take_side_detail(Scanner *scanner, const WireRecord *record) {
    TraceFault *fault = scanner->described;
    if (!fault || (record->kind != NOTE_SIDE && !fault->sides.count)) {
        return false;
    }
    if (record->kind == NOTE_SIDE) {
        Event event = {.object = record->object,
                       .size = record->size,
                       .thread = (uint32_t)(record->value >> 8),
                       .site = record->site,
                       .kind = (uint8_t)record->value,
                       .flags = record->flags};
        vec_push(scanner->arena, &fault->sides, (TraceSide){event});
        return event.thread < scanner->trace->threads.count;
    }
    if (record->kind == NOTE_FRAME) {
        vec_push(scanner->arena, &vec_last(&fault->sides).stack, record->site);
    } else {
        vec_push(scanner->arena, &vec_last(&fault->sides).held,
                 (TraceHold){record->object, record->site, record->value != 0});
    }
    return true;
}

static void add_thread(Scanner *scanner, const char *name, uint32_t spawn_site) {
    vec_push(scanner->arena, &scanner->trace->threads, (TraceThread){name, spawn_site});
}

static void take_hold(Scanner *scanner, Arrival arrival) {
    ArrivalVec *holds = &scanner->trace->last_holds;
    uint32_t kept = 0;
    vec_each(hold, holds) {
        if (hold->post != arrival.post && (hold > holds->items || holds->count < KEPT_HOLDS)) {
            holds->items[kept++] = *hold;
        }
    }
    holds->count = kept;
    vec_push(scanner->arena, holds, arrival);
}

// Takes the notes whose place among the events does not matter.
static bool take_note(Scanner *scanner, const WireRecord *record) {
    Trace *trace = scanner->trace;
    Arena *arena = scanner->arena;
    const char *text = wire_has_text(record->kind)
                           ? arena_strndup(arena, scanner->reader.text, record->size)
                           : NULL;
    switch (record->kind) {
    case NOTE_PROGRAM:
        return true;
    case NOTE_MODULE:
        vec_push(arena, &trace->modules, (TraceModule){text, record->object});
        return true;
    case NOTE_SITE:
        vec_push(arena, &trace->sites, (TraceSite){(uint32_t)record->value, record->object});
        return record->value < trace->modules.count;
    case NOTE_REFINED:
        vec_push(arena, &trace->refined_sites, record->site);
        return true;
    case NOTE_CALL:
        vec_push(arena, &trace->calls, (TraceCall){(uint32_t)record->object, record->site});
        return record->object < trace->sites.count;
    case NOTE_DIVERGED:
        trace->divergence = (WireDivergence)record->value;
        trace->diverged_step = record->object;
        return record->value >= DIVERGED_NO_THREAD && record->value <= DIVERGED_NETWORK;
    case NOTE_FAULT:
        trace->fault = (TraceFault){(WireFault)record->object, (int)record->value, text};
        scanner->described = &trace->fault;
        return record->object >= FAULT_RACE && record->object <= FAULT_TYPESTATE;
    case NOTE_HOLD:
        take_hold(scanner, (Arrival){record->object, record->value});
        return true;
    case NOTE_SIGHTING:
        vec_push(arena, &trace->sightings,
                 (SeenRace){{record->object, record->value}, {FAULT_RACE}});
        scanner->described = &vec_last(&trace->sightings).race;
        return true;
    case NOTE_PROCESS:
        add_thread(scanner, arena_printf(arena, "%s/main", text), 0);
        return true;
    case NOTE_WORDS:
        vec_push(arena, &trace->words, text);
        return true;
    case NOTE_SIDE:
    case NOTE_FRAME:
    case NOTE_HELD:
        return take_side_detail(scanner, record);
    default:
        return false;
    }
}

// A thread that only starts and goes to wait has done no work.
static bool shows_work(const WireRecord *record) {
    return record->kind == EVENT_END ||
           (!(record->flags & FLAG_FAILED) &&
            (record->kind == EVENT_WAKE || record->kind == EVENT_INPUT ||
             record->kind == EVENT_SEMAPHORE_WAIT || record->kind == EVENT_SLEEP));
}

static bool take_event(Scanner *scanner, const WireRecord *record) {
    Trace *trace = scanner->trace;
    scanner->is_late = wire_is_access(record->kind) && record->tick <= scanner->tick;
    scanner->tick = scanner->is_late ? scanner->tick : record->tick;
    if (record->kind == NOTE_TURN) {
        trace->last_thread = (uint32_t)record->object;
        return record->object < trace->threads.count;
    }
    trace->event_count++;
    if (!wire_is_sync(record->kind)) {
        return record->object + record->size >= record->object;
    }
    TraceThread *thread = &trace->threads.items[trace->last_thread];
    thread->sync_count++;
    if (record->kind == EVENT_START && thread->spawn_site) {
        vec_push(scanner->arena, &trace->calls, (TraceCall){thread->spawn_site, record->site});
    }
    trace->has_worked |= trace->last_thread && shows_work(record);
    if (record->kind == EVENT_EXIT && record->value) {
        trace->exit_status = (uint8_t)record->value;
    }
    if (record->flags & FLAG_FAILED) {
        return true;
    }
    if (record->kind == EVENT_CREATE) {
        add_thread(scanner, arena_printf(scanner->arena, "%s.%u", thread->name, ++thread->children),
                   record->site);
    }
    return record->kind >= EVENT_CREATE && record->kind <= EVENT_KILL
               ? record->object < trace->threads.count
               : record->object + record->size >= record->object;
}

bool scanner_next(Scanner *scanner) {
    Trace *trace = scanner->trace;
    RecordReader *reader = &scanner->reader;
    if (!trace->threads.count) {
        vec_push(scanner->arena, &trace->sites, (TraceSite){.module = NONE});
        add_thread(scanner, "main", 0);
    }
    while (record_reader_next(reader)) {
        const WireRecord *record = &reader->record;
        bool is_event = record_is_event(record->kind) || record->kind == NOTE_TURN;
        reader->is_damaged = record->site >= trace->sites.count ||
                             !(is_event ? take_event(scanner, record) : take_note(scanner, record));
        if (is_event) {
            return !reader->is_damaged;
        }
    }
    return false;
}

static int compare_late(const void *left_item, const void *right_item) {
    const LateAccess *left = left_item;
    const LateAccess *right = right_item;
    int order = COMPARE(left->tick, right->tick);
    return order ? order : COMPARE(left->object, right->object);
}

static void keep_late(Arena *arena, Trace *trace, const WireRecord *record) {
    if (trace->late.count < MOST_LATE) {
        vec_push(arena, &trace->late,
                 (LateAccess){record->tick, record->object, record->site, (uint8_t)record->size,
                              record->kind, record->flags});
    } else {
        trace->header.gaps |= GAP_THINNED;
        trace->event_count--;
    }
}

// The program may have been killed while it described a fault.
static void drop_halves(Trace *trace) {
    WireFault kind = trace->fault.kind;
    bool has_two = kind == FAULT_RACE || kind == FAULT_USE_AFTER_FREE || kind == FAULT_TYPESTATE;
    if (trace->fault.sides.count < (has_two ? 2 : 1)) {
        trace->fault = (TraceFault){0};
    }
    uint32_t kept = 0;
    vec_each(sighting, &trace->sightings) {
        if (sighting->race.sides.count == 2) {
            trace->sightings.items[kept++] = *sighting;
        }
    }
    trace->sightings.count = kept;
}

bool trace_scan(Arena *arena, const char *name, bool keeps_late, Trace *trace, Error *error) {
    Scanner scanner = {arena, trace, {trace->records}};
    while (scanner_next(&scanner)) {
        if (scanner.is_late && keeps_late) {
            keep_late(arena, trace, &scanner.reader.record);
        }
    }
    record_reader_close(&scanner.reader);
    vec_sort(&trace->late, compare_late);
    drop_halves(trace);
    return !scanner.reader.is_damaged ||
           fail(error, "%s: the trace is damaged; record the run again", name);
}
