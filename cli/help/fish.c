// Completion for fish.
#include "cli/help/completion.h"

static const char opening[] =
    "# fish completion for heddle, made by `heddle completion fish`.\n"
    "function __heddle_runs\n"
    "    set -l words (commandline -opc)\n"
    "    test \"$words[2]\" = \"$argv[1]\"\n"
    "end\n"
    "\n"
    "complete -c heddle -f\n"
    "complete -c heddle -n __heddle_runs -l help -d 'List the commands'\n"
    "complete -c heddle -n __heddle_runs -l version -d 'Print the version'\n";

static void add_value(Text *script, Value value) {
    switch (value.kind) {
    case VALUE_FILE:
        text_add(script, " -F");
        break;
    case VALUE_FOLDER:
        text_add(script, " -f -a '(__fish_complete_directories)'");
        break;
    case VALUE_COMMAND:
        text_add(script, " -f -a '(__fish_complete_command)'");
        break;
    case VALUE_CHOICE:
        text_printf(script, " -f -a '%s'", value.choices);
        break;
    case VALUE_FREE:
        text_add(script, " -f");
        break;
    case VALUE_NONE:
        break;
    }
}

static void end_with_help(Text *script, const char *help) {
    text_add(script, " -d '");
    add_escaped(script, help, "'\\");
    text_add(script, "'\n");
}

static void add_command(Text *script, const Usage *usage) {
    Arena *arena = script->arena;
    const char *start =
        arena_printf(arena, "complete -c heddle -n '__heddle_runs %s'", usage->name);
    text_printf(script, "\ncomplete -c heddle -n '__heddle_runs; or __heddle_runs help' -a %s",
                usage->name);
    end_with_help(script, usage->summary);
    if (usage->operands) {
        text_add(script, start);
        add_value(script, operands_of(arena, usage));
        text_add(script, "\n");
    }
    CompletionVec options = completions_of(arena, usage);
    vec_each(option, &options) {
        text_add(script, start);
        if (option->name) {
            text_printf(script, " -l %s", option->name);
        }
        if (option->letter) {
            text_printf(script, " -s %c", option->letter);
        }
        text_add(script, option->value.kind == VALUE_NONE ? "" : " -r");
        add_value(script, option->value);
        end_with_help(script, option->help);
    }
}

void completion_write_fish(Text *script) {
    text_add(script, opening);
    for (size_t i = 0; i < command_count; i++) {
        add_command(script, &commands[i].usage);
    }
}
