#include "mc/explore/listener.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "core/causes.h"
#include "mc/explore/stream.h"
#include "witness/replay/story.h"

enum {
    PATIENCE = 30, // In seconds, for it to read or to answer.
    LONGEST_ANSWER = 1 << 16,
};

bool listener_start(Prover *prover, Atlas *atlas, const StringVec *command, Listener *listener,
                    Error *error) {
    Arena *arena = prover->report->arena;
    int ends[2];
    *listener = (Listener){prover, atlas, command->items[0], .received.arena = arena};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail(error, "cannot talk to the listener `%s`", listener->name);
    }
    struct timeval second = {1};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &second, sizeof second);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &second, sizeof second);
    bool has_started =
        process_start_on(arena, &(ProcessSpec){*command}, (int[]){ends[1], ends[1], STDERR_FILENO},
                         &listener->process, error);
    close(ends[1]);
    if (!has_started) {
        close(ends[0]);
        return false;
    }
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

void listener_tell_start(Listener *listener, const char *strategy, uint64_t seed) {
    Text text = {.arena = listener->received.arena};
    stream_add_start(&text, strategy, seed);
    send_text(listener, &text);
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
static bool add_rejection(const Listener *listener, const Namer *run_namer, const Journal *journal,
                          const char *message, uint32_t id, Error *error) {
    Prover *prover = listener->prover;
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
        transcribe_launch(run_namer->arena, listener->atlas, journal, journal->result.entry_count);
    return prover_save_schedule(prover, &launch,
                                causes_add(arena, &prover->report->findings, &finding), error);
}

static bool take_answer(const Listener *listener, json_object *answer, const Namer *namer,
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
    return !reader.failed && add_rejection(listener, namer, journal, message, (uint32_t)id, error);
}

bool listener_tell_run(Listener *listener, const Journal *journal, uint64_t number,
                       const char *strategy, bool *is_skipped, Error *error) {
    Arena *scratch = arena_create();
    Trace trace = transcribe(scratch, listener->atlas, journal, journal->result.entry_count);
    Namer namer = prover_namer(listener->prover, scratch, &trace);
    Text text = {.arena = scratch};
    stream_add_run(&text, &namer, journal, number, strategy);
    send_text(listener, &text);
    json_object *answer = await_answer(listener, error);
    bool done = answer ? take_answer(listener, answer, &namer, journal, is_skipped, error)
                       : interrupt_pending() != 0;
    json_object_put(answer);
    arena_destroy(scratch);
    return done;
}

void listener_stop(Listener *listener, uint64_t runs) {
    if (!listener->process.pid) {
        return;
    }
    Text text = {.arena = listener->received.arena};
    stream_add_end(&text, listener->prover->report, runs);
    send_text(listener, &text);
    shutdown(listener->socket, SHUT_WR);
    char buffer[4096];
    for (int reads = 0; reads < PATIENCE && recv(listener->socket, buffer, sizeof buffer, 0) > 0;
         reads++) {
    }
    close(listener->socket);
    process_stop(&listener->process);
}
