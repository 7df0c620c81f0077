// The trials of `heddle doctor`. Each returns whether its part worked, and sets `detail`.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

typedef struct {
    Arena *arena;
    const char *folder; // Scratch, where all trials run.
    const char *heddle, *compiler;
    const char *detail;
} Trial;

// Other programs and libraries.
bool try_compiler(Trial *trial);
bool try_z3(Trial *trial);
bool try_spin(Trial *trial);
bool try_tcc(Trial *trial);
bool try_curl(Trial *trial);
bool try_git(Trial *trial);
bool try_make(Trial *trial);
// heddle itself.
bool try_files(Trial *trial);
bool try_check(Trial *trial);
bool try_graphviz(Trial *trial);
bool try_runtime(Trial *trial);
bool try_confirm(Trial *trial);
bool try_verify(Trial *trial);
bool try_path(Trial *trial);

// Runs a command in the folder, which must exit with `status` and print `wanted`. `detail` becomes
// the first line of its output, or else what went wrong.
bool trial_run_words(Trial *trial, int status, const char *wanted, const char *const words[]);
#define trial_run(trial, status, wanted, ...) \
    trial_run_words((trial), (status), (wanted), (const char *const[]){__VA_ARGS__, NULL})
bool trial_write(Trial *trial, const char *name, const char *text);
// Sets `detail`, and returns `has_worked`.
bool trial_conclude(Trial *trial, bool has_worked, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
