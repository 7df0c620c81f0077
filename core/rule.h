// The rules that findings belong to, with their help.
#pragma once

#include <stdbool.h>

typedef enum {
    RULE_DATA_RACE,
    RULE_DEADLOCK,
    RULE_LOST_WAKEUP,
    RULE_ASSERTION,
    RULE_CRASH,
} Rule;

enum {
    RULE_COUNT = RULE_CRASH + 1
};

typedef struct {
    const char *id;   // Part of the command-line contract.
    const char *name; // In PascalCase, as SARIF asks.
    const char *summary;
    const char *description;
    const char *repair;
    const char *weakness; // A CWE number.
} RuleInfo;

const RuleInfo *rule_info(Rule rule);
bool rule_find(const char *id, Rule *rule);
