// Cuts the stream from an editor into messages, by their Content-Length headers.
//
// Invariant: a wrong header costs at most its own message. What precedes a header is dropped.
#pragma once

#include "base/file.h"
#include "base/text.h"

// Starts as `(Framing){.buffer.arena = arena}`.
typedef struct {
    Text buffer;
    size_t taken;
} Framing;

void framing_add(Framing *framing, const char *bytes, size_t count);
// Gives the next whole body, if there is one. It ends with no NUL, and is valid until the next add.
bool framing_next(Framing *framing, FileContents *body);
