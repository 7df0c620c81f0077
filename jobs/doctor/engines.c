// Trials of heddle's own commands, each in a new process, on the examples of its rules.
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "core/installation.h"
#include "jobs/doctor/trials.h"

static bool copy_example(Trial *trial, const char *name) {
    FileContents example;
    Error error;
    const char *path = installed_file(trial->arena, path_join(trial->arena, "rules", name));
    return file_read(trial->arena, path, &example, &error)
               ? trial_write(trial, name, example.data)
               : trial_conclude(trial, false, "%s", error.message);
}

bool try_files(Trial *trial) {
    static const char *const needed[] = {
        "libheddle-rt.a",  "libheddle-model.a",    "libheddle-peer.so", "wrapped",
        "gcc.specs",       "standins.c",           "model/model.h",     "include/stdatomic.h",
        "public/heddle.h", "libheddle-overlay.so", "bytewise.c",
    };
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        const char *path = installed_file(trial->arena, needed[i]);
        if (!file_exists(path)) {
            return trial_conclude(trial, false, "%s is missing", path);
        }
    }
    // Settings of its own keep out any that lie above the folder.
    return trial_write(trial, "heddle.json", "{}\n") && copy_example(trial, "data-race.c") &&
           copy_example(trial, "data-race.fixed.c") && copy_example(trial, "deadlock.c") &&
           trial_conclude(trial, true, "%s", installed_file(trial->arena, "."));
}

bool try_check(Trial *trial) {
    return trial_run(trial, 1, "[data-race", trial->heddle, "check", "data-race.c") &&
           trial_conclude(trial, true, "found a race");
}

bool try_graphviz(Trial *trial) {
    return trial_run(trial, 1, "[deadlock", trial->heddle, "check", "deadlock.c", "--graphs",
                     "graphs") &&
           (file_exists(path_join(trial->arena, trial->folder, "graphs/lock-order.svg"))
                ? trial_conclude(trial, true, "drew a graph")
                : trial_conclude(trial, false, "no picture was written"));
}

bool try_runtime(Trial *trial) {
    return trial_run(trial, 0, "", trial->heddle, "cc", "data-race.c", "-o", "race") &&
           trial_run(trial, 0, "", trial->heddle, "record", "--exec", "./race", "-o", "trace") &&
           trial_conclude(trial, true, "built a program, and recorded it");
}

bool try_confirm(Trial *trial) {
    return trial_run(trial, 1, "[data-race, confirmed]", trial->heddle, "confirm", "--runs", "2",
                     "data-race.c") &&
           trial_conclude(trial, true, "replayed the race");
}

bool try_verify(Trial *trial) {
    return trial_run(trial, 0, "is proved", trial->heddle, "verify", "--timeout", "100", "--memory",
                     "1000", "data-race.fixed.c") &&
           trial_conclude(trial, true, "proved its repair");
}

bool try_path(Trial *trial) {
    static const char *const names[] = {"heddle", "heddle-cc"};
    Arena *arena = trial->arena;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *found = path_find_program(arena, names[i]);
        if (!found || !same_string(path_resolve(arena, found), trial->heddle)) {
            return trial_conclude(trial, false, "`%s` is %s, while this one is in %s", names[i],
                                  found ? found : "not in PATH",
                                  path_directory(arena, trial->heddle));
        }
    }
    return trial_conclude(trial, true, "%s", trial->heddle);
}
