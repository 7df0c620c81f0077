// Binary decision diagrams, through BuDDy, of which a process has only one.
//
// A result stays alive until the scope around it is left; dd_keep holds it for longer. When nodes
// or time run out, the work is abandoned where it stands, so it must allocate only in arenas that
// its caller can find.
#pragma once

#include <bdd.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

enum {
    DD_FALSE = 0,
    DD_TRUE = 1,
};

typedef enum {
    DD_FINISHED,
    DD_OUT_OF_NODES,
    DD_OUT_OF_TIME,
} DiagramsEnd;

typedef struct {
    uint64_t megabytes;
    double deadline;
} DiagramsBudget;

// No diagram outlives this. `*peak` receives the size that the table of nodes grew to.
DiagramsEnd dd_run(uint32_t variable_count, DiagramsBudget budget, void (*work)(void *context),
                   void *context, uint64_t *peak);
void dd_check_time(void);

uint32_t dd_enter(void);
void dd_leave(uint32_t scope);
// The same, but the result lives on in the scope outside.
BDD dd_leave_with(uint32_t scope, BDD result);
BDD dd_keep(BDD diagram);
void dd_release(BDD diagram);

BDD dd_not(BDD diagram);
BDD dd_and(BDD left, BDD right);
BDD dd_or(BDD left, BDD right);
BDD dd_xor(BDD left, BDD right);
BDD dd_same(BDD left, BDD right);
BDD dd_without(BDD left, BDD right);
BDD dd_choose(BDD condition, BDD then, BDD other);
BDD dd_exists(BDD diagram, BDD variables);
BDD dd_exists_and(BDD left, BDD right, BDD variables);
BDD dd_rename(BDD diagram, bddPair *names);
// One assignment, in which the variables that are free are false.
BDD dd_pick(BDD diagram, BDD variables);
// Of the assignments to those variables, which must be all that the diagram has.
double dd_count(BDD diagram, BDD variables);
// Sorts the variables.
BDD dd_set(IndexVec *variables);
