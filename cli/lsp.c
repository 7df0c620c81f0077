#include "cli/command.h"

Status command_lsp(Context *context) {
    error_set(&context->error, "`lsp` is not built yet");
    return command_fail(context);
}
