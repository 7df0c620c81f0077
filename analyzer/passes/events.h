// Adding events to an outline, among them those that stand for a call of a library function.
//
// Invariant: events are added in the order in which they happen within their block.
#pragma once

#include "analyzer/passes/terms.h"

// A call, with its operands as terms.
typedef struct {
    const Instruction *source; // NULL in the outline of a library function itself.
    TermVec arguments;
    const Type *result_type; // NULL if there is no result.
} CallSite;

Event *event_add(TermMaker *maker, EventKind kind, Term *address, const Instruction *source);
// Adds the event that defines `result`.
Event *event_add_producer(TermMaker *maker, EventKind kind, Term *result,
                          const Instruction *source);
// Lets the pointers in an object of `type` at `from` flow to the same places at `to`.
void events_add_copy(TermMaker *maker, Term *to, Term *from, const Type *type);

// Each returns the term of the call's result.
Term *events_add_call(TermMaker *maker, Term *callee, const CallSite *site);
Term *events_add_library_call(TermMaker *maker, const LibraryFunction *function,
                              const CallSite *site);
// For a function that has neither a body nor a row in the table: guesses from its prototype.
Term *events_add_unknown_call(TermMaker *maker, const Function *function, const CallSite *site);
// Calls what was handed to `atexit`.
void events_add_exit_handlers(TermMaker *maker, const Instruction *source);
