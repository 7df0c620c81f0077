#include "mc/spin/pan.h"

#include <signal.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/process.h"
#include "base/words.h"

enum {
    GRACE_SECONDS = 3, // For a search that is too busy in one step to see that its time is up.
    TRAIL_SECONDS = 120,
    LONGEST_OUTPUT = 1 << 30,
    QUOTED_OUTPUT = 400,
};

static void show_progress(void *context, const Text *output) {
    size_t tail = output->length < 200 ? output->length : 200;
    const char *last = NULL;
    for (const char *at = output->data + output->length - tail; (at = strstr(at, "@progress "));
         at++) {
        last = strchr(at, '\n') ? at : last;
    }
    if (last) {
        char *end = NULL;
        unsigned long long states = strtoull(strchr(last, ' '), &end, 10);
        progress_update(context, "searching: %llu states, %llu MB", states,
                        strtoull(end, NULL, 10) >> 20);
    }
}

static ProcessSpec command_of(Arena *arena, const PanSpec *spec, const char *scratch,
                              const char *flags) {
    ProcessSpec command = {.directory = scratch, .output_limit = LONGEST_OUTPUT};
    vec_push(arena, &command.arguments, spec->executable);
    if (spec->peers) {
        vec_push(arena, &command.environment, peer_cache_variable(spec->peers));
    }
    words_split(arena,
                arena_printf(arena, "-n -E -m%llu %s", (unsigned long long)spec->depth, flags),
                &command.arguments);
    return command;
}

static void set_limit(Arena *arena, ProcessSpec *command, const char *name, double value) {
    vec_push(arena, &command->environment,
             arena_printf(arena, "HEDDLE_%s=%.0fe-3", name, value * 1000));
}

StringVec pan_read_output(Arena *arena, PanResult *result) {
    StringVec trail_names = {0};
    for (const char *line = result->output; line; line = next_line(line)) {
        char *next = (char *)line + strcspn(line, " \n");
        if (starts_with(line, "@guess ")) {
            int kind = (int)strtol(next, &next, 10);
            vec_push(arena, &result->wrong_guesses,
                     (WrongGuess){kind, (uint32_t)strtoul(next, NULL, 10)});
        } else if (starts_with(line, "@traffic ")) {
            int kind = (int)strtol(next, &next, 10);
            vec_push(arena, &result->traffic, (SiteNews){kind, (uint32_t)strtoul(next, NULL, 10)});
        } else if (starts_with(line, "@frozen")) {
            result->is_frozen = true;
        } else if (starts_with(line, "@hits ")) {
            result->cache_hits = strtoull(next, NULL, 10);
        } else if (starts_with(line, "@totals ")) {
            result->figures.states = strtoull(next, &next, 10);
            result->figures.transitions = strtoull(next, &next, 10);
            result->figures.bytes = strtoull(next, &next, 10);
        } else if (starts_with(line, "pan: wrote ")) {
            line += strlen("pan: wrote ");
            vec_push(arena, &trail_names, arena_strndup(arena, line, strcspn(line, "\n")));
        }
    }
    return trail_names;
}

static bool find_end(const ProcessResult *run, PanResult *result) {
    static const struct {
        const char *sign;
        PanEnd end;
    } signs[] = {
        {"VECTORSZ", PAN_VECTOR_TOO_SMALL},     {"max search depth too small", PAN_TOO_DEEP},
        {"@cut depth", PAN_TOO_DEEP},           {"out of memory", PAN_OUT_OF_MEMORY},
        {"-DMEMLIM bound", PAN_OUT_OF_MEMORY},  {"@cut memory", PAN_OUT_OF_MEMORY},
        {"@cut time", PAN_OUT_OF_TIME},         {"@cut states", PAN_OUT_OF_STATES},
        {"@cut patience", PAN_OUT_OF_PATIENCE}, {"Search not completed", PAN_OUT_OF_PATIENCE},
    };
    if (run->end == PROCESS_TIMED_OUT || (run->end == PROCESS_SIGNALLED && run->code == SIGKILL)) {
        result->end = run->end == PROCESS_TIMED_OUT ? PAN_OUT_OF_TIME : PAN_KILLED;
        return true;
    }
    for (size_t i = 0; run->end == PROCESS_EXITED && i < COUNT_OF(signs); i++) {
        if (strstr(result->output, signs[i].sign)) {
            result->end = signs[i].end;
            return true;
        }
    }
    return run->end == PROCESS_EXITED && strstr(result->output, "errors: ") &&
           strstr(result->output, "@totals ");
}

static bool can_mend(const Model *model, const PanResult *result) {
    vec_each(guess, &result->wrong_guesses) {
        if (guess->kind != GUESS_THREADS || model->thread_room < model->most_threads) {
            return true;
        }
    }
    return false;
}

static bool search(Arena *arena, const ModelFolder *folder, const PanSpec *spec,
                   const char *scratch, PanResult *result, Error *error) {
    const char *seeding =
        spec->seed ? arena_printf(arena, " -RS%u -h%u", spec->seed, spec->seed % 100) : "";
    ProcessSpec command =
        command_of(arena, spec, scratch,
                   arena_printf(arena, "-e -c%u -w%u%s%s", spec->most_faults, spec->table_bits,
                                folder->model->checks_cycles ? " -a" : "", seeding));
    set_limit(arena, &command, "STATES", (double)spec->states);
    set_limit(arena, &command, "PATIENCE", (double)spec->patience);
    set_limit(arena, &command, "MEGABYTES", (double)spec->megabytes);
    set_limit(arena, &command, "SECONDS", spec->seconds);
    command.timeout = spec->seconds > 0 ? spec->seconds + GRACE_SECONDS : 0;
    command.listener = show_progress;
    command.context = spec->progress;
    ProcessResult run;
    unsigned revision = spec->peers ? peer_cache_revision(spec->peers) : 0;
    if (!process_run(arena, &command, &run, error) ||
        (spec->peers && !peer_cache_check(spec->peers, error))) {
        return false;
    }
    *result = (PanResult){.output = text_string(&run.output),
                          .is_stale = spec->peers && peer_cache_revision(spec->peers) != revision};
    StringVec trail_names = pan_read_output(arena, result);
    if (!find_end(&run, result) || strstr(result->output, "cannot create")) {
        return fail(error, "%s: the verifier %s; it printed:\n%s%s", spec->executable,
                    process_describe_end(arena, run.end, run.code), text_string(&run.errors),
                    result->output + (run.output.length > QUOTED_OUTPUT
                                          ? run.output.length - QUOTED_OUTPUT
                                          : 0));
    }
    bool is_final = !spec->skips_trails && !result->is_stale &&
                    result->end != PAN_VECTOR_TOO_SMALL && !can_mend(folder->model, result);
    for (uint32_t i = 0; is_final && i < trail_names.count && !interrupt_pending(); i++) {
        // -A, because a path may pass faults that were met before.
        command = command_of(arena, spec, scratch, "-w10 -A -S -r");
        vec_push(arena, &command.arguments, trail_names.items[i]);
        command.timeout = TRAIL_SECONDS;
        if (!process_run(arena, &command, &run, error)) {
            return false;
        }
        if (run.end == PROCESS_SIGNALLED && run.code == SIGKILL) {
            return fail(error, "%s: the verifier was ended by SIGKILL as it retraced a path",
                        spec->executable);
        }
        vec_push(arena, &result->trails,
                 trail_parse(arena, folder->model, text_string(&run.output)));
    }
    return true;
}

bool pan_run(Arena *arena, const ModelFolder *folder, const PanSpec *spec, PanResult *result,
             Error *error) {
    interrupt_hold();
    const char *scratch = directory_create_scratch(arena, folder->folder, error);
    bool done = scratch && search(arena, folder, spec, scratch, result, error);
    if (scratch) {
        directory_remove(scratch);
    }
    interrupt_release();
    return done;
}
