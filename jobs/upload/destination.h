// Which repository, on which server, an upload is for.
//
// Invariant: the server is github.com or one that the user named. A remote can't name it, because a
// checkout's settings may come from anyone.
#pragma once

#include "jobs/upload/upload.h"
#include "jobs/upload/url.h"

typedef struct {
    Url api;
    bool is_server;         // GitHub Enterprise Server, and not github.com or ghe.com.
    const char *repository; // OWNER/NAME, safe in a URL.
    const char *remote;     // git's name for it, or NULL.
} Destination;

bool destination_find(Arena *arena, const UploadRequest *request, Destination *destination,
                      Error *error);
