#include "cli/help/completion.h"
#include "cli/command.h"

static const struct {
    const char *name;
    void (*write)(Text *script);
} shells[] = {
    {"bash", completion_write_bash},
    {"zsh", completion_write_zsh},
    {"fish", completion_write_fish},
};

Status command_completion(Context *context) {
    const StringVec *names = &context->options.sources.paths;
    for (size_t i = 0; names->count == 1 && i < COUNT_OF(shells); i++) {
        if (same_string(names->items[0], shells[i].name)) {
            Text script = {.arena = context->options.arena};
            shells[i].write(&script);
            return command_print(context, text_string(&script));
        }
    }
    error_set(&context->error, "name one shell: bash, zsh or fish");
    return command_fail(context);
}
