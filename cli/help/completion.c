#include "cli/help/completion.h"

#include <ctype.h>
#include <string.h>

#include "cli/options/family.h"

// By the name that `--help` gives the value.
static const struct {
    const char *name;
    ValueKind kind;
} kinds[] = {
    {"FILE", VALUE_FILE},  {"DATABASE", VALUE_FILE},   {"TRACE", VALUE_FILE},
    {"SARIF", VALUE_FILE}, {"PATH", VALUE_FILE},       {"GLOB", VALUE_FILE},
    {"DIR", VALUE_FOLDER}, {"COMMAND", VALUE_COMMAND}, {"COMPILER", VALUE_COMMAND},
};

static Value choice_of(Arena *arena, const StringVec *words) {
    return (Value){VALUE_CHOICE, strings_join(arena, words, " ")};
}

static Value value_named(Arena *arena, const char *name) {
    StringVec words = {0};
    for (char *rest = strchr(name, '|') ? arena_strdup(arena, name) : NULL; rest;) {
        vec_push(arena, &words, strsep(&rest, "|"));
    }
    for (int rule = 0; strstr(name, "RULE") && rule < RULE_COUNT; rule++) {
        vec_push(arena, &words, rule_info((Rule)rule)->id);
    }
    for (int level = 0; same_string(name, "EVIDENCE") && level <= EVIDENCE_CONFIRMED; level++) {
        vec_push(arena, &words, evidence_name((Evidence)level));
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (same_string(name, kinds[i].name)) {
            return (Value){kinds[i].kind};
        }
    }
    return words.count ? choice_of(arena, &words) : (Value){VALUE_FREE};
}

static Value value_of(Arena *arena, const OptionRow *row) {
    if (!row->option.arg || row->option.flags & OPTION_ARG_OPTIONAL) {
        return (Value){VALUE_NONE};
    }
    return row->choices ? (Value){VALUE_CHOICE, row->choices} : value_named(arena, row->option.arg);
}

CompletionVec completions_of(Arena *arena, const Usage *usage) {
    OptionRowVec rows = option_rows_of(arena, usage);
    CompletionVec completions = {0};
    vec_each(row, &rows) {
        const struct argp_option *option = &(*row)->option;
        if (option->key && !(option->flags & OPTION_HIDDEN)) {
            vec_push(arena, &completions,
                     (Completion){option->name, isascii(option->key) ? (char)option->key : 0,
                                  option->arg, option->doc, value_of(arena, *row)});
        }
    }
    vec_push(arena, &completions, (Completion){"help", .help = "List the options"});
    return completions;
}

Value operands_of(Arena *arena, const Usage *usage) {
    if (!usage->operands) {
        return (Value){VALUE_NONE};
    }
    Value value = value_named(arena, usage->operands);
    return value.kind == VALUE_CHOICE ? value : (Value){VALUE_FILE};
}

const char *command_names(Arena *arena) {
    StringVec names = {0};
    for (size_t i = 0; i < command_count; i++) {
        vec_push(arena, &names, commands[i].usage.name);
    }
    return strings_join(arena, &names, " ");
}

void add_escaped(Text *script, const char *text, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text)) {
            text_add_char(script, '\\');
        }
        text_add_char(script, *text);
    }
}
