#include "mc/explore/stream.h"

#include "base/path.h"

static const char *const operation_names[] = {
    "read",           "write",         "start",  "end",       "create",         "join",
    "cancel",         "kill",          "exit",   "lock",      "read-lock",      "unlock",
    "wait",           "wake",          "signal", "broadcast", "semaphore-wait", "semaphore-post",
    "barrier-arrive", "barrier-leave", "once",   "once-done", "atomic-load",    "atomic-store",
    "atomic-update",  "sleep",         "yield",  "input",     "output",         "use"};
static const char *const chance_names[] = {"choose", "rand",    "alloc", "wakeup",
                                           "clock",  "network", "waiter"};
static const char *const ending_names[] = {"exit",      "exit",       "fault",   "idle",     "cut",
                                           "redundant", "unanswered", "stalled", "timed-out"};

static json_object *new_event(const char *name) {
    json_object *event = json_object_new_object();
    json_set_string(event, "event", name);
    return event;
}

static void add_event(Text *text, json_object *event) {
    text_add(text, json_finish(text->arena, event, false));
}

static void set_place(Arena *arena, json_object *event, const Location *at) {
    if (at->file) {
        json_set_string(event, "file", path_for_display(arena, at->file));
        json_set_number(event, "line", at->line);
    }
}

static json_object *describe_operation(const Namer *namer, const Entry *entry, uint32_t id) {
    const Event *done = &namer->trace->events.items[id];
    const FrameVec *frames = &namer->trace->sites.items[done->site].frames;
    json_object *event = new_event("operation");
    json_set_number(event, "id", id);
    json_set_string(event, "thread", name_thread(namer, entry->thread));
    json_set_string(event, "kind",
                    wire_is_access(entry->kind) && entry->flags & FLAG_FREE
                        ? "free"
                        : operation_names[entry->kind % COUNT_OF(operation_names)]);
    if (wire_is_sync(entry->kind) && entry->flags & FLAG_FAILED) {
        json_set_bool(event, "failed", true);
    }
    if (entry->kind >= EVENT_CREATE && entry->kind <= EVENT_KILL) {
        json_set_string(event, "other", name_thread(namer, entry->object));
    } else if (entry->object && !entry_is_descriptor(entry)) {
        json_set_number(event, "address", entry->object);
        json_set_string(event, "object", name_event(namer, done).spelling);
    }
    if (wire_touches_memory(entry->kind) && !(done->flags & FLAG_NO_VALUE)) {
        json_set_number(event, "value", entry->value);
    }
    if (frames->count) {
        set_place(namer->arena, event, &frames->items[0].at);
        json_set_string(event, "function", frames->items[0].function);
    }
    return event;
}

static void add_entries(const Namer *namer, const Journal *journal, Text *text) {
    journal_each(entry, journal) {
        if (entry->type == ENTRY_OPERATION) {
            add_event(text, describe_operation(namer, entry, (uint32_t)(entry - journal->entries)));
        } else if (entry->type == ENTRY_STOP && entry->other_thread != entry->thread) {
            json_object *event = new_event("switch");
            json_set_string(event, "thread", name_thread(namer, entry->thread));
            json_set_string(event, "other", name_thread(namer, entry->other_thread));
            add_event(text, event);
        } else if (entry->type == ENTRY_CHOICE) {
            json_object *event = new_event("choice");
            json_set_string(event, "thread", name_thread(namer, entry->thread));
            json_set_string(event, "kind", chance_names[entry->kind % COUNT_OF(chance_names)]);
            json_set_number(event, "alternative", entry->alternative);
            json_set_number(event, "alternatives", entry->alternatives);
            add_event(text, event);
        }
    }
}

void stream_add_start(Text *text, const char *strategy, uint64_t seed) {
    json_object *event = new_event("search-started");
    json_set_number(event, "version", STREAM_VERSION);
    json_set_string(event, "strategy", strategy);
    json_set_number(event, "seed", seed);
    add_event(text, event);
}

void stream_add_run(Text *text, const Namer *namer, const Journal *journal, uint64_t number,
                    const char *strategy) {
    json_object *event = new_event("run-started");
    json_set_number(event, "run", number);
    json_set_string(event, "strategy", strategy);
    add_event(text, event);
    add_entries(namer, journal, text);
    event = new_event("run-ended");
    json_set_number(event, "run", number);
    json_set_string(event, "ending", ending_names[journal->result.ending]);
    add_event(text, event);
}

void stream_add_end(Text *text, const Report *report, uint64_t runs) {
    vec_each(finding, &report->findings) {
        json_object *event = new_event("finding");
        json_set_string(event, "rule", rule_info(finding->rule)->id);
        json_set_string(event, "evidence", evidence_name(finding->evidence));
        json_set_string(event, "message", finding->message);
        json_set_string(event, "schedule", finding->schedule);
        set_place(report->arena, event, &finding->sides.items[0].at);
        add_event(text, event);
    }
    json_object *event = new_event("search-ended");
    json_set_number(event, "runs", runs);
    add_event(text, event);
}
