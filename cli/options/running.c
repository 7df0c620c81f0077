// How the program is run.
#include "base/words.h"
#include "cli/options/family.h"

enum {
    KEY_EXEC = KEYS_OF_RUNNING,
    KEY_STDIN,
    KEY_TIMEOUT,
    KEY_RUNS,
    KEY_SEED,
    KEY_NO_REPLAY,
    KEY_APPLY,
    KEY_STRICT,
    KEY_GDB,
    KEY_SAMPLE,
    KEY_MAX_TRACE,
    KEY_DETECTOR,
    KEY_SUPPRESSIONS,
};

static const OptionRow rows[] = {
    {TAKES_RUNNING | TAKES_EXPLORING, {NULL, 0, NULL, 0, "Running:"}},
    {TAKES_PROGRAM, {"exec", KEY_EXEC, "COMMAND", 0, "Run this program, built with `heddle cc`"}},
    {TAKES_APPLY, {"exec", KEY_EXEC, "COMMAND", OPTION_HIDDEN}}, // To say why `fix` has none.
    {TAKES_PROGRAM | TAKES_APPLY,
     {"stdin", KEY_STDIN, "FILE", 0, "Give the program FILE as standard input"}},
    {TAKES_RUNNING,
     {"timeout", KEY_TIMEOUT, "SECONDS", 0, "Stop one run of the program after this long"}},
    {TAKES_APPLY, {"apply", KEY_APPLY, NULL, 0, "Write the repairs into the sources"}},
    {TAKES_RUNS, {"runs", KEY_RUNS, "N", 0, "Record at most N runs (default: 12)"}},
    {TAKES_EXPLORING,
     {"runs", KEY_RUNS, "N", 0,
      "Explore at most N schedules (default: 10000, or as many as --timeout allows)"}},
    {TAKES_EXPLORING,
     {"timeout", KEY_TIMEOUT, "SECONDS", 0,
      "Stop the search after this long (default: 60, or 3600 with --runs)"}},
    {TAKES_RECORDING,
     {"sample", KEY_SAMPLE, "PERCENT", 0, "Look at only this share of the accesses of busy lines"}},
    {TAKES_RECORDING,
     {"max-trace", KEY_MAX_TRACE, "MB", 0, "Stop recording a process at this size (default: 512)"}},
    {TAKES_DETECTOR,
     {"detector", KEY_DETECTOR, "NAME", 0,
      "Show all that hybrid, hb or eraser flags, and try nothing else"},
     DETECTOR_NAMES},
    {TAKES_DETECTOR,
     {"suppressions", KEY_SUPPRESSIONS, "FILE", 0,
      "Hide what this file of ThreadSanitizer's hides"}},
    {TAKES_SEED, {"seed", KEY_SEED, "N", 0, "Pick other random schedules"}},
    {TAKES_NO_REPLAY,
     {"no-replay", KEY_NO_REPLAY, NULL, 0, "Never run the program, and so confirm nothing"}},
    {TAKES_REPLAYING, {"strict", KEY_STRICT, NULL, 0, "Exit with 3 if the run left the schedule"}},
    {TAKES_REPLAYING,
     {"runs", KEY_RUNS, "N", 0,
      "If no fault shows, search N schedules nearby and N from the start (default: 2000)"}},
    {TAKES_REPLAYING, {"gdb", KEY_GDB, NULL, 0, "Run it under gdb, and stop there at the fault"}},
};

// In millionths.
static uint32_t parse_share(struct argp_state *state, const char *text) {
    char *end = NULL;
    double percent = strtod(text, &end);
    if (end == text || end[*end == '%'] || !(percent >= 0.0001 && percent <= 100)) {
        argp_error(state, "--sample takes a percentage above 0 and up to 100, not '%s'", text);
        return 0;
    }
    return (uint32_t)(percent * 1e4 + 0.5);
}

static bool take(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    const PlainOption plain[] = {
        {KEY_STDIN, &options->input},           {KEY_SUPPRESSIONS, &options->suppressions},
        {KEY_APPLY, .flag = &options->applies}, {KEY_STRICT, .flag = &options->strict},
        {KEY_GDB, .flag = &options->debugs},    {KEY_NO_REPLAY, .flag = &options->no_replay},
    };
    switch (key) {
    case KEY_EXEC:
        options->command = (StringVec){0};
        if (!words_split(options->arena, value, &options->command) || !options->command.count) {
            argp_error(state, "--exec takes a command with its quotations closed");
        }
        break;
    case KEY_TIMEOUT:
        options->timeout = parse_seconds(state, "--timeout", value);
        break;
    case KEY_RUNS:
        options->runs = (unsigned)parse_count(state, "--runs", value, 1, UINT32_MAX);
        break;
    case KEY_SAMPLE:
        options->sampled = parse_share(state, value);
        break;
    case KEY_MAX_TRACE:
        options->trace_limit = parse_count(state, "--max-trace", value, 1, 1 << 20) << 20;
        break;
    case KEY_DETECTOR:
        options->detector = (DetectorKind)parse_choice(state, "--detector", value, DETECTOR_NAMES);
        options->has_detector = true;
        break;
    case KEY_SEED:
        options->seed = parse_count(state, "--seed", value, 0, UINT32_MAX);
        break;
    default:
        return take_plain_option(plain, COUNT_OF(plain), key, value);
    }
    return true;
}

const OptionFamily running_options = {rows, COUNT_OF(rows), take};
