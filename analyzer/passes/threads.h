// The threads of a program: one for each way in, and one for each spawn site and what it starts.
//
// Invariant: a Thread stands for all that its site starts. Whether two of those can run at once is
// for overlap.h to say.
#pragma once

#include "analyzer/passes/paths.h"

typedef enum {
    THREAD_MAIN,
    THREAD_CALLERS, // Whoever calls a library's exported functions.
    THREAD_SPAWNED,
    THREAD_HANDLER, // Of a signal.
} ThreadKind;

typedef struct {
    ThreadKind kind;
    uint32_t index; // In Threads.items.
    ContextVec entries;
    Point spawn;  // Of a spawned thread or a handler.
    bool is_lazy; // Started on first use, behind a test that none runs yet.
} Thread;

typedef Vec(Thread *) ThreadVec;

typedef struct {
    ThreadVec items;
    ThreadVec *of_handle; // By object.
} Threads;

Threads *threads_find(Arena *arena, const EntryVec *entries, const Memory *memory,
                      const Contexts *contexts);
// The thread that a spawn starts in one of its callees.
const Thread *threads_started(const Threads *threads, Point spawn, const Context *callee);
// Its entry function, or the function that a trampoline runs for it.
const char *thread_name(const Thread *thread);
// The call that starts it, outside any wrapper; unknown for a thread that nothing starts.
Location thread_origin(const Thread *thread);
