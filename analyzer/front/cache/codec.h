// A module as bytes, and back. encode.c and decode.c mirror each other, function by function.
//
// Invariant: what is decoded can't be told from what was encoded, so every member of the IR's
// structs is written. The bytes are only for the build of heddle that wrote them.
#pragma once

#include "analyzer/front/module.h"
#include "base/file.h"

// A string or a type is spelled out where it is first used, and is a number from then on.
enum {
    REFERENCE_NULL,
    REFERENCE_NEW,
    REFERENCE_FIRST_KNOWN
};

// The module must not have been linked.
FileContents module_encode(Arena *arena, const Module *module);
// The module lives as long as `arena`, but its strings point into `bytes`. Fails if the bytes end
// early or an id in them is out of range.
bool module_decode(Arena *arena, FileContents bytes, Module *module);
