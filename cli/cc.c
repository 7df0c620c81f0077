#include "jobs/cc.h"

#include <string.h>

#include "base/text.h"
#include "cli/command.h"

static Status compile(Context *context, bool is_cxx) {
    StringVec arguments = context->options.arguments;
    const char *compiler = NULL;
    if (arguments.count && starts_with(arguments.items[0], "--cc=")) {
        compiler = arguments.items[0] + strlen("--cc=");
        arguments.items++;
        arguments.count--;
    }
    job_cc(context->options.arena, compiler, is_cxx, &arguments, &context->error);
    return command_fail(context);
}

Status command_cc(Context *context) {
    return compile(context, false);
}

Status command_cxx(Context *context) {
    return compile(context, true);
}
