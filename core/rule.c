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
    [RULE_LOCK_MISUSE] =
        {
            .id = "lock-misuse",
            .name = "LockMisuse",
            .summary = "A lock is left held, released without being held, or missing at a wait.",
            .description =
                "A path out of the function keeps a lock that its other paths release, so the next "
                "thread to want it waits for ever. Unlocking a mutex that the thread does not "
                "hold, or waiting on a condition variable without its mutex, is undefined.",
            .repair = "Send every exit through one place that unlocks, such as a label at the end "
                      "of the function, and take the mutex before each wait.",
            .weakness = "667",
        },
    [RULE_GUARD_VIOLATION] =
        {
            .id = "guard-violation",
            .name = "GuardViolation",
            .summary = "Code breaks an annotation that says which lock it needs.",
            .description =
                "A variable or field marked HEDDLE_GUARDED_BY is accessed without its lock, or a "
                "function marked HEDDLE_REQUIRES is called without it. Each function is checked on "
                "its own, and a write needs a reader-writer lock for writing.",
            .repair = "Take the lock first, or mark the function HEDDLE_REQUIRES so that its "
                      "callers must.",
            .weakness = "413",
        },
    [RULE_ATOMICITY_VIOLATION] =
        {
            .id = "atomicity-violation",
            .name = "AtomicityViolation",
            .summary = "A thread acts on something that it checked before it let go of the lock.",
            .description = "Every access may be guarded, and still another thread can change the "
                           "value between the check and the act. A function marked HEDDLE_ATOMIC "
                           "is reported if another thread can come between two of its steps.",
            .repair = "Keep the check and the act in one critical section, check again after "
                      "taking the lock, or use one atomic read-modify-write.",
            .weakness = "367",
        },
    [RULE_ORDER_VIOLATION] =
        {
            .id = "order-violation",
            .name = "OrderViolation",
            .summary = "A thread is started before something that it uses is set up.",
            .description =
                "A new thread may run at once. If its creator sets a variable, or initialises a "
                "lock, only after starting it, the thread can get there first.",
            .repair = "Finish the set-up before starting the thread, or have the thread wait for "
                      "it on a condition variable.",
            .weakness = "665",
        },
    [RULE_USE_AFTER_FREE] =
        {
            .id = "use-after-free",
            .name = "UseAfterFree",
            .summary = "A thread uses memory that another thread may have freed.",
            .description = "The pointer was good when the thread got it, but nothing keeps the "
                           "object alive until its use: the lock was released first, or the owner "
                           "frees it without waiting for the thread.",
            .repair = "Take a reference, or finish with the object, before releasing the lock; or "
                      "join the thread before freeing what it uses.",
            .weakness = "416",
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
    [RULE_TYPESTATE] =
        {
            .id = "typestate",
            .name = "ClosedWhileInUse",
            .summary = "A thread uses a descriptor, stream or lock that another may have closed or "
                       "destroyed.",
            .description = "Nothing makes the closing thread wait for the other's last use. A "
                           "closed descriptor's number is soon handed out again, so the late use "
                           "can reach an unrelated file.",
            .repair = "Join the threads that use it first, or hold one lock across both the use "
                      "and the close.",
            .weakness = "672",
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
    [RULE_LIVELOCK] =
        {
            .id = "livelock",
            .name = "ThreadsRetryForEver",
            .summary = "Threads keep running, and none gets anywhere.",
            .description =
                "A schedule that is fair to every thread comes back to the same state again and "
                "again: each thread gives way to the other, or waits in a loop for what never "
                "comes. `heddle verify --liveness` looks for this.",
            .repair = "Break the symmetry: take the locks in one order and wait for them, or let "
                      "only one side give way.",
            .weakness = "835",
        },
    [RULE_STARVATION] =
        {
            .id = "starvation",
            .name = "ThreadNeverServed",
            .summary = "A thread never gets what it waits for, while others do again and again.",
            .description =
                "The thread gets its turns, but at each of them the lock is taken or the work is "
                "gone. `heddle verify --liveness` looks for this, and takes a lock to be granted "
                "in the end to a thread that blocks on it.",
            .repair = "Block on the lock instead of trying it in a loop, or serve the waiters in "
                      "order, as with tickets.",
            .weakness = "835",
        },
    [RULE_LTL] =
        {
            .id = "ltl",
            .name = "FormulaDoesNotHold",
            .summary = "A run breaks the temporal formula that was given.",
            .description = "`heddle verify --ltl FORMULA` checks a formula over the program's "
                           "globals on every fair run. A run that ends keeps its last values.",
            .repair = "Follow the interleaving to the step after which the formula can't hold, "
                      "and keep what must change together under one lock.",
            .weakness = "691",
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
