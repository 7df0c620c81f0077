// How firmly a unit defines a name. Of several units' definitions, a linker takes the firmest.
#pragma once

#include "analyzer/ir/ir.h"

typedef enum {
    STRENGTH_DECLARED,
    STRENGTH_INLINE,
    STRENGTH_WEAK,
    STRENGTH_TENTATIVE,
    STRENGTH_STRONG,
} Strength;

static inline Strength function_strength(const Function *function) {
    return !function->is_defined && !function->is_skipped ? STRENGTH_DECLARED
           : function->is_inline_only                     ? STRENGTH_INLINE
           : function->is_weak                            ? STRENGTH_WEAK
                                                          : STRENGTH_STRONG;
}

static inline Strength global_strength(const Global *global) {
    return !global->is_defined    ? STRENGTH_DECLARED
           : global->is_weak      ? STRENGTH_WEAK
           : global->is_tentative ? STRENGTH_TENTATIVE
                                  : STRENGTH_STRONG;
}

// Whether the function runs without being called.
static inline bool function_runs_unasked(const Function *function) {
    return function->is_defined && (attribute_find(&function->attributes, "constructor") ||
                                    attribute_find(&function->attributes, "destructor"));
}
