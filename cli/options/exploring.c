// How schedules are explored.
#include <string.h>

#include "base/words.h"
#include "cli/options/family.h"

#define STRATEGIES "portfolio random pct pos surw chess dpor directed"

enum {
    DEEPEST = 100000,
    MOST_TURNS = 250000,
    MOST_SHARDS = 100000,
};

enum {
    KEY_STRATEGY = KEYS_OF_EXPLORING,
    KEY_DEPTH,
    KEY_MAX_TURNS,
    KEY_UNTIL,
    KEY_FROM,
    KEY_AT,
    KEY_WATCH,
    KEY_LISTENER,
    KEY_SHARD,
};

static const OptionRow rows[] = {
    {TAKES_EXPLORING, {NULL, 0, NULL, 0, "Exploring:"}},
    {TAKES_EXPLORING,
     {"strategy", KEY_STRATEGY, "NAME", 0,
      "portfolio (the default), random, pct, pos, surw, chess, dpor or directed"},
     STRATEGIES},
    {TAKES_EXPLORING,
     {"until", KEY_UNTIL, "RULES", 0,
      "Stop at the first finding of one of these rules, or of any"}},
    {TAKES_EXPLORING, {"max-turns", KEY_MAX_TURNS, "N", 0, "Stop a run after N decisions"}},
    {TAKES_EXPLORING,
     {"from", KEY_FROM, "FILE", 0, "Begin just before the suspect access of a trace or schedule"}},
    {TAKES_EXPLORING, {"at", KEY_AT, "N", 0, "Begin after the first N steps of that file instead"}},
    {TAKES_EXPLORING,
     {"depth", KEY_DEPTH, "N", 0,
      "Try every way to take N turns from there (default: 6); for pct, a bug's depth (default: "
      "3)"}},
    {TAKES_EXPLORING, {"watch", KEY_WATCH, "VARIABLE", 0, "List each access to it, by thread"}},
    {TAKES_EXPLORING,
     {"listener", KEY_LISTENER, "COMMAND", 0,
      "Tell this program of each run, which it may reject"}},
    {TAKES_EXPLORING | TAKES_SEARCH,
     {"shard", KEY_SHARD, "I/N", 0, "Do the Ith of N parts of the search, or of a swarm"}},
};

static uint32_t parse_rules(struct argp_state *state, Arena *arena, const char *value) {
    uint32_t rules = 0;
    for (char *rest = arena_strdup(arena, value); rest;) {
        const char *name = strsep(&rest, ",");
        Rule rule = 0;
        if (!rule_find(name, &rule) && !same_string(name, "any")) {
            argp_error(state, "--until: there is no rule '%s'; `heddle explain` lists them", name);
        }
        rules |= same_string(name, "any") ? UINT32_MAX : 1U << rule;
    }
    return rules;
}

static Shard parse_shard(struct argp_state *state, Arena *arena, const char *value) {
    char *count = arena_strdup(arena, value);
    const char *index = strsep(&count, "/");
    if (!count) {
        argp_error(state, "--shard takes I/N, as in 2/8, not '%s'", value);
    }
    Shard shard = {.count =
                       (uint32_t)parse_count(state, "the N of --shard", count, 1, MOST_SHARDS)};
    shard.index = (uint32_t)parse_count(state, "the I of --shard", index, 1, shard.count) - 1;
    return shard;
}

static bool take(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
    ExploreRequest *request = &options->explore;
    switch (key) {
    case KEY_STRATEGY:
        parse_choice(state, "--strategy", value, STRATEGIES);
        request->strategy = value;
        break;
    case KEY_DEPTH:
        request->depth = (uint32_t)parse_count(state, "--depth", value, 1, DEEPEST);
        break;
    case KEY_MAX_TURNS:
        request->most_turns = (uint32_t)parse_count(state, "--max-turns", value, 1, MOST_TURNS);
        break;
    case KEY_UNTIL:
        request->until |= parse_rules(state, options->arena, value);
        break;
    case KEY_FROM:
        request->from = value;
        break;
    case KEY_AT:
        request->has_at = true;
        request->at = (uint32_t)parse_count(state, "--at", value, 0, UINT32_MAX);
        break;
    case KEY_WATCH:
        vec_push(options->arena, &request->watched, value);
        break;
    case KEY_LISTENER:
        request->listener = (StringVec){0};
        if (!words_split(options->arena, value, &request->listener) || !request->listener.count) {
            argp_error(state, "--listener takes a command with its quotations closed");
        }
        break;
    case KEY_SHARD:
        options->shard = parse_shard(state, options->arena, value);
        break;
    default:
        return false;
    }
    return true;
}

const OptionFamily exploring_options = {rows, COUNT_OF(rows), take};
