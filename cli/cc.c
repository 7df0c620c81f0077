#include "jobs/cc.h"

#include <string.h>

#include "base/text.h"
#include "cli/command.h"

Status command_cc(Context *context) {
    StringVec arguments = context->options.arguments;
    const char *compiler = NULL;
    if (arguments.count && starts_with(arguments.items[0], "--cc=")) {
        compiler = arguments.items[0] + strlen("--cc=");
        arguments.items++;
        arguments.count--;
    }
    job_cc(context->options.arena, compiler, &arguments, &context->error);
    return command_fail(context);
}
