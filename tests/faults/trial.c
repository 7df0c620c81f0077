#include "tests/faults/trial.h"

#include <dirent.h>
#include <json-c/json.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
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

static void write_text(const char *path, const char *text) {
    Error error;
    if (!file_write(path, text, strlen(text), &error)) {
        give_up(error.message);
    }
}

static const char *old_output(Arena *arena, const Subject *subject) {
    return subject->output == OUTPUT_SOURCE ? contents_of(arena, "deadlock.c") : OLD_OUTPUT;
}

static void start_afresh(Arena *arena, const Subject *subject) {
    directory_remove("heddle-out");
    directory_remove("graphs");
    directory_remove("model");
    if (subject->output == OUTPUT_MODEL) {
        // `extract` replaces only what it has listed as its own.
        unsigned long long hash = hash_bytes(OLD_OUTPUT, strlen(OLD_OUTPUT), 0);
        directory_create("model", &(Error){0});
        write_text("model/.heddle-model",
                   arena_printf(arena, "heddle-model 1\n%016llx model.pml\n", hash));
    }
    write_text(subject_output(subject), old_output(arena, subject));
}

static bool is_normal(const Subject *subject, const Ending *ending) {
    return ending->status == subject->status && strstr(ending->text, subject->result);
}

Census trial_census(Arena *arena, const Rig *rig, const Subject *subject) {
    start_afresh(arena, subject);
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
    case OUTPUT_SOURCE: // If a fault fails the first edit, another may pass.
        return run_plainly(arena, rig, "check -j1 mine.c --out-dir given").status == 0;
    case OUTPUT_MODEL:
    case OUTPUT_NONE:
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
    if (same_string(contents_of(arena, subject_output(subject)), old_output(arena, subject))) {
        return is_normal(subject, ending) && subject->output != OUTPUT_NONE
                   ? "it wrote no output, and did not say so"
                   : NULL;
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

static int is_entry(const struct dirent *entry) {
    return !same_string(entry->d_name, ".") && !same_string(entry->d_name, "..");
}

// Covers names and contents, but not what is random in the name of a scratch file.
static uint64_t hash_tree(Arena *arena, const char *path) {
    const char *name = path_base_name(path);
    bool is_scratch = starts_with(name, "scratch-") || ends_with(name, ".tmp");
    uint64_t hash = hash_string(is_scratch ? "" : name, 0);
    FileContents contents;
    if (file_read(arena, path, &contents, &(Error){0})) {
        return hash_bytes(contents.data, contents.size, hash);
    }
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_entry, alphasort);
    for (int i = 0; i < count; i++) {
        hash = hash_combine(hash, hash_tree(arena, path_join(arena, path, entries[i]->d_name)));
        free(entries[i]);
    }
    free(entries);
    return hash_combine(hash, count);
}

static const char *judge_next_run(Arena *arena, const Rig *rig, const Subject *subject,
                                  const char **text) {
    uint64_t state = hash_combine(hash_tree(arena, "heddle-out"), hash_tree(arena, "model"));
    state = hash_combine(state, hash_tree(arena, "graphs"));
    state = hash_string(subject->name, state);
    if (memo_find(rig->sound_states, state)) {
        return NULL;
    }
    if (subject->output == OUTPUT_SOURCE) {
        write_text(subject_output(subject), old_output(arena, subject));
    }
    Ending next = run_plainly(arena, rig, subject->words);
    if (!is_normal(subject, &next)) {
        *text = next.text;
        return "the next run fails";
    }
    if (file_exists("heddle-out") && !file_exists("heddle-out/.gitignore")) {
        return "heddle-out is left without its .gitignore";
    }
    memo_add(rig->arena, rig->sound_states, state);
    return NULL;
}

Verdict trial_run(Arena *arena, const Rig *rig, const Subject *subject, const Census *census,
                  const Blow *blow) {
    start_afresh(arena, subject);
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
