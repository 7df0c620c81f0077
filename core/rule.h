// The rules that findings belong to, with their help.
#pragma once

#include <stdbool.h>

typedef enum {
    RULE_DATA_RACE,
    RULE_DEADLOCK,
    RULE_LOCK_MISUSE,
    RULE_GUARD_VIOLATION,
    RULE_ATOMICITY_VIOLATION,
    RULE_ORDER_VIOLATION,
    RULE_USE_AFTER_FREE,
    RULE_LOST_WAKEUP,
    RULE_TYPESTATE,
    // Only a run finds these.
    RULE_ASSERTION,
    RULE_CRASH,
    // Only a search of all schedules finds these.
    RULE_LIVELOCK,
    RULE_STARVATION,
    RULE_LTL,
} Rule;

enum {
    RULE_COUNT = RULE_LTL + 1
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

// Whether the fault is a whole run, with no one moment at which a replay could see it.
static inline bool rule_is_temporal(Rule rule) {
    return rule >= RULE_LIVELOCK;
}

static inline bool rule_is_static(Rule rule) {
    return rule < RULE_ASSERTION;
}
