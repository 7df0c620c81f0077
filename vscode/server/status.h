// Tells the editor how the analysis stands: `heddle/status`, the log, and failures.
#pragma once

#include "vscode/server/workspace.h"

// Hashes of what was last said, so that nothing is repeated after each edit. Starts zeroed.
typedef struct {
    uint64_t status, log, failure;
} Said;

void status_tell(Workspace *workspace, Said *said);
