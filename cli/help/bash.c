// Completion for bash. It works without the bash-completion package.
#include "cli/help/completion.h"

// bash splits `--format=sarif` into three words.
static const char opening[] = "# bash completion for heddle, made by `heddle completion bash`.\n"
                              "_heddle_words() {\n"
                              "    mapfile -t COMPREPLY < <(compgen -W \"$1\" -- \"$word\")\n"
                              "}\n"
                              "\n"
                              "_heddle_commands() {\n"
                              "    compopt -o filenames\n"
                              "    mapfile -t COMPREPLY < <(compgen -c -- \"$word\")\n"
                              "}\n"
                              "\n"
                              "_heddle() {\n"
                              "    local word=$2 before=$3 options\n"
                              "    COMPREPLY=()\n"
                              "    if [[ $before == = ]]; then\n"
                              "        before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                              "    fi\n"
                              "    if [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then\n"
                              "        compopt -o default\n"
                              "        return\n"
                              "    fi\n";

static const char *action_for(Arena *arena, Value value) {
    switch (value.kind) {
    case VALUE_FILE:
        return "compopt -o default";
    case VALUE_FOLDER:
        return "compopt -o dirnames";
    case VALUE_COMMAND:
        return "_heddle_commands";
    case VALUE_CHOICE:
        return arena_printf(arena, "_heddle_words '%s'", value.choices);
    case VALUE_NONE:
    case VALUE_FREE:
        break;
    }
    return ":";
}

static void add_command(Text *script, const Usage *usage) {
    Arena *arena = script->arena;
    CompletionVec options = completions_of(arena, usage);
    StringVec all = {0};
    text_printf(script, "    %s)\n        case $before in\n", usage->name);
    vec_each(option, &options) {
        StringVec names = {0};
        if (option->name) {
            vec_push(arena, &names, arena_printf(arena, "--%s", option->name));
        }
        if (option->letter) {
            vec_push(arena, &names, arena_printf(arena, "-%c", option->letter));
        }
        vec_append(arena, &all, &names);
        if (option->value.kind != VALUE_NONE) {
            text_printf(script, "        %s) %s; return ;;\n", strings_join(arena, &names, " | "),
                        action_for(arena, option->value));
        }
    }
    text_printf(script,
                "        esac\n"
                "        options='%s'\n"
                "        [[ $word == -* ]] || %s\n"
                "        ;;\n",
                strings_join(arena, &all, " "), action_for(arena, operands_of(arena, usage)));
}

void completion_write_bash(Text *script) {
    text_add(script, opening);
    text_printf(script,
                "    if [[ $COMP_CWORD == 1 || ${COMP_WORDS[1]} == help ]]; then\n"
                "        _heddle_words '%s help --help --version'\n"
                "        return\n"
                "    fi\n"
                "    case ${COMP_WORDS[1]} in\n",
                command_names(script->arena));
    for (size_t i = 0; i < command_count; i++) {
        add_command(script, &commands[i].usage);
    }
    text_add(script, "    esac\n"
                     "    [[ $word != -* ]] || _heddle_words \"$options\"\n"
                     "}\n"
                     "\n"
                     "complete -F _heddle heddle\n");
}
