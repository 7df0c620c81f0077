// Which files to read, and the compiler flags to read them with.
#include "cli/options/family.h"

enum {
    KEY_STD = KEYS_OF_SOURCES,
    KEY_INCLUDE,
    KEY_ISYSTEM,
    KEY_PTHREAD,
    KEY_CC,
};

static const OptionRow rows[] = {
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
    {TAKES_SOURCES | TAKES_COMPILER,
     {"cc", KEY_CC, "COMPILER", 0, "gcc or clang (default: $HEDDLE_CC, or cc)"}},
};

static void add_flag(Options *options, StringVec *flags, const char *flag, const char *value) {
    vec_push(options->arena, flags, flag);
    if (value) {
        vec_push(options->arena, flags, value);
    }
}

static bool take(struct argp_state *state, int key, const char *value) {
    Options *options = state->input;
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
    case 'p':
        sources->database = value;
        return true;
    case KEY_CC:
        sources->compiler = value;
        return true;
    case ARGP_KEY_ARG:
        vec_push(options->arena, &sources->paths, value);
        return true;
    default:
        return false;
    }
}

const OptionFamily sources_options = {rows, COUNT_OF(rows), take};
