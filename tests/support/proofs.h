// Judging `heddle confirm` and `heddle verify` by the `// expect: RULE` comments of a case.
#pragma once

#include "tests/support/support.h"

// Copies a file of the checkout into the working directory, and returns its name there.
const char *copy_in(const char *path);
// The results of a SARIF log that are confirmed.
json_object *confirmed_results(const char *sarif);
// Every marked line must be in a proof of its rule, and every proof must show at a marked line and
// replay exactly. HEDDLE_REPLAYS says how often; the default is 3.
void assert_proved_as_marked(const char *path, const char *compiler);
// The same for `heddle verify`, which must also prove a case that has no mark. `flags` are words.
void assert_verified_as_marked(const char *path, const char *flags);
// Runs `heddle verify --format=sarif` with the words.
Outcome run_verify(const char *words);
// The same for `heddle explore`.
Outcome run_explore(const char *words);
// The rules of a log's results, sorted and each once: "assertion data-race".
const char *rules_found(const char *sarif);
