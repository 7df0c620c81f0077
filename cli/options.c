#include "cli/options.h"

#include <argp.h>
#include <errno.h>
#include <string.h>

#include "base/pool.h"
#include "base/text.h"
#include "base/words.h"

enum {
    DEFAULT_RUNS = 12,
    DEFAULT_NETWORK_BOUND = 2,
    LARGEST_NETWORK_BOUND = 100,
};

enum {
    KEY_STD = 256,
    KEY_INCLUDE,
    KEY_ISYSTEM,
    KEY_PTHREAD,
    KEY_CC,
    KEY_EXEC,
    KEY_STDIN,
    KEY_FORMAT,
    KEY_SARIF,
    KEY_GRAPHS,
    KEY_OUT_DIR,
    KEY_ALL,
    KEY_FAIL_ON,
    KEY_TIMEOUT,
    KEY_RUNS,
    KEY_SEED,
    KEY_DUMP,
    KEY_INFER_GUARDS,
    KEY_DUMP_SMT,
    KEY_NO_REPLAY,
    KEY_STRICT,
    KEY_NO_CACHE,
    KEY_LTL,
    KEY_LIVENESS,
    KEY_FAULTS,
    KEY_MODEL,
    KEY_HARMLESS,
    KEY_NO_REDUCE,
    KEY_ENGINE,
    KEY_SEARCH,
    KEY_MEMORY,
    KEY_PEER,
    KEY_PROCESS,
    KEY_REMOTE,
    KEY_CACHE,
    KEY_PEER_STATE,
    KEY_MAX_FAULTS,
    KEY_MAX_SPLITS,
};

static const struct {
    unsigned groups;
    struct argp_option option;
} option_table[] = {
    {TAKES_SOURCES, {NULL, 0, NULL, 0, "Sources, with flags as a compiler takes them:"}},
    {TAKES_SOURCES, {NULL, 'p', "DATABASE", 0, "A compile_commands.json, or its folder"}},
    {TAKES_SOURCES, {NULL, 'I', "DIR", 0, "Look for headers in DIR"}},
    {TAKES_SOURCES, {NULL, 'D', "NAME[=VALUE]", 0, "Define a macro"}},
    {TAKES_SOURCES, {NULL, 'U', "NAME", 0, "Undefine a macro"}},
    {TAKES_SOURCES, {NULL, 'l', "LIBRARY", 0, "Link with LIBRARY"}},
    {TAKES_SOURCES, {NULL, 'L', "DIR", 0, "Look for libraries in DIR"}},
    {TAKES_SOURCES, {"std", KEY_STD, "STANDARD", 0, "The language standard; also -std="}},
    {TAKES_SOURCES, {"include", KEY_INCLUDE, "FILE", 0, "Include FILE first; also -include"}},
    {TAKES_SOURCES, {"isystem", KEY_ISYSTEM, "DIR", OPTION_HIDDEN}},
    {TAKES_SOURCES, {"pthread", KEY_PTHREAD, NULL, OPTION_HIDDEN}},
    {TAKES_SOURCES, {"cc", KEY_CC, "COMPILER", 0, "gcc or clang (default: $HEDDLE_CC, or cc)"}},

    {TAKES_MODEL, {NULL, 0, NULL, 0, "The model:"}},
    {TAKES_MODEL,
     {"ltl", KEY_LTL, "FORMULA", 0, "Check a formula over the globals, as '[] (stock >= 0)'"}},
    {TAKES_MODEL, {"liveness", KEY_LIVENESS, NULL, 0, "Look for livelock and starvation too"}},
    {TAKES_MODEL,
     {"faults", KEY_FAULTS, "KINDS", 0,
      "Let these happen: alloc; loss, dup and reorder of UDP; reset of TCP"}},
    {TAKES_MODEL,
     {"model", KEY_MODEL, "FILE", 0,
      "A C file that defines what the program calls but heddle does not know"}},
    {TAKES_MODEL,
     {"harmless", KEY_HARMLESS, "NAMES", 0, "Take these functions to do nothing and return 0"}},
    {TAKES_MODEL, {"no-reduce", KEY_NO_REDUCE, NULL, 0, "Make every access a step"}},

    {TAKES_MODEL,
     {NULL, 0, NULL, 0, "The network, in which {port} and {port2} to {port9} are free ports:"}},
    {TAKES_MODEL,
     {"peer", KEY_PEER, "COMMAND", 0,
      "A real process to talk to; or 'FILE.c -- ARGS' to build one"}},
    {TAKES_MODEL,
     {"process", KEY_PROCESS, "'SOURCES -- ARGS'", 0,
      "Another program to check, together with the first"}},
    {TAKES_MODEL,
     {"remote", KEY_REMOTE, "ADDRESS:PORT", 0,
      "A server that is already running, which heddle may talk to"}},
    {TAKES_MODEL,
     {"cache", KEY_CACHE, "KIND", 0,
      "branching (the default), or linear for one stream a connection"}},
    {TAKES_MODEL,
     {"peer-state", KEY_PEER_STATE, "KIND", 0,
      "What a peer's answers depend on: its connection (the default), or all that is shared"}},
    {TAKES_MODEL, {"max-faults", KEY_MAX_FAULTS, "N", 0, "Network faults on a path (default: 2)"}},
    {TAKES_MODEL, {"max-splits", KEY_MAX_SPLITS, "N", 0, "Short reads on a path (default: 2)"}},

    {TAKES_SEARCH, {NULL, 0, NULL, 0, "The search:"}},
    {TAKES_SEARCH, {"engine", KEY_ENGINE, "spin", 0, "The model checker"}},
    {TAKES_SEARCH,
     {"search", KEY_SEARCH, "KIND", 0,
      "dfs (the default), bfs for the shortest trail, bitstate or swarm"}},
    {TAKES_SEARCH,
     {"timeout", KEY_TIMEOUT, "SECONDS", 0, "Stop the search after this long (default: 300)"}},
    {TAKES_SEARCH,
     {"memory", KEY_MEMORY, "MB", 0, "Stop it at this much memory (default: half, up to 8192)"}},

    {TAKES_RUNNING, {NULL, 0, NULL, 0, "Running:"}},
    {TAKES_PROGRAM, {"exec", KEY_EXEC, "COMMAND", 0, "Run this program, built with `heddle cc`"}},
    {TAKES_PROGRAM, {"stdin", KEY_STDIN, "FILE", 0, "Give the program FILE as standard input"}},
    {TAKES_RUNNING,
     {"timeout", KEY_TIMEOUT, "SECONDS", 0, "Stop one run of the program after this long"}},
    {TAKES_RUNS, {"runs", KEY_RUNS, "N", 0, "Record at most N runs (default: 12)"}},
    {TAKES_SEED, {"seed", KEY_SEED, "N", 0, "Pick other random schedules"}},
    {TAKES_NO_REPLAY,
     {"no-replay", KEY_NO_REPLAY, NULL, 0, "Never run the program, and so confirm nothing"}},
    {TAKES_STRICT, {"strict", KEY_STRICT, NULL, 0, "Exit with 3 if the run left the schedule"}},

    {~0U, {NULL, 0, NULL, 0, "Output:"}},
    {TAKES_TRACE_OUTPUT, {"output", 'o', "TRACE", 0, "Write the trace here"}},
    {TAKES_MODEL_OUTPUT, {"output", 'o', "DIR", 0, "Write the model here"}},
    {TAKES_REPORT, {"format", KEY_FORMAT, "text|sarif", 0, "What goes to standard output"}},
    {TAKES_REPORT, {"sarif", KEY_SARIF, "FILE", 0, "Write SARIF to FILE as well"}},
    {TAKES_REPORT, {"graphs", KEY_GRAPHS, "DIR", 0, "Write the graphs to DIR, as .dot and .svg"}},
    {TAKES_REPORT, {"all", KEY_ALL, NULL, 0, "Add the doubtful candidates"}},
    {TAKES_REPORT,
     {"fail-on", KEY_FAIL_ON, "EVIDENCE", 0,
      "Exit with 1 from this evidence up: candidate, modelled, predicted or confirmed"}},
    {~0U, {"out-dir", KEY_OUT_DIR, "DIR", 0, "Where all else goes (default: heddle-out)"}},
    {TAKES_DUMP,
     {"dump", KEY_DUMP, "STAGES", OPTION_ARG_OPTIONAL,
      "Print the IR and each pass, or the named ones, instead of the findings"}},
    {TAKES_DUMP,
     {"infer-guards", KEY_INFER_GUARDS, NULL, 0,
      "Print the annotations that the code already obeys, instead of the findings"}},
    {TAKES_SOLVER,
     {"dump-smt", KEY_DUMP_SMT, "FILE", 0,
      "Write the queries as SMT-LIB; into a folder, one file each"}},

    {~0U, {NULL, 0, NULL, 0, "General:"}},
    {TAKES_REPORT,
     {"no-cache", KEY_NO_CACHE, NULL, 0, "Neither read nor write the cache of parsed files"}},
    {~0U, {"jobs", 'j', "N", 0, "Use N processors (default: all)"}},
};

static uint64_t parse_count(struct argp_state *state, const char *option, const char *text,
                            uint64_t least, uint64_t most) {
    char *end = NULL;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (errno || end == text || *end || text[0] == '-' || value < least || value > most) {
        argp_error(state, "%s takes a whole number from %llu to %llu, not '%s'", option,
                   (unsigned long long)least, (unsigned long long)most, text);
    }
    return value;
}

static void add_flag(Options *options, StringVec *flags, const char *flag, const char *value) {
    vec_push(options->arena, flags, flag);
    if (value) {
        vec_push(options->arena, flags, value);
    }
}

static bool take_source_option(Options *options, int key, const char *value) {
    ProjectRequest *sources = &options->sources;
    switch (key) {
    case 'I':
    case 'D':
    case 'U':
        add_flag(options, &sources->compile_flags, arena_printf(options->arena, "-%c", key), value);
        return true;
    case 'l':
    case 'L':
        add_flag(options, &sources->link_flags, arena_printf(options->arena, "-%c%s", key, value),
                 NULL);
        return true;
    case KEY_STD:
        add_flag(options, &sources->compile_flags, arena_printf(options->arena, "-std=%s", value),
                 NULL);
        return true;
    case KEY_INCLUDE:
    case KEY_ISYSTEM:
        add_flag(options, &sources->compile_flags, key == KEY_INCLUDE ? "-include" : "-isystem",
                 value);
        return true;
    case KEY_PTHREAD:
        add_flag(options, &sources->compile_flags, "-pthread", NULL);
        return true;
    case ARGP_KEY_ARG:
        vec_push(options->arena, &sources->paths, value);
        return true;
    default:
        return false;
    }
}

static bool take_plain_option(Options *options, int key, const char *value) {
    const struct {
        int key;
        const char **text;
        bool *flag;
    } targets[] = {
        {'p', &options->sources.database},
        {KEY_CC, &options->sources.compiler},
        {KEY_STDIN, &options->input},
        {'o', &options->output},
        {KEY_SARIF, &options->sarif},
        {KEY_GRAPHS, &options->graphs},
        {KEY_OUT_DIR, &options->out_dir},
        {KEY_DUMP_SMT, &options->dump_smt},
        {KEY_LTL, &options->verify.formula},
        {KEY_LIVENESS, .flag = &options->verify.checks_liveness},
        {KEY_NO_REDUCE, .flag = &options->verify.is_unreduced},
        {KEY_ALL, .flag = &options->all},
        {KEY_NO_CACHE, .flag = &options->no_cache},
        {KEY_INFER_GUARDS, .flag = &options->infer_guards},
        {KEY_STRICT, .flag = &options->strict},
        {KEY_NO_REPLAY, .flag = &options->no_replay},
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (targets[i].key != key) {
            continue;
        }
        if (targets[i].text) {
            *targets[i].text = value;
        } else if (targets[i].flag) {
            *targets[i].flag = true;
        }
        return true;
    }
    return false;
}

static size_t parse_choice(struct argp_state *state, const char *option, const char *text,
                           const char *choices) {
    Options *options = state->input;
    StringVec words = {0};
    words_split(options->arena, choices, &words);
    for (uint32_t i = 0; i < words.count; i++) {
        if (same_string(words.items[i], text)) {
            return i;
        }
    }
    argp_error(state, "%s takes %s, not '%s'", option, strings_join(options->arena, &words, " or "),
               text);
    return 0;
}

static void take_network_option(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    NetworkRequest *request = &options->verify.network;
    switch (key) {
    case KEY_PEER:
    case KEY_PROCESS:
    case KEY_REMOTE: {
        StringVec *list = key == KEY_PEER      ? &request->peers
                          : key == KEY_PROCESS ? &request->processes
                                               : &request->remotes;
        vec_push(options->arena, list, value);
        break;
    }
    case KEY_CACHE:
        request->is_linear = parse_choice(state, "--cache", value, "branching linear");
        break;
    case KEY_PEER_STATE:
        request->is_shared = parse_choice(state, "--peer-state", value, "connection shared");
        break;
    case KEY_MAX_FAULTS:
        request->most_faults =
            (unsigned)parse_count(state, "--max-faults", value, 1, LARGEST_NETWORK_BOUND);
        break;
    case KEY_MAX_SPLITS:
        request->most_splits =
            (unsigned)parse_count(state, "--max-splits", value, 0, LARGEST_NETWORK_BOUND);
        break;
    default:
        break;
    }
}

static void take_model_option(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    VerifyRequest *request = &options->verify;
    char *rest = arena_strdup(options->arena, value);
    switch (key) {
    case KEY_FAULTS:
        // A model's timeouts may always fire.
        while (rest) {
            NetworkRequest *network = &request->network;
            bool *flags[] = {&network->loses,  &network->duplicates,        &network->reorders,
                             &network->resets, &request->fails_allocations, &(bool){false}};
            *flags[parse_choice(state, "--faults", strsep(&rest, ","),
                                "loss dup reorder reset alloc timeout")] = true;
        }
        break;
    case KEY_HARMLESS:
        while (rest) {
            vec_push(options->arena, &request->harmless, strsep(&rest, ","));
        }
        break;
    case KEY_MODEL:
        vec_push(options->arena, &request->model_files, value);
        break;
    case KEY_ENGINE:
        parse_choice(state, "--engine", value, "spin");
        break;
    case KEY_SEARCH:
        request->search =
            (VerifySearch)parse_choice(state, "--search", value, "dfs bfs bitstate swarm");
        break;
    case KEY_MEMORY:
        request->megabytes = parse_count(state, "--memory", value, 1, UINT32_MAX);
        break;
    default:
        take_network_option(state, key, value);
    }
}

static void take_checked_option(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    char *end = NULL;
    switch (key) {
    case KEY_EXEC:
        options->command = (StringVec){0};
        if (!words_split(options->arena, value, &options->command) || !options->command.count) {
            argp_error(state, "--exec takes a command with its quotations closed");
        }
        break;
    case KEY_FORMAT:
        if (strcmp(value, "text") != 0 && strcmp(value, "sarif") != 0) {
            argp_error(state, "--format takes text or sarif, not '%s'", value);
        }
        options->format = strcmp(value, "text") == 0 ? FORMAT_TEXT : FORMAT_SARIF;
        break;
    case KEY_FAIL_ON:
        options->has_fail_on = evidence_find(value, &options->fail_on);
        if (!options->has_fail_on) {
            argp_error(state,
                       "--fail-on takes candidate, modelled, predicted or confirmed, not '%s'",
                       value);
        }
        break;
    case KEY_TIMEOUT:
        options->timeout = strtod(value, &end);
        if (*end || !(options->timeout > 0)) {
            argp_error(state, "--timeout takes a number of seconds above 0, not '%s'", value);
        }
        break;
    case KEY_RUNS:
        options->runs = (unsigned)parse_count(state, "--runs", value, 1, UINT32_MAX);
        break;
    case KEY_SEED:
        options->seed = parse_count(state, "--seed", value, 0, UINT32_MAX);
        break;
    case 'j':
        options->workers = (unsigned)parse_count(state, "-j", value, 1, 256);
        break;
    default:
        take_model_option(state, key, value);
        break;
    }
}

static error_t take_option(int key, char *value, struct argp_state *state) {
    Options *options = state->input;
    if (value && !value[0]) {
        argp_error(state, "an argument is empty");
    }
    if (key == KEY_LTL && options->verify.formula) {
        argp_error(state, "--ltl takes one formula; join several with &&");
    }
    if (key == KEY_DUMP) {
        options->dump = value ? value : "all";
    } else if (!take_source_option(options, key, value) &&
               !take_plain_option(options, key, value)) {
        if (!value) {
            return ARGP_ERR_UNKNOWN;
        }
        take_checked_option(state, key, value);
    }
    return 0;
}

// A compiler spells these long options with one dash.
static const char *with_two_dashes(Arena *arena, const char *word) {
    bool is_long = starts_with(word, "-std=") || strcmp(word, "-include") == 0 ||
                   strcmp(word, "-isystem") == 0 || strcmp(word, "-pthread") == 0;
    return is_long ? arena_printf(arena, "-%s", word) : word;
}

void options_parse(const Usage *usage, int argc, char **argv, Options *options) {
    Arena *arena = options->arena;
    if (usage->groups & TAKES_ANYTHING) {
        for (int i = 1; i < argc; i++) {
            vec_push(arena, &options->arguments, argv[i]);
        }
        return;
    }
    options->out_dir = "heddle-out";
    options->workers = pool_default_workers();
    options->runs = DEFAULT_RUNS;
    options->verify.network.most_faults = options->verify.network.most_splits =
        DEFAULT_NETWORK_BOUND;

    StringVec words = {0};
    vec_push(arena, &words, arena_printf(arena, "heddle %s", usage->name));
    int next = 1;
    for (; next < argc &&
           !(usage->groups & (TAKES_PROGRAM | TAKES_ARGUMENTS) && strcmp(argv[next], "--") == 0);
         next++) {
        vec_push(arena, &words, with_two_dashes(arena, argv[next]));
    }
    while (++next < argc) {
        vec_push(arena, &options->arguments, argv[next]);
    }
    vec_push(arena, &words, NULL);

    struct argp_option taken[COUNT_OF(option_table) + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(option_table); i++) {
        if (option_table[i].groups & usage->groups) {
            taken[count++] = option_table[i].option;
        }
    }
    struct argp parser = {taken, take_option, usage->operands, usage->summary};
    argp_err_exit_status = 2;
    argp_parse(&parser, (int)words.count - 1, (char **)words.items, ARGP_IN_ORDER, NULL, options);
}
