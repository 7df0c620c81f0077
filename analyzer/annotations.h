// What the attributes of heddle.h, and Clang's for thread safety, say of a declaration.
#pragma once

#include "analyzer/ir/ir.h"

typedef enum {
    SAYS_NOTHING,
    SAYS_GUARDED,
    SAYS_TARGET_GUARDED, // Not the pointer, but what it points to.
    SAYS_REQUIRES,
    SAYS_REQUIRES_SHARED,
    SAYS_EXCLUDES,
    SAYS_ACQUIRES,
    SAYS_ACQUIRES_SHARED,
    SAYS_TRIES, // Its first argument is the result that means success.
    SAYS_RELEASES,
    SAYS_ASSERTS,
    SAYS_UNCHECKED,
    SAYS_ATOMIC,
} Saying;

Saying annotation_saying(const Attribute *attribute);
// The first that says so, or NULL.
const Attribute *annotations_find(const AttributeVec *attributes, Saying saying);
// Whether the function is declared to return with other locks than it was called with, or asks not
// to be checked.
bool annotations_change_locks(const Function *function);
bool program_is_annotated(const Program *program);
