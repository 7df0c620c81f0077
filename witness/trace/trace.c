#include "witness/trace/trace.h"

Location trace_site_location(const Trace *trace, uint32_t site) {
    const FrameVec *frames = &trace->sites.items[site].frames;
    return frames->count ? frames->items[0].at : (Location){0};
}

WireFault fault_of_rule(Rule rule) {
    static const WireFault faults[RULE_COUNT] = {
        [RULE_DATA_RACE] = FAULT_RACE,
        [RULE_DEADLOCK] = FAULT_DEADLOCK,
        [RULE_LOST_WAKEUP] = FAULT_DEADLOCK,
        [RULE_ASSERTION] = FAULT_ASSERTION,
        [RULE_CRASH] = FAULT_CRASH,
        [RULE_USE_AFTER_FREE] = FAULT_USE_AFTER_FREE,
        [RULE_LOCK_MISUSE] = FAULT_LOCK_MISUSE,
        [RULE_TYPESTATE] = FAULT_TYPESTATE,
    };
    return rule_is_temporal(rule) ? FAULT_CYCLE : faults[rule];
}

const char *trace_describe_divergence(Arena *arena, const Trace *trace, const char *thread) {
    static const char *const reasons[] = {
        [DIVERGED_NO_THREAD] = "does not exist, or has ended",
        [DIVERGED_BLOCKED] = "is blocked",
        [DIVERGED_PASSED] = "went past its stop without reaching it",
        [DIVERGED_SPINNING] = "only spins",
    };
    if (trace->divergence == DIVERGED_NETWORK) {
        return "the program made a call to which the saved peer cache, or the modelled network, "
               "has no answer";
    }
    return trace->divergence == DIVERGED_STATE || !thread
               ? "memory does not hold what it should"
               : arena_printf(arena, "thread %s %s", thread, reasons[trace->divergence]);
}

const char *trace_describe_end(Arena *arena, const Trace *trace) {
    switch (trace->fault.kind) {
    case FAULT_RACE:
        return "was halted at a data race";
    case FAULT_DEADLOCK:
        return "was halted with its threads blocked for good";
    case FAULT_ASSERTION:
        return "failed an assertion";
    case FAULT_USE_AFTER_FREE:
        return "was halted as it used freed memory";
    case FAULT_LOCK_MISUSE:
        return "was halted as it misused a lock";
    case FAULT_TYPESTATE:
        return "was halted as it used what had been closed";
    case FAULT_CYCLE:
        return "was halted as it came back to a state";
    case FAULT_CRASH:
        break;
    }
    return process_describe_end(arena, trace->end, trace->end_code);
}
