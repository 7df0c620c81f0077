#include "witness/run/centralize.h"

#include "base/process.h"
#include "base/words.h"
#include "runtime/net/net_terms.h"

#define NAME_OF(function) #function " "

enum {
    TOOL_SECONDS = 120
};

static bool run_tool(Arena *arena, StringVec command, Error *error) {
    ProcessResult result;
    if (!process_run(arena, &(ProcessSpec){command, .timeout = TOOL_SECONDS}, &result, error)) {
        return false;
    }
    if (result.end != PROCESS_EXITED) {
        return fail(error, "`%s` %s", command.items[0],
                    process_describe_end(arena, result.end, result.code));
    }
    return process_succeeded(&result) ||
           fail(error, "the sources do not link as one program:\n  %.600s",
                text_string(&result.errors));
}

bool centralize_process(Arena *arena, const StringVec *objects, unsigned process,
                        const char *output, Error *error) {
    StringVec link = {0};
    words_split(arena, "ld -r -d -o", &link);
    vec_push(arena, &link, output);
    vec_append(arena, &link, objects);

    const char *main = process ? arena_printf(arena, "heddle_process_%u", process) : "main";
    StringVec renamed = {0};
    StringVec rename = {0};
    words_split(arena,
                NET_FUNCTIONS(NAME_OF) "fcntl64 dprintf getaddrinfo freeaddrinfo gethostname exit "
                                       "_exit _Exit err errx",
                &renamed);
    words_split(
        arena,
        arena_printf(arena, "objcopy --redefine-sym main=%s -G %s -G heddle_choose", main, main),
        &rename);
    vec_each(name, &renamed) {
        vec_push(arena, &rename,
                 arena_printf(arena, "--redefine-sym=%s=heddle_net_%s", *name, *name));
    }
    vec_push(arena, &rename, output);
    return run_tool(arena, link, error) && run_tool(arena, rename, error);
}
