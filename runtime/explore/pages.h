// A copy of the process's private writable memory. Only pages that have been touched are put back,
// so a large array that a run leaves alone costs nothing.
#pragma once

#include <stdbool.h>

typedef struct Pages Pages;

// Lists the mappings that there are now, with the stack from about `frame` up. Memory that is
// mapped later, the result included, is never put back. NULL if there is too much.
Pages *pages_list(const void *frame);
// These two must run on a stack that was mapped after the listing.
void pages_save(Pages *pages);
// Returns false, and does nothing, once so many pages have been touched that a fork is cheaper.
bool pages_restore(Pages *pages);
