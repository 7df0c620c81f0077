// Processors, the cache, and progress.
#include "base/pool.h"
#include "cli/options/family.h"

enum {
    KEY_NO_CACHE = KEYS_OF_GENERAL,
    KEY_PROGRESS,
    KEY_STDIO,
};

static const OptionRow rows[] = {
    {TAKES_WORKERS, {NULL, 0, NULL, 0, "General:"}},
    {TAKES_CACHE,
     {"no-cache", KEY_NO_CACHE, NULL, 0, "Neither read nor write the cache of parsed files"}},
    {TAKES_REPORT,
     {"progress", KEY_PROGRESS, NULL, 0, "Print progress as lines, even off a terminal"}},
    {TAKES_EDITOR, {"stdio", KEY_STDIO, NULL, OPTION_HIDDEN}}, // Some editors always pass it.
    {TAKES_WORKERS, {"jobs", 'j', "N", 0, "Use N processors (default: all)"}},
};

static bool take(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    const PlainOption plain[] = {
        {KEY_NO_CACHE, .flag = &options->no_cache},
        {KEY_PROGRESS, .flag = &options->lists_progress},
        {KEY_STDIO},
    };
    switch (key) {
    case ARGP_KEY_INIT:
        options->workers = pool_default_workers();
        break;
    case 'j':
        options->workers = (unsigned)parse_count(state, "-j", value, 1, 256);
        break;
    default:
        return take_plain_option(plain, COUNT_OF(plain), key, value);
    }
    return true;
}

const OptionFamily general_options = {rows, COUNT_OF(rows), take};
