#include "core/project/compiler.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "core/installation.h"

enum {
    PREPROCESS_SECONDS = 8,
    MOST_COMPLAINTS = 3,
    LONGEST_COMPLAINT = 400
};

#define PREPROCESS_OUTPUT_LIMIT ((size_t)128 << 20)
#define PREPROCESS_MEMORY_LIMIT ((size_t)1536 << 20)

const char *compiler_choose(const char *named) {
    const char *chosen = named ? named : getenv("HEDDLE_CC");
    return chosen && chosen[0] ? chosen : "cc";
}

bool compiler_check_present(Arena *arena, const char *compiler, Error *error) {
    return path_find_program(arena, compiler) ||
           fail(error,
                "cannot find the C compiler `%s`; install gcc or clang, or name one with "
                "--cc or HEDDLE_CC",
                compiler);
}

bool compiler_lacks_room(const char *complaint) {
    return strstr(complaint, "No space left") || strstr(complaint, "size limit") ||
           strstr(complaint, "File too large") || strstr(complaint, "quota exceeded");
}

static bool is_complaint(const char *line) {
    return strstr(line, "error") || strstr(line, "undefined reference") ||
           strstr(line, "multiple definition") || strstr(line, "cannot find") ||
           strstr(line, "out of memory") || compiler_lacks_room(line);
}

const char *compiler_complaint(Arena *arena, const ProcessResult *result) {
    StringVec complaints = {0};
    const char *next = text_string(&result->errors);
    while (*next && complaints.count < MOST_COMPLAINTS) {
        size_t length = strcspn(next, "\n");
        const char *line =
            arena_strndup(arena, next, length < LONGEST_COMPLAINT ? length : LONGEST_COMPLAINT);
        if (line[0] != ' ' && is_complaint(line)) {
            vec_push(arena, &complaints, line);
        }
        next += length + (next[length] == '\n');
    }
    if (complaints.count == 0) {
        return arena_printf(arena, "the compiler %s",
                            process_describe_end(arena, result->end, result->code));
    }
    return strings_join(arena, &complaints, "\n  ");
}

// Takes what `-v` said off the front of the compiler's messages.
static StringVec take_search_path(Arena *arena, Text *errors) {
    static const char last_line[] = "End of search list.\n";
    StringVec folders = {0};
    const char *end = strstr(text_string(errors), last_line);
    if (!end) {
        return folders;
    }
    for (const char *line = errors->data; line < end; line += strcspn(line, "\n") + 1) {
        const char *line_end = line + strcspn(line, "\n");
        const char *quote = memchr(line, '"', (size_t)(line_end - line));
        if (starts_with(line, "ignoring ") && quote && quote + 1 < line_end) {
            vec_push(arena, &folders,
                     arena_strndup(arena, quote + 1, (size_t)(line_end - quote - 2)));
        } else if (line[0] == ' ' && line[1] != ' ') {
            vec_push(arena, &folders,
                     arena_strndup(arena, line + 1, (size_t)(line_end - line - 1)));
        }
    }
    *errors = (Text){.arena = arena};
    text_add(errors, end + strlen(last_line));
    return folders;
}

bool compiler_preprocess(Arena *arena, const char *compiler, const Unit *unit, FileContents *text,
                         Error *error) {
    return compiler_trace_includes(arena, compiler, unit, text, NULL, error);
}

bool compiler_trace_includes(Arena *arena, const char *compiler, const Unit *unit,
                             FileContents *text, StringVec *search_path, Error *error) {
    if (ends_with(unit->path, ".i")) {
        return overlay_read(unit->overlay, arena, unit->path, text, error);
    }
    ProcessSpec spec = {
        .directory = unit->directory,
        .timeout = PREPROCESS_SECONDS,
        .output_limit = PREPROCESS_OUTPUT_LIMIT,
        .memory_limit = PREPROCESS_MEMORY_LIMIT,
    };
    const char *const opening[] = {compiler,
                                   "-E",
                                   "-w",
                                   "-U_FORTIFY_SOURCE",
                                   "-D__HEDDLE__",
                                   "-idirafter",
                                   installed_file(arena, "public")};
    for (size_t i = 0; i < COUNT_OF(opening); i++) {
        vec_push(arena, &spec.arguments, opening[i]);
    }
    if (search_path) {
        vec_push(arena, &spec.arguments, "-dI");
        vec_push(arena, &spec.arguments, "-Wp,-v");
    }
    vec_append(arena, &spec.arguments, &unit->flags);
    vec_push(arena, &spec.arguments, unit->path);
    vec_push(arena, &spec.environment, "LC_ALL=C");
    overlay_add_environment(unit->overlay, arena, &spec.environment);

    ProcessResult result;
    if (!process_run(arena, &spec, &result, error)) {
        return fail(error, "%s: %s", path_for_display(arena, unit->path), error->message);
    }
    if (search_path) {
        *search_path = take_search_path(arena, &result.errors);
    }
    bool is_whole =
        process_succeeded(&result) ||
        (result.end == PROCESS_EXITED && !strstr(text_string(&result.errors), "fatal error"));
    *text = (FileContents){is_whole ? text_string(&result.output) : NULL, result.output.length};
    if (!process_succeeded(&result)) {
        return fail(error, "%s: cannot be preprocessed:\n  %s", path_for_display(arena, unit->path),
                    compiler_complaint(arena, &result));
    }
    return true;
}
