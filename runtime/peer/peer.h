// The library that is preloaded into peers. It makes a peer do the same each time that it is
// started, and lets it wait for as long as the search takes.
#pragma once

#include <dlfcn.h>

#include "runtime/peer/page.h"

#define REPLACED __attribute__((visibility("default")))
#define NEXT(name)                                                                \
    ({                                                                            \
        static void *found;                                                       \
        (__typeof__(&(name)))(found ? found : (found = dlsym(RTLD_NEXT, #name))); \
    })

// Libraries may call in before constructors have run, so this sets up on first use.
PeerPage *peer_page(void);
int peer_number(void);
// Returns once the word no longer has the value. It is a cancellation point.
void peer_wait_while(_Atomic int *word, int value);
