#include "mc/explore/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/path.h"
#include "core/causes.h"
#include "witness/replay/story.h"

enum {
    PATIENCE = 30, // In seconds, for it to read or to answer.
    LONGEST_ANSWER = 1 << 16,
};

static const char *const operation_names[] = {
    "read",           "write",         "start",  "end",       "create",         "join",
    "cancel",         "kill",          "exit",   "lock",      "read-lock",      "unlock",
    "wait",           "wake",          "signal", "broadcast", "semaphore-wait", "semaphore-post",
    "barrier-arrive", "barrier-leave", "once",   "once-done", "atomic-load",    "atomic-store",
    "atomic-update",  "sleep",         "yield",  "input",     "output",         "use"};
static const char *const chance_names[] = {"choose", "rand",    "alloc", "wakeup",
                                           "clock",  "network", "waiter"};
static const char *const ending_names[] = {"exit", "exit",      "fault",      "idle",
                                           "cut",  "redundant", "unanswered", "timed-out"};

bool listener_start(Arena *arena, const StringVec *command, Listener *listener, Error *error) {
    int ends[2];
    *listener = (Listener){command->items[0], .received.arena = arena};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail(error, "cannot talk to the listener `%s`", listener->name);
    }
    struct timeval second = {1};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &second, sizeof second);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &second, sizeof second);
    int process = process_start_on(arena, &(ProcessSpec){*command},
                                   (int[]){ends[1], ends[1], STDERR_FILENO}, error);
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return false;
    }
    listener->process = process;
    listener->socket = ends[0];
    return true;
}

static bool is_only_late(ssize_t result, unsigned *waits) {
    return result < 0 && (errno == EAGAIN || errno == EINTR) && ++*waits < PATIENCE &&
           !interrupt_pending();
}

static void send_text(Listener *listener, const Text *text) {
    unsigned waits = 0;
    for (size_t done = 0; done < text->length && !listener->is_deaf;) {
        ssize_t sent = send(listener->socket, text->data + done, text->length - done, MSG_NOSIGNAL);
        listener->is_deaf = sent < 0 && !is_only_late(sent, &waits);
        done += sent < 0 ? 0 : (size_t)sent;
    }
}

static json_object *new_event(const char *name) {
    json_object *event = json_object_new_object();
    json_set_string(event, "event", name);
    return event;
}

static void add_event(Text *text, json_object *event) {
    text_add(text, json_finish(text->arena, event, false));
}

void listener_tell_start(Listener *listener, const char *strategy, uint64_t seed) {
    Text text = {.arena = listener->received.arena};
    json_object *event = new_event("search-started");
    json_set_number(event, "version", LISTENER_VERSION);
    json_set_string(event, "strategy", strategy);
    json_set_number(event, "seed", seed);
    add_event(&text, event);
    send_text(listener, &text);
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

// NULL on failure.
static json_object *await_answer(Listener *listener, Error *error) {
    Text *received = &listener->received;
    const char *end = NULL;
    for (unsigned waits = 0; !(end = memchr(text_string(received), '\n', received->length));) {
        char buffer[4096];
        ssize_t count = listener->is_deaf ? 0 : recv(listener->socket, buffer, sizeof buffer, 0);
        if (received->length > LONGEST_ANSWER || (count <= 0 && !is_only_late(count, &waits))) {
            error_set(error, "the listener `%s` %s; it must answer each run-ended with one line",
                      listener->name, count ? "gives no answer" : "has ended or stopped reading");
            return NULL;
        }
        text_add_bytes(received, buffer, count < 0 ? 0 : (size_t)count);
    }
    size_t length = (size_t)(end - received->data) + 1;
    json_object *answer = json_parse("the listener's answer", received->data, length, error);
    memmove(received->data, end + 1, received->length - length + 1);
    received->length -= length;
    return answer;
}

// No replay can see what the listener saw, so the finding is never confirmed.
static bool add_rejection(Prover *prover, const Namer *run_namer, Atlas *atlas,
                          const Journal *journal, const char *message, uint32_t id, Error *error) {
    Arena *arena = prover->report->arena;
    const Trace *trace = run_namer->trace;
    Namer namer = prover_namer(prover, arena, trace);
    Finding finding = {RULE_ASSERTION, EVIDENCE_PREDICTED, .confidence = CONFIDENCE_HIGH,
                       .subject = arena_strdup(arena, message)};
    finding.message = arena_printf(arena, "the listener rejects a run: %s", message);
    const Event *event = id < trace->events.count ? &trace->events.items[id] : &(Event){0};
    Side side = {name_site(&namer, event->site), ACTION_FAIL, finding.subject,
                 name_thread(&namer, event->thread)};
    name_frames(&namer, event->site, &side.path);
    vec_push(arena, &finding.sides, side);
    if (causes_find(&prover->report->findings, &finding) ||
        report_suppresses(prover->report, &finding)) {
        return true;
    }
    EventList events = {0};
    for (uint32_t i = 0; i < id && i < trace->events.count; i++) {
        vec_push(run_namer->arena, &events, &trace->events.items[i]);
    }
    story_tell(&namer, &events, &(EventList){0}, &finding);
    Launch launch =
        transcribe_launch(run_namer->arena, atlas, journal, journal->result.entry_count);
    return prover_save_schedule(prover, &launch,
                                causes_add(arena, &prover->report->findings, &finding), error);
}

static bool take_answer(json_object *answer, Prover *prover, const Namer *namer, Atlas *atlas,
                        const Journal *journal, bool *is_skipped, Error *error) {
    JsonReader reader = {namer->arena, "the listener's answer", error};
    const char *verdict = json_read_string(&reader, answer, "verdict");
    *is_skipped = same_string(verdict, "skip");
    if (reader.failed || *is_skipped || same_string(verdict, "accept")) {
        return !reader.failed;
    }
    if (!same_string(verdict, "reject")) {
        return fail(error, "%s: the verdict is accept, skip or reject, not `%s`", reader.name,
                    verdict);
    }
    const char *message = json_read_string(&reader, answer, "message");
    uint64_t id = json_has(answer, "id") ? json_read_number(&reader, answer, "id", NONE) : NONE;
    return !reader.failed &&
           add_rejection(prover, namer, atlas, journal, message, (uint32_t)id, error);
}

bool listener_tell_run(Listener *listener, Prover *prover, Atlas *atlas, const Journal *journal,
                       uint64_t number, const char *strategy, bool *is_skipped, Error *error) {
    Arena *scratch = arena_create();
    Trace trace = transcribe(scratch, atlas, journal, journal->result.entry_count);
    Namer namer = prover_namer(prover, scratch, &trace);
    Text text = {.arena = scratch};
    json_object *event = new_event("run-started");
    json_set_number(event, "run", number);
    json_set_string(event, "strategy", strategy);
    add_event(&text, event);
    add_entries(&namer, journal, &text);
    event = new_event("run-ended");
    json_set_number(event, "run", number);
    json_set_string(event, "ending", ending_names[journal->result.ending]);
    add_event(&text, event);
    send_text(listener, &text);
    json_object *answer = await_answer(listener, error);
    bool done = answer ? take_answer(answer, prover, &namer, atlas, journal, is_skipped, error)
                       : interrupt_pending() != 0;
    json_object_put(answer);
    arena_destroy(scratch);
    return done;
}

void listener_stop(Listener *listener, const Report *report, uint64_t runs) {
    if (!listener->process) {
        return;
    }
    Text text = {.arena = report->arena};
    vec_each(finding, &report->findings) {
        json_object *event = new_event("finding");
        json_set_string(event, "rule", rule_info(finding->rule)->id);
        json_set_string(event, "evidence", evidence_name(finding->evidence));
        json_set_string(event, "message", finding->message);
        json_set_string(event, "schedule", finding->schedule);
        set_place(report->arena, event, &finding->sides.items[0].at);
        add_event(&text, event);
    }
    json_object *event = new_event("search-ended");
    json_set_number(event, "runs", runs);
    add_event(&text, event);
    send_text(listener, &text);
    shutdown(listener->socket, SHUT_WR);
    char buffer[4096];
    for (int reads = 0; reads < PATIENCE && recv(listener->socket, buffer, sizeof buffer, 0) > 0;
         reads++) {
    }
    close(listener->socket);
    process_stop(listener->process);
}
