// Claims: locks that a program makes from a variable and a mutex. A thread finds the variable free
// and marks it busy in one critical section, or waits until it shows its turn, and later writes it
// back. Readers count themselves in a variable that the writer's test includes.
//
// Invariant: a variable is a claim only if some function takes it and then gives it back, so a
// mailbox that one thread fills and another empties is none.
#pragma once

#include "analyzer/passes/holdings.h"

typedef struct Claims Claims;

Claims *claims_find(Arena *arena, const Outlines *outlines, const Contexts *contexts);
// Whether the event takes a claim or gives one back; `is_release` in the hold tells which.
bool claims_step(const Claims *claims, Point point, Hold *hold);
