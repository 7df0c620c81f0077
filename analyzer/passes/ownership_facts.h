// What each function stores and publishes, from which ownership.c answers its questions.
#pragma once

#include "analyzer/passes/ownership.h"

enum {
    MOST_PARAMETERS = 16,
    MOST_PUBLICATIONS = 8, // Of one value; with more it counts as published everywhere.
    MOST_INPUTS = 8,
    MOST_STEPS = 200, // For one question.
};

// An event after which other threads may be able to reach a value.
typedef struct {
    const Event *event;
    const Term *holder; // The address that it is stored at, or NULL.
    bool spawns;
    uint64_t *reaches; // By block, once asked for.
} Publication;

typedef Vec(Publication) PublicationVec;

// What a function does to the location with a certain symbol.
typedef struct {
    uint32_t last_write; // The index of the event.
    bool gets_new_memory, is_counted, gets_successor;
    const Term *first_load; // Stands for all that read back the new memory.
} Usage;

typedef struct {
    const Outline *outline;
    PublicationVec *publications; // By term.
    Usage **usages;               // By term: for a load, that of its location; else NULL.
    uint32_t published_parameters;
    uint32_t last_spawn;            // The index of the event.
    const Term *returned_parameter; // If all that it returns points into that.
    Tenure returned;
    bool returns_item; // A number that it takes from a queue.
    bool is_complete;
} Facts;

struct Ownership {
    Arena *arena;
    const Outlines *outlines;
    const Wrapper *wrappers;
    const Contexts *contexts;
    Facts *facts; // By function.
    Memo owning_fields, sharing_fields;
    Memo common_fields; // Each turn of some loop stores the same pointer in another record.
    IndexVec pending;
};

bool term_is_nothing(const Term *term);
const Facts *facts_of_callee(const Ownership *ownership, const Event *call);
// Untyped memory from a function without a body is probably new.
bool term_may_be_new(const Term *term);
bool address_is_slot(const Term *address);
// A field owns what it points to if it is only ever given new memory, or a slot of its own.
void ownership_classify_fields(Ownership *ownership, const Outline *outline);

static inline const Usage *facts_usage(const Facts *facts, const Term *term) {
    return facts->usages[term->index];
}

// Whether the function itself put new memory where this load reads, or walks an array of pointers.
bool facts_is_forwarded(const Facts *facts, const Term *load);
const Term *facts_representative(const Facts *facts, const Term *term);
// Gathers all but what the function returns. Its callees should be complete.
Facts *ownership_study(Ownership *ownership, const Outline *outline);
