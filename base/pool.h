// The worker pool: one task for each index, spread over threads.
#pragma once

#include <stddef.h>

// Tasks may recurse this deep in bytes, whatever the stack limit of the calling thread is.
#define POOL_STACK_SIZE ((size_t)256 << 20)

typedef void PoolTask(void *context, size_t index);

// Returns when all have run. A task writes only to its own index's result, which keeps output
// independent of `workers`.
void pool_run(unsigned workers, size_t count, PoolTask *task, void *context);
// The number of processors that this process may use.
unsigned pool_default_workers(void);
