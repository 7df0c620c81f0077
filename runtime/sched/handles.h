// Watching for the use of a closed descriptor or stream, or of a destroyed mutex, where a schedule
// expects that or the run is explored.
#pragma once

#include "runtime/run.h"

// The thread's operation has closed it.
void handles_close_descriptor(const Thread *self, int descriptor);
void handles_close_object(const Thread *self, uintptr_t object);
// Each halts at the thread's operation if that is a use after the closing. A descriptor counts only
// if it is not open again, and another thread closed it which this one has not joined.
void handles_check_descriptor(Thread *self, int descriptor);
void handles_check_object(Thread *self, uintptr_t object);
// Whether the block is a stream that is being closed, whose address must not be used again.
bool handles_keep_block(const void *block);
