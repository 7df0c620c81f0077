#include <stdio.h>
#include <unistd.h>

#include "cli/command.h"
#include "vscode/server/server.h"

Status command_lsp(Context *context) {
    const Options *options = &context->options;
    if (isatty(STDIN_FILENO)) {
        fputs("heddle: this is a language server, for an editor to start; Ctrl-D ends it\n",
              stderr);
    }
    InspectOptions inspect = {options->sources, .workers = options->workers,
                              .all = options->out.all, .baseline = options->out.watched_baseline};
    int status = 0;
    return server_run(&inspect, !options->no_cache, &status, &context->error)
               ? (Status)status
               : command_fail(context);
}
