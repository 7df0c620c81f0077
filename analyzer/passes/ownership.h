// Ownership: by what right a thread touches memory that other threads can reach too.
//
// Invariant: TENURE_FRESH, TENURE_MAKER and TENURE_ARGUMENT follow from how the address is
// computed. The other two recognise idioms, and so may only lower the confidence of a finding.
#pragma once

#include "analyzer/passes/contexts.h"

// In rising order of strength.
typedef enum {
    TENURE_NONE,
    TENURE_TICKET,   // An element whose index the thread drew from a counter.
    TENURE_ARGUMENT, // What the thread's own argument points to or selects.
    TENURE_MAKER,    // The thread's own variable or allocation, which it has published.
    TENURE_TAKEN,    // Removed from a container, or about to be put in one.
    TENURE_FRESH,    // Not yet published.
} Tenure;

// The tenure of each of a function's first parameters, packed.
typedef uint64_t Tenures;
typedef struct Ownership Ownership;

Ownership *ownership_compute(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                             const Contexts *contexts);
Tenure ownership_of_access(Ownership *ownership, const Outline *outline, Tenures on_entry,
                           const Event *access);
// The same for any pointer, as of that event.
Tenure ownership_of_pointer(Ownership *ownership, const Outline *outline, Tenures on_entry,
                            const Event *event, const Term *pointer);
// Whether the function has only just put the object that it accesses where another thread may take
// it.
bool ownership_is_handed_on(Ownership *ownership, const Outline *outline, Tenures on_entry,
                            const Event *access);
// Whether a loop that starts threads puts one and the same pointer in this field for each.
bool ownership_field_is_common(const Ownership *ownership, const Field *field);
// Whether the function replaces the pointer that it has loaded by one that it finds from there.
bool ownership_moves_on(const Ownership *ownership, const Outline *outline, const Term *load);
// The tenures with which a call or a spawn enters `callee`.
Tenures ownership_for_callee(Ownership *ownership, const Outline *outline, Tenures on_entry,
                             const Event *call, const Outline *callee);
// Only those on which the two agree.
Tenures tenures_common(Tenures left, Tenures right);
// Whether each run of the spawn passes its thread something else.
bool ownership_passes_own(Ownership *ownership, const Context *context, Tenures on_entry,
                          const Event *spawn);
const char *tenure_name(Tenure tenure);
// Prints what each function publishes and returns.
void ownership_dump(const Ownership *ownership, FILE *out);
