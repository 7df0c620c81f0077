// What static analysis knows of one variable or field: who touches it, and under which lock.
#pragma once

#include "base/vec.h"
#include "core/location.h"

typedef struct {
    const char *thread; // Its entry function.
    Location started_at;
    bool reads, writes;
    bool is_shared; // At some access, another thread may have the object too.
} VariableUser;

// A macro of heddle.h, and the declaration that it belongs on.
typedef struct {
    Location at; // Of the declared name.
    const char *name;
    const char *subject; // The name, with its record if it is a field.
    const char *macro;   // "HEDDLE_GUARDED_BY(lock)".
    bool is_of_function;
} Annotation;

typedef Vec(Annotation) AnnotationVec;
typedef struct {
    const char *name;    // As declared: "dropped".
    const char *subject; // "struct ring.dropped".
    Location at;
    LocationVec uses;
    Vec(VariableUser) users;
    bool is_lock, is_thread_local;
    bool is_shared, is_written, is_atomic; // The last two are of its shared accesses.
    const char *declared_guard;            // From an annotation, or NULL.

    // The lock that is held at most of the lines that share it, or NULL.
    const char *guard;
    Location guard_at;
    uint32_t guarded_lines, lines;
    LocationVec unguarded; // The first few.
    // What would state the guard in the source: the variable's annotation, then its functions'.
    AnnotationVec annotations;
} Variable;

typedef Vec(Variable) VariableVec;
