
#include "cli/command.h"
#include "sarif/text/rule_help.h"

Status command_explain(Context *context) {
    Arena *arena = context->options.arena;
    const StringVec *names = &context->options.sources.paths;
    Rule rule;
    if (names->count > 1) {
        error_set(&context->error, "name one rule; `heddle explain` lists them");
        return command_fail(context);
    }
    if (names->count && !rule_find(names->items[0], &rule)) {
        error_set(&context->error, "there is no rule `%s`; `heddle explain` lists them",
                  names->items[0]);
        return command_fail(context);
    }
    return command_print(context, names->count ? rule_help(arena, rule) : rule_help_list(arena));
}
