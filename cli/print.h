// The end of a command whose whole output is one text.
#pragma once

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"

static inline Status command_print(Context *context, const char *text) {
    if (!file_write_all(STDOUT_FILENO, "standard output", text, strlen(text), &context->error)) {
        return command_fail(context);
    }
    return STATUS_NOTHING_FOUND;
}
