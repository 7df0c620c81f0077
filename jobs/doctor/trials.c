#include "jobs/doctor/trials.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"

enum {
    TRIAL_SECONDS = 120,
    LONGEST_OUTPUT = 1 << 20,
    LONGEST_QUOTE = 300,
};

bool trial_conclude(Trial *trial, bool has_worked, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    trial->detail = arena_vprintf(trial->arena, format, arguments);
    va_end(arguments);
    return has_worked;
}

bool trial_write(Trial *trial, const char *name, const char *text) {
    Error error;
    return file_write(path_join(trial->arena, trial->folder, name), text, strlen(text), &error) ||
           trial_conclude(trial, false, "%s", error.message);
}

// The first line that speaks of an error, or else the first.
static const char *telling_line(Arena *arena, const char *text, bool has_failed) {
    const char *start = has_failed ? strstr(text, "error") : NULL;
    for (start = start ? start : text; start > text && start[-1] != '\n';) {
        start--;
    }
    size_t length = strcspn(start, "\n");
    return arena_strndup(arena, start, length < LONGEST_QUOTE ? length : LONGEST_QUOTE);
}

bool trial_run_words(Trial *trial, int status, const char *wanted, const char *const words[]) {
    Arena *arena = trial->arena;
    if (!strchr(words[0], '/') && !path_find_program(arena, words[0])) {
        return trial_conclude(trial, false, "`%s` is not in PATH", words[0]);
    }
    ProcessSpec spec = {
        .directory = trial->folder, .timeout = TRIAL_SECONDS, .output_limit = LONGEST_OUTPUT};
    for (size_t i = 0; words[i]; i++) {
        vec_push(arena, &spec.arguments, words[i]);
    }
    vec_push(arena, &spec.environment, arena_printf(arena, "HEDDLE_CC=%s", trial->compiler));
    ProcessResult result;
    Error error;
    if (!process_run(arena, &spec, &result, &error)) {
        return trial_conclude(trial, false, "%s", error.message);
    }
    const char *output = text_string(&result.output);
    bool has_ended_well = result.end == PROCESS_EXITED && result.code == status;
    if (has_ended_well && strstr(output, wanted)) {
        return trial_conclude(trial, true, "%s", telling_line(arena, output, false));
    }
    const char *said =
        telling_line(arena, result.errors.length ? text_string(&result.errors) : output, true);
    return trial_conclude(trial, false, "`%s` %s%s%s", path_base_name(words[0]),
                          has_ended_well ? "did not give the right answer"
                                         : process_describe_end(arena, result.end, result.code),
                          said[0] ? ": " : "", said);
}
