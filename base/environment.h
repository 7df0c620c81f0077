// The environment's variables, of which an empty one counts as unset.
#pragma once

#include <stdlib.h>

// NULL if it is unset or empty.
static inline const char *environment_value(const char *name) {
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}
