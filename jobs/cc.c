#include "jobs/cc.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/path.h"
#include "base/text.h"
#include "core/project/compiler.h"
#include "witness/run/instrument.h"

// It should match the C compiler, since the two link their objects together.
static const char *compiler_for_cxx(Arena *arena) {
    const char *named = environment_value("HEDDLE_CXX");
    const char *c_compiler = compiler_choose(NULL);
    const char *clang = strstr(path_base_name(c_compiler), "clang");
    if (named) {
        return named;
    }
    return clang ? arena_printf(arena, "%.*sclang++%s", (int)(clang - c_compiler), c_compiler,
                                clang + strlen("clang"))
                 : "c++";
}

void job_cc(Arena *arena, const char *compiler, bool is_cxx, const StringVec *arguments,
            Error *error) {
    compiler = is_cxx && !compiler ? compiler_for_cxx(arena) : compiler_choose(compiler);
    if (is_cxx && !path_find_program(arena, compiler)) {
        error_set(error,
                  "cannot find the C++ compiler `%s`; install g++ or clang, or name one with --cc "
                  "or HEDDLE_CXX",
                  compiler);
        return;
    }
    Toolchain toolchain;
    StringVec command;
    if (toolchain_find(arena, compiler, &toolchain, error) &&
        toolchain_command(arena, &toolchain, arguments, &command, error)) {
        vec_push(arena, &command, NULL);
        execvp(command.items[0], (char *const *)command.items);
        error_set(error, "%s: cannot run: %s", command.items[0], strerror(errno));
    }
}
