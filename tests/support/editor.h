// A small client of `heddle lsp`, for tests and for the benchmark.
//
// If the server ends or falls silent while it is awaited, the process aborts with a message. Files
// are named relative to the server's folder. JSON that is returned lives until the next call.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "vscode/server/client.h"
#include "vscode/server/documents.h"
#include "vscode/server/framing.h"

typedef struct {
    Arena *arena;
    const char *folder;
    pid_t pid;
    Client server; // Messages are framed alike in both directions.
    int input;
    Framing framing;
    Documents documents;
    json_object *diagnostics; // By URI.
    json_object *latest;      // The parameters that each method last came with.
    json_object *answer;
    unsigned error_count; // Of answers to no request.
} Editor;

// Only starts the process. `arguments` are split into words.
void editor_start(Editor *editor, Arena *arena, const char *heddle, const char *folder,
                  const char *arguments);
// Shakes hands, with this JSON as the editor's capabilities.
void editor_initialise(Editor *editor, const char *capabilities);
// Closes the server's input, and returns its exit status. `usage` may be NULL.
int editor_stop(Editor *editor, struct rusage *usage);

void editor_send_bytes(Editor *editor, const char *bytes);
// The parameters are JSON text. The answer is the whole message.
void editor_notify(Editor *editor, const char *method, const char *parameters);
json_object *editor_ask(Editor *editor, const char *method, const char *parameters);
// Waits until the server has dealt with all that was sent, and gives its status.
json_object *editor_settle(Editor *editor);

const char *editor_uri(const Editor *editor, const char *file);
// Opens the saved text, unless the file is open.
Document *editor_open(Editor *editor, const char *file);
void editor_close(Editor *editor, const char *file);
// Types over the first occurrence of `old`.
void editor_replace(Editor *editor, const char *file, const char *old, const char *new);
// Applies a WorkspaceEdit to the saved files.
void editor_apply(Editor *editor, json_object *edit);
// Asks about the place where `text` first occurs, and gives the result.
json_object *editor_ask_at(Editor *editor, const char *method, const char *file, const char *text);
// NULL if there never were any.
json_object *editor_diagnostics(const Editor *editor, const char *file);
