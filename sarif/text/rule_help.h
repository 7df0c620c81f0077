// What `heddle explain` prints.
#pragma once

#include "base/arena.h"
#include "core/rule.h"

// One line for each rule.
const char *rule_help_list(Arena *arena);
// The rule's description, with its example and the lines that repair it.
const char *rule_help(Arena *arena, Rule rule);
