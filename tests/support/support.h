// What tests share: a scratch folder to work in, and ways to run heddle and read its SARIF.
//
// Criterion gives each test a process of its own, so a test may change directory freely.
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#include "base/json.h"
#include "base/process.h"

// Declares a suite whose tests each start in a new, empty working directory.
#define SCRATCH_SUITE(name) TestSuite(name, .init = scratch_enter, .fini = scratch_leave)

// The sanitized round leaves out repetitions that differ only in code that is not sanitized.
#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

void scratch_enter(void);
void scratch_leave(void);
// Lives until the test ends.
Arena *test_arena(void);

// A path inside the checkout.
const char *project_path(const char *relative);
// The files in a folder of the checkout whose names end so, sorted.
StringVec project_files(const char *folder, const char *ending);
const char *heddle_path(void);
// A number from the environment, by which a test can be made to try more.
unsigned long setting(const char *name, unsigned long usual);

// These fail the test if they can't do their job. write_file creates missing folders.
void write_file(const char *path, const char *text);
const char *read_file(const char *path);

typedef struct {
    int status; // The exit status, or 128 plus the signal.
    const char *output, *errors;
} Outcome;

Outcome run_words(const char *const words[]);
#define run_command(...) run_words((const char *const[]){__VA_ARGS__, NULL})
#define run_heddle(...) run_command(heddle_path(), __VA_ARGS__)

// Follows keys and array indexes, as in "runs.0.results". NULL if there is no such member.
json_object *json_at(json_object *root, const char *path);
// "" if there is no such member.
const char *json_text_at(json_object *root, const char *path);
// Parses JSON that lives until the test ends.
json_object *parse_json(const char *text);

#define assert_status(outcome, wanted)                                                      \
    do {                                                                                    \
        Outcome checked = (outcome);                                                        \
        cr_assert_eq(checked.status, (wanted), "exit status %d, wanted %d\n%.3000s%.3000s", \
                     checked.status, (wanted), checked.output, checked.errors);             \
    } while (0)

#define assert_contains(text, part) \
    cr_assert(strstr((text), (part)), "no \"%s\" in:\n%.6000s", (part), (text))
#define assert_lacks(text, part) \
    cr_assert(!strstr((text), (part)), "unwanted \"%s\" in:\n%.6000s", (part), (text))
