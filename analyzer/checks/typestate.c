// The rule `typestate`: a parent closes a descriptor or stream, or destroys a lock, that a running
// thread uses, without waiting for it.
//
// A descriptor that is read under a lock and used after the unlock, while another thread closes it,
// is an `atomicity-violation`. It is found here because this file knows the handles.
#include "analyzer/checks/rules.h"
#include "base/text.h"

enum {
    MOST_USES = 200 // Of one place.
};

// A descriptor or stream is known by where it is kept, and a lock by where it is.
static const Term *place_of(const Event *event) {
    bool is_kept = event->kind == EVENT_USE || event_has_role(event, ROLE_CLOSE);
    return is_kept ? event->address->left : event->address;
}

static const Target *target_of(const Survey *survey, const Moment *moment) {
    const Target *target =
        pointers_exact(context_value(moment->visit->context, place_of(moment->event)));
    return contexts_is_unique(survey->analysis->contexts, target) ? target : NULL;
}

static bool share_a_lock(const Moment *left, const Moment *right) {
    for (uint32_t i = 0; i < left->held->count; i++) {
        if (holdings_find(right->held, &left->held->items[i])) {
            return true;
        }
    }
    return false;
}

static void report_close(Survey *survey, const Moment *use, const Moment *close, Finding finding) {
    Arena *arena = survey->report->arena;
    Side using = side_in_full(arena, use, ACTION_USE, use->event->spelling);
    Side closing = side_in_full(arena, close, ACTION_CLOSE, close->event->spelling);
    finding.subject = target_name(survey->arena, target_of(survey, close));
    finding.message =
        arena_printf(arena, "%s when `%s` %s it at %s", finding.message, closing.thread,
                     event_has_role(close->event, ROLE_CLOSE) ? "closes" : "destroys",
                     location_brief(arena, &closing.at));
    survey_report(survey, finding, (const Side *[]){&using, &closing, NULL});
}

static bool is_stale(const Survey *survey, const Moment *use, const Moment *close) {
    const Event *load = use->event->kind == EVENT_USE ? use->event->address->producer : NULL;
    Moment loading;
    return load && survey_moment(survey, use->visit, load, &loading) &&
           share_a_lock(&loading, close) &&
           !survey_holds_throughout(survey, use->visit, load, use->event);
}

// `old = log; log = fresh; fclose(old);` closes what the others no longer find.
static bool is_replaced(const Moment *close) {
    const Event *load =
        event_has_role(close->event, ROLE_CLOSE) ? close->event->address->producer : NULL;
    const Outline *outline = close->visit->context->outline;
    for (uint32_t i = load ? load->index : 0; load && i < close->event->index; i++) {
        const Event *event = outline->events.items[i];
        if (event->kind == EVENT_WRITE && event->address->symbol == load->address->symbol) {
            return true;
        }
    }
    return false;
}

static void check_pair(Survey *survey, const Moment *use, const Moment *close) {
    Arena *arena = survey->report->arena;
    Stage closer = moment_stage(close);
    const Thread *user = use->visit->thread;
    if (!overlap_allows(survey->analysis->overlap, closer, (Stage){user, use->phase})) {
        return;
    }
    const char *name = close->event->spelling ? close->event->spelling : "it";
    if (is_stale(survey, use, close)) {
        report_close(survey, use, close,
                     (Finding){RULE_ATOMICITY_VIOLATION, .confidence = CONFIDENCE_MEDIUM,
                               .message = arena_printf(arena,
                                                       "`%s` is read under a lock but used after "
                                                       "its release, and may be in use",
                                                       name)});
    } else if (user != closer.thread && !share_a_lock(use, close) && !is_replaced(close) &&
               stage_has_not_awaited(closer, close->handshake, user) &&
               use->handshake.barriers == close->handshake.barriers) {
        // Closing is a common, if unsafe, way to wake a reader; and a thread that never ends is
        // only ever ended with its process. Whoever drops the last reference is alone.
        bool is_convention = event_has_role(use->event, ROLE_RECEIVE) ||
                             visit_drops_reference(close->visit) ||
                             user->entries.items[0]->outline->never_returns;
        report_close(survey, use, close,
                     (Finding){RULE_TYPESTATE,
                               .confidence = is_convention ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM,
                               .message = arena_printf(arena, "`%s` may still use `%s`",
                                                       thread_name(user), name)});
    }
}

static bool uses_handle(const Event *event) {
    return event->kind == EVENT_USE ||
           (event->library && library_synchronises(event->library) &&
            (event->kind == EVENT_ACQUIRE || event->kind == EVENT_AWAIT ||
             event->kind == EVENT_NOTIFY));
}

static bool closes_handle(const Event *event) {
    return event->kind == EVENT_CLOSE;
}

typedef Vec(const Moment *) Uses;

// By target: its first uses, as Uses.
static Memo find_uses(Survey *survey) {
    Memo by_target = {0};
    vec_each(use, &survey->analysis->visits.synchronisations) {
        const Target *target =
            uses_handle(use->event) && moment_is_sure(use) ? target_of(survey, use) : NULL;
        if (target) {
            void **slot = memo_slot(survey->arena, &by_target, KEY(target));
            Uses *uses = *slot = *slot ? *slot : arena_new(survey->arena, Uses);
            if (uses->count < MOST_USES) {
                vec_push(survey->arena, uses, use);
            }
        }
    }
    return by_target;
}

void check_closes(Survey *survey) {
    MomentVec closes = survey_sure_moments(survey, closes_handle);
    Memo by_target = closes.count ? find_uses(survey) : (Memo){0};
    vec_each(close, &closes) {
        const Uses *uses = memo_find(&by_target, KEY(target_of(survey, close)));
        for (uint32_t i = 0; uses && i < uses->count; i++) {
            check_pair(survey, uses->items[i], close);
        }
    }
}
