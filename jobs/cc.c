#include "jobs/cc.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "core/project/compiler.h"
#include "witness/run/instrument.h"

void job_cc(Arena *arena, const char *compiler, const StringVec *arguments, Error *error) {
    Toolchain toolchain;
    StringVec command;
    if (toolchain_find(arena, compiler_choose(compiler), &toolchain, error) &&
        toolchain_command(arena, &toolchain, arguments, &command, error)) {
        vec_push(arena, &command, NULL);
        execvp(command.items[0], (char *const *)command.items);
        error_set(error, "%s: cannot run: %s", command.items[0], strerror(errno));
    }
}
