// Runs the steps of action.yml as a runner of GitHub Actions would, for tests.
//
// It knows only what that file uses: steps of bash, and expressions that name one value. Anything
// else fails the test, and so does an expression inside a script.
#pragma once

#include "tests/support/support.h"

typedef struct {
    int status; // That of the first step that failed, or 0.
    const char *log, *summary;
    json_object *outputs;
} ActionRun;

// Scalars become strings. The result lives until the test ends.
json_object *read_yaml(const char *path);
// `with` is an object of inputs, and `github` the context of that name. What the steps add to PATH
// stays there.
ActionRun run_action(json_object *with, json_object *github);
