// What a model holds, its network, and how it is searched.
#include <string.h>

#include "cli/options/family.h"

#define FAULT_KINDS "loss dup reorder reset alloc timeout"
#define CACHE_KINDS "branching linear"
#define PEER_STATES "connection shared"
#define SEARCH_KINDS "dfs bfs bitstate swarm"

enum {
    DEFAULT_NETWORK_BOUND = 2,
    LARGEST_NETWORK_BOUND = 100,
};

enum {
    KEY_LTL = KEYS_OF_MODEL,
    KEY_LIVENESS,
    KEY_FAULTS,
    KEY_MODEL,
    KEY_HARMLESS,
    KEY_NO_REDUCE,
    KEY_SEARCH,
    KEY_SEARCH_TIMEOUT,
    KEY_MEMORY,
    KEY_PEER,
    KEY_PROCESS,
    KEY_REMOTE,
    KEY_CACHE,
    KEY_PEER_STATE,
    KEY_MAX_FAULTS,
    KEY_MAX_SPLITS,
};

static const OptionRow rows[] = {
    {TAKES_MODEL, {NULL, 0, NULL, 0, "The model:"}},
    {TAKES_EXPLORING, {NULL, 0, NULL, 0, "Faults:"}},
    {TAKES_EXPLORING,
     {"faults", KEY_FAULTS, "KINDS", 0,
      "Let these happen: alloc; loss, dup and reorder of UDP; reset of TCP; with --exec, early "
      "timeout"},
     FAULT_KINDS},
    {TAKES_MODEL,
     {"ltl", KEY_LTL, "FORMULA", 0, "Check a formula over the globals, as '[] (stock >= 0)'"}},
    {TAKES_MODEL | TAKES_EXPLORING,
     {"liveness", KEY_LIVENESS, NULL, 0, "Look for livelock and starvation too"}},
    {TAKES_MODEL,
     {"faults", KEY_FAULTS, "KINDS", 0,
      "Let these happen: alloc; loss, dup and reorder of UDP; reset of TCP"},
     FAULT_KINDS},
    {TAKES_MODEL,
     {"model", KEY_MODEL, "FILE", 0,
      "A C file that defines what the program calls but heddle does not know"}},
    {TAKES_MODEL,
     {"harmless", KEY_HARMLESS, "NAMES", 0, "Take these functions to do nothing and return 0"}},
    {TAKES_MODEL, {"no-reduce", KEY_NO_REDUCE, NULL, 0, "Make every access a step"}},

    {TAKES_MODEL | TAKES_EXPLORING,
     {NULL, 0, NULL, 0, "The network, in which {port} and {port2} to {port9} are free ports:"}},
    {TAKES_MODEL | TAKES_EXPLORING,
     {"peer", KEY_PEER, "COMMAND", 0,
      "A real process to talk to; or 'FILE.c -- ARGS' to build one"}},
    {TAKES_MODEL | TAKES_EXPLORING,
     {"process", KEY_PROCESS, "'SOURCES -- ARGS'", 0,
      "Another program to check, together with the first"}},
    {TAKES_MODEL | TAKES_EXPLORING,
     {"remote", KEY_REMOTE, "ADDRESS:PORT", 0,
      "A server that is already running, which heddle may talk to"}},
    {TAKES_MODEL | TAKES_EXPLORING,
     {"cache", KEY_CACHE, "KIND", 0,
      "branching (the default), or linear for one stream a connection"},
     CACHE_KINDS},
    {TAKES_MODEL | TAKES_EXPLORING,
     {"peer-state", KEY_PEER_STATE, "KIND", 0,
      "What a peer's answers depend on: its connection (the default), or all that is shared"},
     PEER_STATES},
    {TAKES_MODEL | TAKES_EXPLORING,
     {"max-faults", KEY_MAX_FAULTS, "N", 0, "Network faults on a path (default: 2)"}},
    {TAKES_MODEL | TAKES_EXPLORING,
     {"max-splits", KEY_MAX_SPLITS, "N", 0, "Short reads on a path (default: 2)"}},

    {TAKES_SEARCH, {NULL, 0, NULL, 0, "The search:"}},
    {TAKES_SEARCH,
     {"search", KEY_SEARCH, "KIND", 0,
      "dfs (the default), bfs for the shortest trail, bitstate or swarm"},
     SEARCH_KINDS},
    {TAKES_SEARCH,
     {"timeout", KEY_SEARCH_TIMEOUT, "SECONDS", 0,
      "Stop the search after this long (default: 300; with --function, 60)"}},
    {TAKES_SEARCH,
     {"memory", KEY_MEMORY, "MB", 0,
      "Stop it at this much memory (default: half, up to 8192; for pushdown, 1024)"}},
};

static bool take_network_option(struct argp_state *state, int key, const char *value) {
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
        request->is_linear = parse_choice(state, "--cache", value, CACHE_KINDS);
        break;
    case KEY_PEER_STATE:
        request->is_shared = parse_choice(state, "--peer-state", value, PEER_STATES);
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
        return false;
    }
    return true;
}

static bool take(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    VerifyRequest *request = &options->verify;
    char *rest = value ? arena_strdup(options->arena, value) : NULL;
    switch (key) {
    case KEY_FAULTS:
        while (rest) {
            NetworkRequest *network = &request->network;
            bool *flags[] = {&network->loses,  &network->duplicates,        &network->reorders,
                             &network->resets, &request->fails_allocations, &request->times_out};
            *flags[parse_choice(state, "--faults", strsep(&rest, ","), FAULT_KINDS)] = true;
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
    case KEY_SEARCH:
        request->search = (VerifySearch)parse_choice(state, "--search", value, SEARCH_KINDS);
        break;
    case KEY_MEMORY:
        request->megabytes = parse_count(state, "--memory", value, 1, UINT32_MAX);
        break;
    case KEY_LTL:
        if (request->formula) {
            argp_error(state, "--ltl takes one formula; join several with &&");
        }
        request->formula = value;
        break;
    case KEY_LIVENESS:
        request->checks_liveness = true;
        break;
    case KEY_NO_REDUCE:
        request->is_unreduced = true;
        break;
    case KEY_SEARCH_TIMEOUT:
        options->timeout = parse_seconds(state, "--timeout", value);
        break;
    case ARGP_KEY_INIT:
        request->network.most_faults = request->network.most_splits = DEFAULT_NETWORK_BOUND;
        break;
    default:
        return take_network_option(state, key, value);
    }
    return true;
}

const OptionFamily model_options = {rows, COUNT_OF(rows), take};
