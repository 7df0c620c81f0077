#include "vscode/server/status.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/utf8.h"

typedef struct {
    bool is_busy;
    uint32_t files, findings, skipped;
    const char *failure;
    StringVec held, log;
} Standing;

static void add_codebase(Arena *arena, const Workspace *workspace, const Codebase *codebase,
                         Standing *standing) {
    const Outcome *outcome = &codebase->good.outcome;
    standing->is_busy |= codebase_is_busy(codebase);
    standing->files += outcome->units.count;
    standing->skipped += outcome->skip_count + codebase->held.count;
    vec_each(problem, &outcome->problems) {
        standing->findings +=
            problem->fingerprint && !workspace_is_overruled(workspace, codebase, problem->at.file);
    }
    vec_each(document, &codebase->held) {
        vec_push(arena, &standing->held, path_base_name((*document)->path));
    }
    if (!codebase->held.count && codebase->setback.outcome.failure) {
        standing->failure = codebase->setback.outcome.failure;
    }
    vec_append(arena, &standing->log, &outcome->log);
}

static const char *describe(Arena *arena, const Standing *standing) {
    if (standing->is_busy || standing->failure) {
        return standing->is_busy ? "Analysing" : standing->failure;
    }
    if (!standing->files) {
        return "No C file has been analysed";
    }
    Text text = {.arena = arena};
    text_printf(&text, "%s in %s", counted(arena, standing->findings, "finding"),
                counted(arena, standing->files, "file"));
    if (standing->held.count) {
        text_printf(&text, "; the results for %s are from the last text that parsed",
                    strings_join(arena, &standing->held, ", "));
    } else if (standing->skipped) {
        text_printf(&text, "; %s skipped, as the log says",
                    counted(arena, standing->skipped, "part"));
    }
    return utf8_printable(arena, text_string(&text));
}

static bool is_news(uint64_t *said, const char *text) {
    uint64_t before = *said;
    *said = hash_string(text ? text : "", 0);
    return *said != before && text && text[0];
}

void status_tell(Workspace *workspace, Said *said) {
    Arena *arena = arena_create();
    Client *client = &workspace->client;
    Standing standing = {0};
    vec_each(codebase, &workspace->codebases) {
        add_codebase(arena, workspace, *codebase, &standing);
    }
    if (!standing.is_busy) {
        const char *log = strings_join(arena, &standing.log, "\n");
        if (is_news(&said->log, log)) {
            client_log(client, standing.skipped ? MESSAGE_WARNING : MESSAGE_INFORMATION, log);
        }
        if (is_news(&said->failure, standing.failure)) {
            client_show(client, MESSAGE_ERROR, arena_printf(arena, "heddle: %s", standing.failure));
        }
    }
    json_object *status = json_object_new_object();
    json_set_string(status, "state",
                    standing.is_busy   ? "analysing"
                    : standing.failure ? "failed"
                                       : "ready");
    json_set_string(status, "message", describe(arena, &standing));
    json_set_number(status, "findings", standing.findings);
    json_set_number(status, "skipped", standing.skipped);
    if (is_news(&said->status, json_object_to_json_string(status))) {
        client_notify(client, "heddle/status", json_object_get(status));
    }
    json_object_put(status);
    arena_destroy(arena);
}
