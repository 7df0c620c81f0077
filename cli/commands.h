// The table of commands. Help, the manual page and shell completion are all made from it.
#pragma once

#include "cli/command.h"

typedef struct {
    Usage usage;
    Status (*run)(Context *context);
} Command;

extern const Command commands[];
extern const size_t command_count;
