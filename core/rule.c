#include "core/rule.h"

#include <string.h>

static const RuleInfo rules[RULE_COUNT] = {
    [RULE_DATA_RACE] =
        {
            .id = "data-race",
            .name = "DataRace",
            .summary = "Two threads access the same memory at once, and one of them writes.",
            .description =
                "Nothing orders the two accesses, and at least one is not atomic. C gives "
                "such a program no meaning: updates get lost, a reader sees half an update, "
                "and the compiler may move or drop either access. `volatile` does not help.",
            .repair =
                "Hold the same lock at both accesses, make the variable `_Atomic`, or finish one "
                "access before the other thread starts or after it is joined.",
            .weakness = "362",
        },
    [RULE_DEADLOCK] =
        {
            .id = "deadlock",
            .name = "ThreadsBlockedForGood",
            .summary = "Threads wait for each other, and none can go on.",
            .description =
                "Each thread waits for something that only another waiting thread could "
                "give. Most often two threads take the same two locks in opposite orders.",
            .repair =
                "Take the locks in one order everywhere (by address, for locks of one kind), or "
                "release the first lock before taking the second.",
            .weakness = "833",
        },
    [RULE_LOST_WAKEUP] =
        {
            .id = "lost-wakeup",
            .name = "LostWakeup",
            .summary = "A thread waits for a signal that was sent before it began to wait.",
            .description =
                "A condition variable does not remember signals. If one is sent between a "
                "thread's test of its condition and its wait, the thread sleeps for ever.",
            .repair =
                "Change the condition only while holding the mutex of the wait, and test it in a "
                "loop around the wait.",
            .weakness = "833",
        },
    [RULE_ASSERTION] =
        {
            .id = "assertion",
            .name = "FailedAssertion",
            .summary = "An assertion of the program fails.",
            .description = "Under the reported schedule, the condition of an `assert` is false.",
            .repair =
                "Follow the interleaving to the step at which another thread changed what this "
                "thread had checked, and keep the check and its use under one lock.",
            .weakness = "617",
        },
    [RULE_CRASH] =
        {
            .id = "crash",
            .name = "CrashUnderSomeSchedule",
            .summary = "The program is ended by a fatal signal.",
            .description =
                "Under the reported schedule, the program makes an invalid memory access, "
                "divides by zero, runs an illegal instruction or aborts.",
            .repair =
                "Follow the interleaving to the step at which another thread changed or freed "
                "what the crashing thread uses, and order the two.",
            .weakness = "362",
        },
};

const RuleInfo *rule_info(Rule rule) {
    return &rules[rule];
}

bool rule_find(const char *id, Rule *rule) {
    for (int i = 0; i < RULE_COUNT; i++) {
        if (strcmp(rules[i].id, id) == 0) {
            *rule = (Rule)i;
            return true;
        }
    }
    return false;
}
