#include "tests/faults/trial.h"

#include <json-c/json.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/strays.h"
#include "base/words.h"

#define OLD_OUTPUT "what the user had before\n"

enum {
    STRAY_SECONDS = 1
};

static const char *contents_of(Arena *arena, const char *path) {
    FileContents contents;
    return file_read(arena, path, &contents, &(Error){0}) ? contents.data : "";
}

static void start_afresh(const Subject *subject) {
    directory_remove("heddle-out");
    directory_remove("graphs");
    directory_remove("model");
    Error error;
    if (!directory_create("model", &error) ||
        !file_write(subject_output(subject), OLD_OUTPUT, strlen(OLD_OUTPUT), &error)) {
        give_up(error.message);
    }
}

static bool is_normal(const Subject *subject, const Ending *ending) {
    return ending->status == subject->status && strstr(ending->text, subject->result);
}

Census trial_census(Arena *arena, const Rig *rig, const Subject *subject) {
    start_afresh(subject);
    memset(rig->plan, 0, sizeof *rig->plan);
    Running run = run_start(arena, rig, subject->words, true);
    Ending ending = run_finish(arena, &run);
    if (!is_normal(subject, &ending)) {
        give_up(arena_printf(arena, "%s fails without a fault:\n%s", subject->name, ending.text));
    }
    return (Census){*rig->plan, ending.seconds, contents_of(arena, subject_output(subject))};
}

static bool is_output_whole(Arena *arena, const Rig *rig, const Subject *subject,
                            const Census *census) {
    const char *text = contents_of(arena, subject_output(subject));
    switch (subject->output) {
    case OUTPUT_SARIF: {
        json_object *log = json_tokener_parse(text);
        bool is_whole = json_object_object_get(log, "runs");
        json_object_put(log);
        return is_whole;
    }
    case OUTPUT_TRACE: // It has a checksum.
        return run_plainly(arena, rig, "witness -j1 out.trace --out-dir given").status != 2;
    case OUTPUT_MODEL:
        break;
    }
    return same_string(text, census->output);
}

static bool names_cause(Arena *arena, const Blow *blow, const Ending *ending) {
    StringVec causes = {0};
    words_split(arena, blow->causes, &causes);
    vec_each(cause, &causes) {
        if (strstr(ending->text, *cause)) {
            return true;
        }
    }
    return false;
}

static const char *judge_ending(Arena *arena, const Subject *subject, const Blow *blow,
                                const Ending *ending) {
    if (ending->hung) {
        return "it hung";
    }
    if (ending->signal) {
        return ending->signal == blow->signal
                   ? NULL
                   : process_describe_end(arena, PROCESS_SIGNALLED, ending->signal);
    }
    if (is_normal(subject, ending)) {
        return NULL;
    }
    if (ending->status == 0 || ending->status > 3) {
        return process_describe_end(arena, PROCESS_EXITED, ending->status);
    }
    return names_cause(arena, blow, ending) ? NULL : "no message names the cause";
}

static const char *judge_output(Arena *arena, const Rig *rig, const Subject *subject,
                                const Census *census, const Ending *ending) {
    if (same_string(contents_of(arena, subject_output(subject)), OLD_OUTPUT)) {
        return is_normal(subject, ending) ? "it wrote no output, and did not say so" : NULL;
    }
    return is_output_whole(arena, rig, subject, census) ? NULL : "its output is damaged";
}

static bool leaves_strays(Arena *arena, const IndexVec *known) {
    double deadline = clock_seconds() + STRAY_SECONDS;
    while (strays_are_running(known) && clock_seconds() < deadline) {
        usleep(2000);
    }
    bool any_runs = strays_are_running(known);
    strays_end(arena, known);
    return any_runs;
}

static const char *judge_next_run(Arena *arena, const Rig *rig, const Subject *subject,
                                  const char **text) {
    Ending next = run_plainly(arena, rig, subject->words);
    if (!is_normal(subject, &next)) {
        *text = next.text;
        return "the next run fails";
    }
    if (file_exists("heddle-out") && !file_exists("heddle-out/.gitignore")) {
        return "heddle-out is left without its .gitignore";
    }
    return NULL;
}

Verdict trial_run(Arena *arena, const Rig *rig, const Subject *subject, const Census *census,
                  const Blow *blow) {
    start_afresh(subject);
    IndexVec known = strays_expect(arena);
    Running run = run_start(arena, rig, subject->words, true);
    Verdict verdict = {(blow->signal || blow->twin) && !run_await(&run, blow->delay)};
    if (verdict.has_struck && blow->signal) {
        kill(run.pid, blow->signal);
    } else if (verdict.has_struck) {
        Ending twin = run_plainly(arena, rig, blow->twin->words);
        verdict.complaint = is_normal(blow->twin, &twin) ? NULL : "the second heddle fails";
        verdict.text = twin.text;
    }
    Ending ending = run_finish(arena, &run);
    bool has_strays = leaves_strays(arena, &known);
    verdict.is_absorbed = is_normal(subject, &ending);
    verdict.has_struck |= rig->plan->has_struck || (rig->plan->size_limit && !verdict.is_absorbed);
    if (!verdict.has_struck || verdict.complaint) {
        return verdict;
    }
    verdict.text = ending.text;
    const char *complaint =
        has_strays ? "it left a process running" : judge_ending(arena, subject, blow, &ending);
    complaint = complaint ? complaint : judge_output(arena, rig, subject, census, &ending);
    verdict.complaint = complaint ? complaint : judge_next_run(arena, rig, subject, &verdict.text);
    return verdict;
}
