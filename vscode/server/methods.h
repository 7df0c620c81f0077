// What the server does with each message of the protocol.
//
// Invariant: every request gets one answer, and no message, however ill-formed, ends the server.
#pragma once

#include "vscode/server/workspace.h"

typedef struct {
    Workspace workspace;
    bool is_initialised, is_shut_down, has_exited;
    bool has_news; // The diagnostics may have changed.
} Session;

void methods_receive(Session *session, FileContents body);
