#include "witness/run/debugger.h"

#include <ctype.h>

#include "base/path.h"
#include "base/words.h"

static bool is_identifier(const char *name) {
    for (const char *letter = name; letter && *letter; letter++) {
        if (!isalnum((unsigned char)*letter) && *letter != '_') {
            return false;
        }
    }
    return name && *name;
}

static void add_command(Arena *arena, StringVec *words, const char *command) {
    vec_push(arena, words, "-ex");
    vec_push(arena, words, command);
}

bool debugger_wrap(Arena *arena, const char *function, ProcessSpec *spec, Error *error) {
    if (!path_find_program(arena, "gdb")) {
        return fail(error, "--gdb needs gdb, which is not in PATH; on Debian, install `gdb`");
    }
    if (spec->input) {
        return fail(error, "--gdb can't run a program that reads a file as its standard input");
    }
    StringVec words = {0};
    words_split(arena, "gdb -q", &words);
    add_command(arena, &words, "set print thread-events off");
    add_command(arena, &words, "handle SIGUSR1 SIGUSR2 SIGHUP SIGTERM SIG32 nostop noprint pass");
    add_command(arena, &words, "run");
    add_command(arena, &words, "info threads");
    if (is_identifier(function)) {
        add_command(arena, &words, arena_printf(arena, "frame function %s", function));
    }
    vec_push(arena, &words, "--args");
    vec_append(arena, &words, &spec->arguments);
    spec->arguments = words;
    spec->inherit_input = spec->is_interactive = true;
    spec->output = OUTPUT_TO_STDERR;
    spec->timeout = 0;
    return true;
}
