// Finding the run's trace, even in a process that was started with an empty environment.
#pragma once

// The value of WIRE_VARIABLE, here or in a near ancestor; NULL outside heddle.
const char *ancestry_find_trace(void);
