// The locks that annotations name, as symbols, and whether a function holds one by its own right.
//
// An annotation's lock is a name followed by any of `.field` and `->field`, perhaps after `&` or
// `*`. It stands for the lock itself or for a pointer to it.
#pragma once

#include "analyzer/annotations.h"
#include "analyzer/checks/survey.h"

typedef struct {
    const Symbol *address; // NULL if the text names nothing, or the function has no path to it.
    const Type *type;      // NULL if the text names nothing.
    const Field *field;    // May be NULL.
    const char *text;
} LockPath;

// Where the first name of a lock is looked up, before the globals.
typedef struct {
    const Function *function; // Its parameters.
    const Record *record;     // Its fields,
    const Symbol *object;     // in this object.
} Scope;

typedef struct {
    Survey *survey;
    Interner global_names;
    IndexVec globals; // For each of those names, the first global.
} LockNames;

LockNames lock_names_create(Survey *survey);
// `unit` is whose static variables are preferred.
LockPath lock_path_parse(LockNames *names, Scope scope, uint32_t unit, const char *text);

typedef enum {
    HELD_NOT,
    HELD_SHARED,
    HELD_EXCLUSIVE,
} Holding;

// By the function's own calls and its own annotations, whoever calls it.
Holding lock_path_holding(LockNames *names, Point point, const LockPath *lock);
// As the function would write it: "queue->lock". NULL unless that starts at a parameter or a
// global.
const char *lock_path_spell(Arena *arena, const Program *program, const Function *function,
                            const LockPath *lock);
// The record around the field that an address lies in, as a Scope.
Scope scope_of_field(const Term *field);
// Whether no other thread can see the access: its object is new, or no other thread is running.
bool access_is_exempt(const Survey *survey, Point point);
