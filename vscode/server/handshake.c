#include "vscode/server/handshake.h"

#include "base/path.h"
#include "base/uri.h"

enum {
    SYNC_INCREMENTALLY = 2
};

static const char *string_at(json_object *object, const char *keys) {
    return json_object_get_string(json_find(object, keys, json_type_string));
}

static bool is_true(json_object *object, const char *keys) {
    return json_object_get_boolean(json_find(object, keys, json_type_boolean));
}

static void read_root(Workspace *workspace, json_object *parameters) {
    json_object *folders = json_find(parameters, "workspaceFolders", json_type_array);
    const char *uri = string_at(parameters, "rootUri");
    if (!uri && json_length(folders)) {
        uri = string_at(json_object_array_get_idx(folders, 0), "uri");
    }
    const char *path =
        uri ? path_of_file_uri(workspace->arena, uri) : string_at(parameters, "rootPath");
    if (path && path[0] == '/' && file_is_directory(path)) {
        workspace->named_root = arena_strdup(workspace->arena, path);
        workspace->root = path_resolve(workspace->arena, path);
    }
}

json_object *handshake_answer(Workspace *workspace, json_object *parameters) {
    read_root(workspace, parameters);
    Client *client = &workspace->client;
    json_object *theirs = json_find(parameters, "capabilities", json_type_object);
    client->watches_files = is_true(theirs, "workspace.didChangeWatchedFiles.dynamicRegistration");
    client->reads_markdown = json_lists(theirs, "textDocument.hover.contentFormat", "markdown");
    client->creates_files =
        json_lists(theirs, "workspace.workspaceEdit.resourceOperations", "create");

    json_object *answer = json_object_new_object();
    json_object *ours = json_set_object(answer, "capabilities");
    json_set_string(ours, "positionEncoding", "utf-16");
    json_object *sync = json_set_object(ours, "textDocumentSync");
    json_set_bool(sync, "openClose", true);
    json_set_number(sync, "change", SYNC_INCREMENTALLY);
    json_set_bool(json_set_object(sync, "save"), "includeText", false);
    json_set_bool(ours, "hoverProvider", true);
    json_object_array_add(
        json_set_array(json_set_object(ours, "codeActionProvider"), "codeActionKinds"),
        json_object_new_string("quickfix"));
    json_object *about = json_set_object(answer, "serverInfo");
    json_set_string(about, "name", "heddle");
    json_set_string(about, "version", HEDDLE_VERSION);
    return answer;
}

static void watch_files(Workspace *workspace) {
    enum {
        WATCH_DELETION = 4
    };
    json_object *parameters = json_object_new_object();
    json_object *registration = json_append_object(json_set_array(parameters, "registrations"));
    json_set_string(registration, "id", "heddle-files");
    json_set_string(registration, "method", "workspace/didChangeWatchedFiles");
    json_object *watchers =
        json_set_array(json_set_object(registration, "registerOptions"), "watchers");
    json_set_string(json_append_object(watchers), "globPattern", "**/*.{c,h,i,inc,def,sarif,json}");
    json_set_string(json_append_object(watchers), "globPattern",
                    "**/{compile_commands.json,compile_flags.txt,heddle.json}");
    // When a folder goes, only the folder is named.
    json_object *deletions = json_append_object(watchers);
    json_set_string(deletions, "globPattern", "**");
    json_set_number(deletions, "kind", WATCH_DELETION);
    client_request(&workspace->client, "client/registerCapability", parameters);
}

bool handshake_finish(Workspace *workspace, json_object *parameters) {
    (void)parameters;
    if (workspace->client.watches_files) {
        watch_files(workspace);
    }
    Arena *scratch = arena_create();
    Error error;
    if (!inspect_probe_compiler(scratch, workspace->options.sources.compiler, &error)) {
        client_show(&workspace->client, MESSAGE_ERROR,
                    arena_printf(scratch, "heddle: %s", error.message));
    }
    arena_destroy(scratch);
    workspace_find_codebases(workspace);
    return true;
}
