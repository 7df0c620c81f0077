// Completion for zsh. The script may be put in $fpath as `_heddle`, or sourced.
#include "base/words.h"
#include "cli/help/completion.h"

static const char *action_for(Arena *arena, Value value) {
    switch (value.kind) {
    case VALUE_FILE:
        return "_files";
    case VALUE_FOLDER:
        return "_files -/";
    case VALUE_COMMAND:
        return "_command_names -e";
    case VALUE_CHOICE:
        return arena_printf(arena, "(%s)", value.choices);
    case VALUE_NONE:
    case VALUE_FREE:
        break;
    }
    return " ";
}

static void add_word(Text *script, const char *word) {
    text_printf(script, " \\\n            %s", word_quote(script->arena, word));
}

// `joint` tells how the value is attached. Any option may be repeated.
static void add_option(Text *script, const char *name, const char *joint,
                       const Completion *option) {
    bool has_value = option->value.kind != VALUE_NONE;
    Text spec = {.arena = script->arena};
    text_printf(&spec, "*%s%s[", name, has_value ? joint : "");
    add_escaped(&spec, option->help, "[]:\\");
    text_add(&spec, "]");
    if (has_value) {
        text_add(&spec, ":");
        add_escaped(&spec, option->value_name, ":\\");
        text_printf(&spec, ":%s", action_for(spec.arena, option->value));
    }
    add_word(script, text_string(&spec));
}

static void add_command(Text *script, const Usage *usage) {
    Arena *arena = script->arena;
    CompletionVec options = completions_of(arena, usage);
    text_printf(script, "    %s)\n        _arguments -S", usage->name);
    vec_each(option, &options) {
        if (option->name) {
            add_option(script, arena_printf(arena, "--%s", option->name), "=", option);
        }
        if (option->letter) {
            add_option(script, arena_printf(arena, "-%c", option->letter), "+", option);
        }
    }
    if (usage->operands) {
        add_word(script,
                 arena_printf(arena, "*:operand:%s", action_for(arena, operands_of(arena, usage))));
    }
    text_add(script, "\n        ;;\n");
}

void completion_write_zsh(Text *script) {
    Arena *arena = script->arena;
    text_add(script, "#compdef heddle\n"
                     "# zsh completion for heddle, made by `heddle completion zsh`.\n"
                     "_heddle() {\n"
                     "    local -a subcommands=(\n");
    for (size_t i = 0; i < command_count; i++) {
        const Usage *usage = &commands[i].usage;
        text_printf(script, "        %s\n",
                    word_quote(arena, arena_printf(arena, "%s:%s", usage->name, usage->summary)));
    }
    text_add(script, "    )\n"
                     "    if [[ $CURRENT == 2 && $PREFIX == -* ]]; then\n"
                     "        compadd -- --help --version\n"
                     "        return\n"
                     "    elif [[ $CURRENT == 2 || $words[2] == help ]]; then\n"
                     "        _describe command subcommands\n"
                     "        return\n"
                     "    fi\n"
                     "    shift words\n"
                     "    (( CURRENT-- ))\n"
                     "    case $words[1] in\n");
    for (size_t i = 0; i < command_count; i++) {
        add_command(script, &commands[i].usage);
    }
    text_add(script, "    esac\n"
                     "}\n"
                     "\n"
                     "if [[ $funcstack[1] == _heddle ]]; then\n"
                     "    _heddle \"$@\"\n"
                     "else\n"
                     "    compdef _heddle heddle\n"
                     "fi\n");
}
