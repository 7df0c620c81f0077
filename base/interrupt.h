// SIGINT, SIGTERM and SIGHUP, held back while there are child processes and scratch files to clear
// away. A signal handler can only leave its mark in a global, so this module has one.
#pragma once

#include <stdbool.h>

// Until the matching release, such a signal is noted instead of ending heddle. Holds may nest.
void interrupt_hold(void);
void interrupt_release(void);
// The signal that arrived during a hold, or 0.
int interrupt_pending(void);
// Forgets the pending signal if it is that one, and returns whether it was.
bool interrupt_forgive(int number);
// Ends heddle by the pending signal, if there is one.
void interrupt_deliver(void);

// A hold for a job that keeps what it has found: until the resumption, nothing is delivered, but a
// second signal ends heddle at once.
void interrupt_defer(void);
// Puts a pending signal by, so that processes can be run again. Returns whether any has come.
bool interrupt_shelve(void);
void interrupt_resume(void);
