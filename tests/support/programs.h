// Small threaded programs that tests write, and build with `heddle cc`.
#pragma once

#include "tests/support/proofs.h"

// Writes the text after a prelude: the usual headers; GO(thread, function, argument), JOIN, LOCK
// and UNLOCK; and the globals `m`, `n`, `c` and `done`. It starts on line 2.
void write_program(const char *path, const char *text);
// The same for NAME.c, which is then built as NAME. `flags` are words.
void build_program_as(const char *name, const char *text, const char *flags);
// Runs heddle with the words.
Outcome run_heddle_on(const char *words);
// The subjects of a log's confirmed results, sorted: "hits total".
const char *confirmed_subjects(Outcome outcome);
// Replays the log's first proof.
Outcome replay_first_proof(Outcome outcome);
