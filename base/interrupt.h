// SIGINT, SIGTERM and SIGHUP, held back while there are child processes and scratch files to clear
// away. A signal handler can only leave its mark in a global, so this is the tool's one global.
#pragma once

// Until the matching release, such a signal is noted instead of ending heddle. Holds may nest.
void interrupt_hold(void);
void interrupt_release(void);
// The signal that arrived during a hold, or 0.
int interrupt_pending(void);
// Ends heddle by the pending signal, if there is one.
void interrupt_deliver(void);
