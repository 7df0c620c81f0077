// The editor at the other end: what it can do, and how to tell it something.
//
// Each function takes over the JSON that it is given; NULL is JSON's null.
#pragma once

#include "base/json.h"

typedef struct {
    int output;
    bool is_gone; // A write failed.
    bool watches_files, reads_markdown, creates_files;
    uint64_t request_count;
} Client;

typedef enum {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_SUCH_METHOD = -32601,
    RPC_INVALID_PARAMETERS = -32602,
    RPC_NOT_INITIALISED = -32002,
} RpcError;

typedef enum {
    MESSAGE_ERROR = 1,
    MESSAGE_WARNING,
    MESSAGE_INFORMATION,
} MessageType;

// These two only borrow `id`.
void client_answer(Client *client, json_object *id, json_object *result);
void client_refuse(Client *client, json_object *id, RpcError code, const char *message);
void client_notify(Client *client, const char *method, json_object *parameters);
// Its answer is not awaited.
void client_request(Client *client, const char *method, json_object *parameters);
void client_log(Client *client, MessageType type, const char *message);
// In front of the user, and in the log.
void client_show(Client *client, MessageType type, const char *message);

// Whether the keys lead to an array that has the word.
bool json_lists(json_object *object, const char *keys, const char *word);
