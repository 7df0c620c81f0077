// A small process that ends process groups once heddle is gone, however it goes.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

typedef struct {
    pid_t pid;
    int orders;
} Guardian;

bool guardian_start(Guardian *guardian, Error *error);
void guardian_watch(const Guardian *guardian, pid_t group);
// Call it before the group's leader is reaped, while its id can't be another's.
void guardian_forget(const Guardian *guardian, pid_t group);
// Ends the groups that are still watched, and then the guardian.
void guardian_stop(Guardian *guardian);
