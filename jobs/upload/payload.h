// The SARIF file as GitHub's API takes it: with its category, gzipped, and in base 64.
#pragma once

#include "jobs/upload/upload.h"

typedef struct {
    const char *encoded;
    size_t results, compressed_size;
} Payload;

// Fails if the file breaks a limit of GitHub's. The file itself is not changed.
bool payload_prepare(const UploadRequest *request, Report *report, Payload *payload, Error *error);
