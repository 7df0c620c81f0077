#include "cli/command.h"

Status command_convert(Context *context) {
    error_set(&context->error, "`report` is not built yet");
    return command_fail(context);
}
