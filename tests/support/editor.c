#include "tests/support/editor.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"
#include "base/uri.h"
#include "base/words.h"
#include "core/source_text.h"

// Only a guard against hangs.
enum {
    PATIENCE_MILLISECONDS = 300 * 1000
};

static _Noreturn void give_up(const char *cause) {
    fprintf(stderr, "the editor gives up: %s\n", cause);
    abort();
}

void editor_start(Editor *editor, Arena *arena, const char *heddle, const char *folder,
                  const char *arguments) {
    StringVec words = {0};
    vec_push(arena, &words, heddle);
    vec_push(arena, &words, "lsp");
    words_split(arena, arguments, &words);
    vec_push(arena, &words, NULL);
    int to_server[2];
    int from_server[2];
    if (pipe2(to_server, O_CLOEXEC) != 0 || pipe2(from_server, O_CLOEXEC) != 0) {
        give_up("there is no pipe");
    }
    *editor = (Editor){arena,
                       path_join(arena, path_resolve(arena, "."), folder),
                       fork(),
                       {to_server[1]},
                       from_server[0],
                       {{arena}},
                       {arena},
                       json_object_new_object(),
                       json_object_new_object()};
    if (editor->pid == 0) {
        dup2(to_server[0], STDIN_FILENO);
        dup2(from_server[1], STDOUT_FILENO);
        if (chdir(folder) == 0) {
            execv(heddle, (char *const *)words.items);
        }
        _exit(127);
    }
    close(to_server[0]);
    close(from_server[1]);
}

void editor_initialise(Editor *editor, const char *capabilities) {
    editor_ask(editor, "initialize",
               arena_printf(editor->arena, "{\"rootUri\":\"%s\",\"capabilities\":%s}",
                            file_uri_of_path(editor->arena, editor->folder), capabilities));
    editor_notify(editor, "initialized", "{}");
}

int editor_stop(Editor *editor, struct rusage *usage) {
    close(editor->server.output);
    int status = 0;
    wait4(editor->pid, &status, 0, usage);
    close(editor->input);
    while (editor->documents.items.count) {
        documents_close(&editor->documents, editor->documents.items.items[0]);
    }
    json_object_put(editor->diagnostics);
    json_object_put(editor->latest);
    json_object_put(editor->answer);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static json_object *parse(const char *text, size_t size) {
    Error error;
    json_object *value = json_parse("a message", text, size, &error);
    if (!value) {
        give_up(error.message);
    }
    return value;
}

// Returns whether it was an answer.
static bool receive(Editor *editor) {
    FileContents body;
    while (!framing_next(&editor->framing, &body)) {
        char buffer[16 * 1024];
        bool is_ready = poll(&(struct pollfd){editor->input, POLLIN}, 1, PATIENCE_MILLISECONDS) > 0;
        ssize_t count = is_ready ? read(editor->input, buffer, sizeof buffer) : 0;
        if (count <= 0) {
            give_up("the server has ended, or says nothing");
        }
        framing_add(&editor->framing, buffer, (size_t)count);
    }
    json_object *message = parse(body.data, body.size);
    const char *method = json_object_get_string(json_object_object_get(message, "method"));
    json_object *parameters = json_object_object_get(message, "params");
    if (same_string(method, "textDocument/publishDiagnostics")) {
        json_object_object_add(editor->diagnostics,
                               json_object_get_string(json_object_object_get(parameters, "uri")),
                               json_object_get(json_object_object_get(parameters, "diagnostics")));
    }
    bool is_answer = !method && json_object_object_get(message, "id");
    if (method) {
        json_object_object_add(editor->latest, method, json_object_get(parameters));
    } else if (is_answer) {
        json_object_put(editor->answer);
        editor->answer = json_object_get(message);
    } else {
        editor->error_count++;
    }
    json_object_put(message);
    return is_answer;
}

void editor_send_bytes(Editor *editor, const char *bytes) {
    file_write_all(editor->server.output, "server", bytes, strlen(bytes), &(Error){0});
}

void editor_notify(Editor *editor, const char *method, const char *parameters) {
    client_notify(&editor->server, method, parse(parameters, strlen(parameters)));
}

json_object *editor_ask(Editor *editor, const char *method, const char *parameters) {
    client_request(&editor->server, method, parse(parameters, strlen(parameters)));
    while (!receive(editor)) {
    }
    return editor->answer;
}

json_object *editor_settle(Editor *editor) {
    // The status follows the answers to one batch of messages, so it takes a second batch.
    editor_ask(editor, "$/nothing", "{}");
    editor_ask(editor, "$/nothing", "{}");
    while (true) {
        json_object *status = json_object_object_get(editor->latest, "heddle/status");
        if (!same_string(json_object_get_string(json_object_object_get(status, "state")),
                         "analysing")) {
            return status;
        }
        receive(editor);
    }
}

const char *editor_uri(const Editor *editor, const char *file) {
    return file_uri_of_path(editor->arena, path_join(editor->arena, editor->folder, file));
}

static json_object *about(const Document *document) {
    json_object *parameters = json_object_new_object();
    json_object *named = json_set_object(parameters, "textDocument");
    json_set_string(named, "uri", document->uri);
    json_set_number(named, "version", (uint64_t)document->version);
    return parameters;
}

static Document *load(Documents *documents, const char *uri) {
    FileContents saved = {""};
    file_read(documents->arena, path_of_file_uri(documents->arena, uri), &saved, &(Error){0});
    json_object *text = json_object_new_string(saved.data);
    Document *document = documents_open(documents, uri, text);
    json_object_put(text);
    return document;
}

Document *editor_open(Editor *editor, const char *file) {
    Document *document = documents_by_uri(&editor->documents, editor_uri(editor, file));
    if (!document) {
        document = load(&editor->documents, editor_uri(editor, file));
        json_object *parameters = about(document);
        json_set_string(json_object_object_get(parameters, "textDocument"), "text",
                        text_string(&document->text));
        client_notify(&editor->server, "textDocument/didOpen", parameters);
    }
    return document;
}

void editor_close(Editor *editor, const char *file) {
    Document *document = editor_open(editor, file);
    client_notify(&editor->server, "textDocument/didClose", about(document));
    documents_close(&editor->documents, document);
}

static void set_position(json_object *parent, const char *key, const char *text,
                         const char *place) {
    SourceLine line = {text, place};
    uint32_t number = 0;
    for (const char *next = text; next < place; next++) {
        line.start = *next == '\n' ? next + 1 : line.start;
        number += *next == '\n';
    }
    json_object *position = json_set_object(parent, key);
    json_set_number(position, "line", number);
    json_set_number(position, "character", source_utf16_column(&line, UINT32_MAX) - 1);
}

static void set_range(json_object *parent, const Document *document, const char *part) {
    const char *text = text_string(&document->text);
    const char *start = strstr(text, part);
    if (!start) {
        give_up("the text to point at is not in the file");
    }
    json_object *range = json_set_object(parent, "range");
    set_position(range, "start", text, start);
    set_position(range, "end", text, start + strlen(part));
}

void editor_replace(Editor *editor, const char *file, const char *old, const char *new) {
    Document *document = editor_open(editor, file);
    document->version++;
    json_object *parameters = about(document);
    json_object *change = json_append_object(json_set_array(parameters, "contentChanges"));
    set_range(change, document, old);
    json_set_string(change, "text", new);
    document_change(document, change);
    client_notify(&editor->server, "textDocument/didChange", parameters);
}

// From the last place to the first, so that no edit moves another.
static void apply_to_file(Arena *arena, const char *uri, json_object *edits) {
    Documents documents = {arena};
    Document *document = load(&documents, uri);
    while (json_length(edits)) {
        size_t last = 0;
        uint64_t furthest = 0;
        for (size_t i = 0; i < json_length(edits); i++) {
            Position start;
            position_read(json_object_array_get_idx(edits, i), "range.start", &start);
            if (pair_key(start.line, start.character) >= furthest) {
                furthest = pair_key(start.line, start.character);
                last = i;
            }
        }
        json_object *edit = json_object_array_get_idx(edits, last);
        json_object_object_add(edit, "text",
                               json_object_get(json_object_object_get(edit, "newText")));
        document_change(document, edit);
        json_object_array_del_idx(edits, last, 1);
    }
    file_write(document->path, document->text.data, document->text.length, &(Error){0});
    documents_close(&documents, document);
}

void editor_apply(Editor *editor, json_object *edit) {
    json_object *changes = json_object_object_get(edit, "documentChanges");
    for (size_t i = 0; i < json_length(changes); i++) {
        json_object *change = json_object_array_get_idx(changes, i);
        json_object *uri = json_find(change, "textDocument.uri", json_type_string);
        if (uri) {
            apply_to_file(editor->arena, json_object_get_string(uri),
                          json_object_object_get(change, "edits"));
        }
    }
    if (!changes) {
        json_object_object_foreach(json_object_object_get(edit, "changes"), uri, edits) {
            apply_to_file(editor->arena, uri, edits);
        }
    }
}

json_object *editor_ask_at(Editor *editor, const char *method, const char *file, const char *text) {
    const Document *document = editor_open(editor, file);
    json_object *parameters = about(document);
    set_range(parameters, document, text);
    json_object_object_add(parameters, "position",
                           json_object_get(json_find(parameters, "range.start", json_type_object)));
    return json_object_object_get(
        editor_ask(editor, method, json_finish(editor->arena, parameters, false)), "result");
}

json_object *editor_diagnostics(const Editor *editor, const char *file) {
    return json_object_object_get(editor->diagnostics, editor_uri(editor, file));
}
