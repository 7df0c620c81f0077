// `heddle lsp`: static findings for any editor, by the Language Server Protocol.
#pragma once

#include "jobs/inspect.h"

// Serves on standard input and output until the editor says to exit, or goes. Of `options` it takes
// the user's settings; `cache_dir` is chosen here. `status` becomes the protocol's exit status.
bool server_run(const InspectOptions *options, bool keeps_cache, int *status, Error *error);
