#include "analyzer/passes/analysis.h"

#include "analyzer/passes/escape.h"
#include "analyzer/passes/feedback.h"
#include "base/text.h"

typedef enum {
    DUMP_OUTLINES,
    DUMP_WRAPPERS,
    DUMP_POINTS_TO,
    DUMP_ESCAPE,
    DUMP_CONTEXTS,
    DUMP_LOCKSETS,
    DUMP_PHASES,
    DUMP_OWNERSHIP,
    DUMP_VISITS,
    DUMP_THREADS,
    DUMP_ACCESSES,
    DUMP_LOCK_ORDER,
} Dump;

static const char *const dump_names[] = {
    "outlines", "wrappers",  "points-to", "escape",  "contexts", "locksets",
    "phases",   "ownership", "visits",    "threads", "accesses", "lock-order",
};

static const Analysis *run_from(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                                EntryVec entries) {
    Analysis *analysis = arena_new(arena, Analysis);
    *analysis = (Analysis){outlines, wrappers};
    const PointsTo *points_to = analysis->points_to =
        points_to_compute(arena, outlines, wrappers, &entries);

    const Contexts *contexts = analysis->contexts =
        contexts_build(arena, outlines, wrappers, points_to, &entries);
    analysis->escapes = escape_compute(arena, points_to);

    Visits *visits = &analysis->visits;
    visits->threads = threads_find(arena, &entries, points_to->memory, contexts);
    visits->locksets = locksets_compute(arena, outlines, wrappers, contexts);
    visits->phases = phases_compute(arena, contexts, visits->threads);
    visits->ownership = ownership_compute(arena, outlines, wrappers, contexts);
    visits->handshakes = handshakes_compute(arena, contexts, outlines->program);
    visits_explore(arena, contexts, visits);

    GuardTable guards = {arena, contexts, analysis->escapes};
    analysis->overlap = overlap_compute(arena, visits);
    analysis->accesses =
        accesses_collect(arena, outlines, visits, analysis->overlap, &guards, points_to->memory);
    analysis->lock_order = lock_order_build(arena, contexts, visits);
    return analysis;
}

const Analysis *analysis_run(Arena *arena, const Program *program, const Config *config,
                             const Feedback *feedback) {
    const Outlines *outlines = outlines_build(arena, program, config);
    if (feedback) {
        feedback_attach_calls(arena, outlines, &feedback->seen_calls);
    }
    return run_from(arena, outlines, wrappers_find(arena, outlines), entries_find(arena, outlines));
}

// Leaves out the large functions that were seen to return with the locks as they found them.
// Following those again would repeat most of the first analysis. Small ones are kept for the
// pointers and results that they hand back.
static const Outlines *without_settled(Arena *arena, const Analysis *first) {
    enum {
        SMALL_FUNCTION = 24 // In events.
    };
    const Outlines *all = first->outlines;
    Outlines *rest = arena_copy(arena, all, sizeof *all);
    rest->items = arena_copy(arena, all->items, all->count * sizeof *all->items);
    vec_each(context, &first->contexts->items) {
        const Outline *outline = (*context)->outline;
        if (outline->events.count > SMALL_FUNCTION && !first->wrappers[outline->index].is_copied) {
            rest->items[outline->index] = NULL;
        }
    }
    vec_each(context, &first->contexts->items) {
        const Holdings *effect = locksets_on_return(first->visits.locksets, *context);
        uint32_t index = (*context)->outline->index;
        if (!effect || effect->count) {
            rest->items[index] = all->items[index];
        }
    }
    return rest;
}

const Analysis *analysis_of_the_rest(Arena *arena, const Analysis *first) {
    bool *is_reached = arena_array(arena, bool, first->outlines->count);
    vec_each(context, &first->contexts->items) {
        is_reached[(*context)->outline->index] = true;
    }
    EntryVec entries = entries_find_unreached(arena, first->outlines, is_reached);
    return entries.count ? run_from(arena, without_settled(arena, first), first->wrappers, entries)
                         : NULL;
}

static void note_count(Report *report, uint32_t count, const char *noun, const char *limit) {
    if (count) {
        report_notice(report, NOTICE_NOTE, NULL, "%s: %s", limit,
                      counted(report->arena, count, noun));
    }
}

void analysis_report_limits(const Analysis *analysis, Report *report) {
    uint32_t unresolved_count = 0;
    vec_each(call, &analysis->points_to->unresolved_calls) {
        if ((*call)->kind == EVENT_SPAWN) {
            report_notice(report, NOTICE_WARNING, &(*call)->source->at,
                          "the function that this thread runs is not known, so it is not analysed");
        } else {
            unresolved_count++;
        }
    }
    note_count(report, unresolved_count, "call",
               "taken to do nothing, as the pointer has no known target");
    note_count(report, analysis->accesses->untracked_count, "expression",
               "not checked for races, as neither the object nor all its fields are known");
    note_count(report, analysis->contexts->widened_count, "function",
               "called with too many different arguments to keep all apart");
    note_count(report, analysis->visits.widened_count, "calling context",
               "entered with too many different locksets to keep all apart");
    note_count(report, analysis->lock_order->left_out, "acquisition",
               "left out of the lock order, as the lock is not known or its edge is full");
    note_count(report, locksets_crowded_count(analysis->visits.locksets), "calling context",
               "with too many differently locked paths to keep all apart");
    uint32_t dropping_count = 0;
    for (uint32_t i = 0; i < analysis->outlines->count; i++) {
        dropping_count +=
            analysis->outlines->items[i] && analysis->outlines->items[i]->drops_pointers;
    }
    note_count(report, dropping_count, "function",
               "copying a record with too many pointers to follow all");
    if (analysis->visits.is_cut_short) {
        report_notice(report, NOTICE_NOTE, NULL,
                      "the call graph is so large that the deepest calls of some threads were not "
                      "followed");
    }
    if (handshakes_are_crowded(analysis->visits.handshakes)) {
        report_notice(report, NOTICE_NOTE, NULL,
                      "there are too many conditions, flags or atomics to keep all apart, so some "
                      "races may be shown only with --all");
    }
    if (locksets_table(analysis->visits.locksets)->has_overflowed) {
        report_notice(report, NOTICE_NOTE, NULL, "only %d locks are followed on one path",
                      MOST_HOLDS);
    }
    report_count(report, "threads", analysis->visits.threads->items.count);
    report_count(report, "contexts", analysis->contexts->items.count);
}

const char *analysis_dump_name(size_t number) {
    return number < COUNT_OF(dump_names) ? dump_names[number] : NULL;
}

void analysis_dump(const Analysis *analysis, size_t number, FILE *out) {
    switch ((Dump)number) {
    case DUMP_OUTLINES:
        outlines_dump(analysis->outlines, out);
        break;
    case DUMP_WRAPPERS:
        wrappers_dump(analysis->wrappers, analysis->outlines, out);
        break;
    case DUMP_POINTS_TO:
        points_to_dump(analysis->points_to, out);
        break;
    case DUMP_ESCAPE:
        escape_dump(analysis->escapes, analysis->points_to->memory, out);
        break;
    case DUMP_CONTEXTS:
        contexts_dump(analysis->contexts, out);
        break;
    case DUMP_LOCKSETS:
        locksets_dump(analysis->visits.locksets, out);
        break;
    case DUMP_PHASES:
        phases_dump(analysis->visits.phases, out);
        break;
    case DUMP_OWNERSHIP:
        ownership_dump(analysis->visits.ownership, out);
        break;
    case DUMP_VISITS:
        visits_dump(&analysis->visits, out);
        break;
    case DUMP_THREADS:
        overlap_dump(analysis->overlap, out);
        break;
    case DUMP_ACCESSES:
        accesses_dump(analysis->accesses, out);
        break;
    case DUMP_LOCK_ORDER:
        lock_order_dump(analysis->lock_order, out);
        break;
    }
}
