// The watchdog: a thread that takes the turn from a holder that is stuck where there are no hooks,
// as in `waitpid`, `fgets` or a library's own futex. The holder queues for the turn at its next
// hook.
#pragma once

#include <stdbool.h>

// Does nothing if it is running already. It ends with the program's last thread.
void watchdog_start(void);
// The same from outside the runtime, before a call that may block. A run that can be restored
// starts no watchdog until then.
void watchdog_ensure(void);
// In a child of `fork`, which does not have its parent's.
void watchdog_forget(void);
bool watchdog_is_running(void);
// Whether some thread that has lost the turn is computing, and not asleep.
bool watchdog_sees_work(void);
