// The stacks and records of threads, kept from one restored run to the next. libc's own stacks
// would be lost each time that its memory is put back.
#pragma once

#include "runtime/run.h"

bool berths_open(void);
// A cleared record for the thread with that number. NULL if there is no berth for it.
Thread *berths_admit(uint32_t number);
// The record as it is.
Thread *berths_thread(uint32_t number);
// The thread's stack for reporting a crash, or NULL if it has no berth.
void *berths_crash_stack(const Thread *thread);
// As pthread_create, on the thread's berth if it has one.
int berths_start(Thread *thread, pthread_t *handle, const pthread_attr_t *attributes,
                 void *(*routine)(void *));
// Ends every thread but the first, which calls it, and waits until they have left the kernel.
void berths_vacate(void);
