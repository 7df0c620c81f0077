#include "vscode/server/client.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/utf8.h"

static json_object *message_with(const char *key, json_object *value) {
    json_object *message = json_object_new_object();
    json_set_string(message, "jsonrpc", "2.0");
    json_object_object_add(message, key, value);
    return message;
}

static void send_message(Client *client, json_object *message) {
    Arena *arena = arena_create();
    const char *body = json_finish(arena, message, false);
    const char *framed = arena_printf(arena, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    Error ignored;
    client->is_gone = client->is_gone ||
                      !file_write_all(client->output, "editor", framed, strlen(framed), &ignored);
    arena_destroy(arena);
}

void client_answer(Client *client, json_object *id, json_object *result) {
    json_object *message = message_with("id", json_object_get(id));
    json_object_object_add(message, "result", result);
    send_message(client, message);
}

void client_refuse(Client *client, json_object *id, RpcError code, const char *message) {
    Arena *arena = arena_create();
    json_object *refusal = message_with("id", json_object_get(id));
    json_object *error = json_set_object(refusal, "error");
    json_object_object_add(error, "code", json_object_new_int(code));
    json_set_string(error, "message", utf8_printable(arena, message));
    send_message(client, refusal);
    arena_destroy(arena);
}

void client_notify(Client *client, const char *method, json_object *parameters) {
    json_object *message = message_with("method", json_object_new_string(method));
    json_object_object_add(message, "params", parameters);
    send_message(client, message);
}

void client_request(Client *client, const char *method, json_object *parameters) {
    json_object *message = message_with("id", json_object_new_uint64(++client->request_count));
    json_set_string(message, "method", method);
    json_object_object_add(message, "params", parameters);
    send_message(client, message);
}

static void tell(Client *client, const char *method, MessageType type, const char *message) {
    Arena *arena = arena_create();
    json_object *parameters = json_object_new_object();
    json_set_number(parameters, "type", type);
    json_set_string(parameters, "message", utf8_printable(arena, message));
    client_notify(client, method, parameters);
    arena_destroy(arena);
}

void client_log(Client *client, MessageType type, const char *message) {
    tell(client, "window/logMessage", type, message);
}

void client_show(Client *client, MessageType type, const char *message) {
    client_log(client, type, message);
    tell(client, "window/showMessage", type, message);
}

bool json_lists(json_object *object, const char *keys, const char *word) {
    json_object *array = json_find(object, keys, json_type_array);
    for (size_t i = 0; i < json_length(array); i++) {
        if (same_string(json_object_get_string(json_object_array_get_idx(array, i)), word)) {
            return true;
        }
    }
    return false;
}
