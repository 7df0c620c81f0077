// Joining the attributes of several declarations. An annotation is an attribute that speaks of
// locks: one of Clang's for thread safety, or one of heddle.h.
#pragma once

#include "analyzer/ir/ir.h"

// The name may still have its underscores.
bool attribute_is_annotation(const char *name);
// Adds the attributes that `all` lacks. The list is replaced, not grown, so any arena will do.
void attributes_merge(Arena *arena, AttributeVec *all, const AttributeVec *added);
// A prototype may name the parameters otherwise than the definition. This respells the function's
// annotations with the definition's names, and drops those that then repeat another.
void attributes_respell(Arena *arena, Function *function);
