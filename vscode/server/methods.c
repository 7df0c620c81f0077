#include "vscode/server/methods.h"

#include <string.h>

#include "vscode/server/handshake.h"
#include "vscode/server/requests.h"
#include "vscode/server/synchronising.h"

// Returns whether the parameters were well-formed. A request sets `result`.
typedef bool Handler(Session *session, json_object *parameters, json_object **result);

static bool initialize(Session *session, json_object *parameters, json_object **result) {
    session->is_initialised = true;
    *result = handshake_answer(&session->workspace, parameters);
    return true;
}

static bool shut_down(Session *session, json_object *parameters, json_object **result) {
    (void)parameters;
    (void)result;
    session->is_shut_down = true;
    workspace_close(&session->workspace);
    return true;
}

static bool hover(Session *session, json_object *parameters, json_object **result) {
    const Document *document = document_named(&session->workspace, parameters);
    Position position;
    if (!position_read(parameters, "position", &position)) {
        return false;
    }
    *result = document ? hover_answer(&session->workspace, document, position) : NULL;
    return true;
}

// All our actions are quick fixes.
static bool wants_quick_fixes(json_object *parameters) {
    return json_lists(parameters, "context.only", "quickfix") ||
           json_length(json_find(parameters, "context.only", json_type_array)) == 0;
}

static bool code_action(Session *session, json_object *parameters, json_object **result) {
    const Document *document = document_named(&session->workspace, parameters);
    Position start;
    Position end;
    if (!position_read(parameters, "range.start", &start) ||
        !position_read(parameters, "range.end", &end)) {
        return false;
    }
    *result = document && wants_quick_fixes(parameters)
                  ? actions_answer(&session->workspace, document, start, end)
                  : json_object_new_array();
    return true;
}

static const struct {
    const char *method;
    Handler *handle;
} requests[] = {
    {"initialize", initialize},
    {"shutdown", shut_down},
    {"textDocument/hover", hover},
    {"textDocument/codeAction", code_action},
};

static const struct {
    const char *method;
    bool (*handle)(Workspace *workspace, json_object *parameters);
    bool may_change_diagnostics;
} notifications[] = {
    {"initialized", handshake_finish},
    {"textDocument/didOpen", note_opened, true},
    {"textDocument/didChange", note_changed},
    {"textDocument/didSave", note_saved},
    {"textDocument/didClose", note_closed, true},
    {"workspace/didChangeWatchedFiles", note_watched_files, true},
};

static void take_request(Session *session, json_object *id, const char *method,
                         json_object *parameters) {
    Client *client = &session->workspace.client;
    bool initialises = same_string(method, "initialize");
    if (!session->is_initialised && !initialises) {
        client_refuse(client, id, RPC_NOT_INITIALISED, "`initialize` must come first");
        return;
    }
    if (session->is_shut_down || (session->is_initialised && initialises)) {
        client_refuse(client, id, RPC_INVALID_REQUEST,
                      session->is_shut_down ? "the server is shut down"
                                            : "the server is initialised already");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        json_object *result = NULL;
        if (!same_string(requests[i].method, method)) {
            continue;
        }
        if (requests[i].handle(session, parameters, &result)) {
            client_answer(client, id, result);
        } else {
            client_refuse(client, id, RPC_INVALID_PARAMETERS,
                          "a position is missing or ill-formed");
        }
        return;
    }
    client_refuse(client, id, RPC_NO_SUCH_METHOD, "heddle has no such method");
}

static void take_notification(Session *session, const char *method, json_object *parameters) {
    session->has_exited = same_string(method, "exit");
    for (size_t i = 0;
         session->is_initialised && !session->is_shut_down && i < COUNT_OF(notifications); i++) {
        if (!same_string(notifications[i].method, method)) {
            continue;
        }
        session->has_news |= notifications[i].may_change_diagnostics;
        if (!notifications[i].handle(&session->workspace, parameters)) {
            Error error;
            error_set(&error, "an ill-formed %s was ignored", method);
            client_log(&session->workspace.client, MESSAGE_WARNING, error.message);
        }
    }
}

void methods_receive(Session *session, FileContents body) {
    Client *client = &session->workspace.client;
    Error error;
    json_object *message = json_parse("the message", body.data, body.size, &error);
    const char *method = json_object_get_string(json_find(message, "method", json_type_string));
    json_object *parameters = json_find(message, "params", json_type_object);
    json_object *id = json_find(message, "id", json_type_int);
    id = id ? id : json_find(message, "id", json_type_string);
    if (!message) {
        client_refuse(client, NULL, RPC_PARSE_ERROR, error.message);
    } else if (method && id) {
        take_request(session, id, method, parameters);
    } else if (method && !json_has(message, "id")) {
        take_notification(session, method, parameters);
    } else if (!json_has(message, "result") && !json_has(message, "error")) {
        client_refuse(client, id, RPC_INVALID_REQUEST,
                      "this is no request, notification or answer");
    }
    json_object_put(message);
}
