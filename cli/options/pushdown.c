// The choice of a model checker, and what only the pushdown engine takes.
#include "cli/options/family.h"

#define ENGINES "spin pushdown"
#define SPLITS "lazy eager"

enum {
    DEFAULT_CONTEXTS = 5,
    DEFAULT_HEAP = 8,
    DEFAULT_LENGTH = 4,
    MOST_CONTEXTS = 1000,
    MOST_ELEMENTS = 256,
};

enum {
    KEY_ENGINE = KEYS_OF_PUSHDOWN,
    KEY_CONTEXTS,
    KEY_SPLIT,
    KEY_BITS,
    KEY_HEAP,
    KEY_FUNCTION,
    KEY_LENGTH,
    KEY_NOT_NULL,
    KEY_COVERAGE,
};

static const OptionRow rows[] = {
    {TAKES_SEARCH,
     {"engine", KEY_ENGINE, "NAME", 0,
      "spin (the default), or pushdown for recursion and wide inputs"},
     ENGINES},
    {TAKES_SEARCH, {NULL, 0, NULL, 0, "The pushdown engine, which each of these selects:"}},
    {TAKES_SEARCH,
     {"contexts", KEY_CONTEXTS, "K", 0, "At most K uninterrupted runs of a thread (default: 5)"}},
    {TAKES_SEARCH, {"split", KEY_SPLIT, "KIND", 0, "lazy (the default) or eager"}, SPLITS},
    {TAKES_SEARCH, {"bits", KEY_BITS, "N", 0, "Have inputs and arithmetic wrap at N bits"}},
    {TAKES_SEARCH,
     {"heap", KEY_HEAP, "N", 0, "At most N live blocks from one call of malloc (default: 8)"}},
    {TAKES_SEARCH, {"function", KEY_FUNCTION, "NAME", 0, "Check it for all its arguments"}},
    {TAKES_SEARCH,
     {"length", KEY_LENGTH, "N", 0, "Give it arrays and strings of at most N (default: 4)"}},
    {TAKES_SEARCH, {"not-null", KEY_NOT_NULL, NULL, 0, "Give it no null pointer"}},
    {TAKES_SEARCH, {"coverage", KEY_COVERAGE, "FILE", 0, "Write its lcov file here"}},
};

static const char *find_spin_option(const Options *options) {
    const VerifyRequest *request = &options->verify;
    const NetworkRequest *network = &request->network;
    if (network->peers.count || network->processes.count || network->remotes.count ||
        network->loses || network->duplicates || network->reorders || network->resets) {
        return "a network";
    }
    return request->checks_liveness ? "--liveness"
           : request->is_unreduced  ? "--no-reduce"
           : request->search        ? "--search"
                                    : NULL;
}

static void settle(struct argp_state *state, Options *options) {
    VerifyRequest *request = &options->verify;
    PushdownRequest *own = &request->pushdown;
    bool is_for_function = own->length || own->has_no_nulls || own->coverage;
    if (options->has_pushdown_option && options->has_engine && request->engine == ENGINE_SPIN) {
        argp_error(state, "--engine spin takes no option of the pushdown engine");
    }
    request->engine = options->has_pushdown_option ? ENGINE_PUSHDOWN : request->engine;
    if (request->engine == ENGINE_PUSHDOWN && find_spin_option(options)) {
        argp_error(state, "%s needs --engine spin", find_spin_option(options));
    }
    if (own->function ? request->formula != NULL : is_for_function) {
        argp_error(state, own->function ? "--ltl is for a whole program, not for --function"
                                        : "--length, --not-null and --coverage go with --function");
    }
    own->contexts = own->contexts ? own->contexts : DEFAULT_CONTEXTS;
    own->heap = own->heap ? own->heap : DEFAULT_HEAP;
    own->length = own->length ? own->length : DEFAULT_LENGTH;
}

static bool take(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    PushdownRequest *request = &options->verify.pushdown;
    const PlainOption plain[] = {{KEY_FUNCTION, &request->function},
                                 {KEY_COVERAGE, &request->coverage},
                                 {KEY_NOT_NULL, .flag = &request->has_no_nulls}};
    options->has_pushdown_option |= key > KEY_ENGINE && key <= KEY_COVERAGE;
    switch (key) {
    case KEY_ENGINE:
        options->verify.engine = (Engine)parse_choice(state, "--engine", value, ENGINES);
        options->has_engine = true;
        break;
    case KEY_CONTEXTS:
        request->contexts = (unsigned)parse_count(state, "--contexts", value, 1, MOST_CONTEXTS);
        break;
    case KEY_SPLIT:
        request->is_eager = parse_choice(state, "--split", value, SPLITS);
        break;
    case KEY_BITS:
        request->bits = (unsigned)parse_count(state, "--bits", value, 2, 64);
        break;
    case KEY_HEAP:
        request->heap = (unsigned)parse_count(state, "--heap", value, 1, MOST_ELEMENTS);
        break;
    case KEY_LENGTH:
        request->length = (unsigned)parse_count(state, "--length", value, 1, MOST_ELEMENTS);
        break;
    case ARGP_KEY_END:
        settle(state, options);
        return false;
    default:
        return take_plain_option(plain, COUNT_OF(plain), key, value);
    }
    return true;
}

const OptionFamily pushdown_options = {rows, COUNT_OF(rows), take};
