// The rule `use-after-free`, for a function that starts a thread on one of its own variables, and
// returns without anything that could wait for that thread.
#include "analyzer/checks/rules.h"
#include "analyzer/passes/terms.h"

static bool may_wait(const Outline *outline, const Event *spawn, const Event *event) {
    const Loop *loop = event_loop(outline, event);
    bool polls = event->kind == EVENT_READ && loop && loop != event_loop(outline, spawn);
    bool may_follow = event->index > spawn->index || (loop && event_loop(outline, spawn));
    return may_follow &&
           (polls || event->is_atomic || event->kind == EVENT_CALL || event->kind == EVENT_JOIN ||
            event->kind == EVENT_AWAIT || event->kind == EVENT_ACQUIRE);
}

// A return that comes after the spawn, unless the function may wait first.
static const Instruction *find_hasty_return(const Outline *outline, const Event *spawn) {
    vec_each(event, &outline->events) {
        if (may_wait(outline, spawn, *event)) {
            return NULL;
        }
    }
    for (uint32_t i = outline->graph.block_count; i-- > spawn->block;) {
        if (outline->blocks[i].returns) {
            return outline->blocks[i].terminator;
        }
    }
    return NULL;
}

static const Access *find_use(Survey *survey, const Context *entry) {
    vec_each(event, &entry->outline->events) {
        ContactVec contacts = survey_contacts(survey, *event);
        if (contacts.count && term_root((*event)->address)->kind == TERM_PARAMETER) {
            return contacts.items[0].access;
        }
    }
    return NULL;
}

static void check_spawn(Survey *survey, const Moment *moment) {
    const Visit *visit = moment->visit;
    const Event *spawn = moment->event;
    const Outline *outline = visit->context->outline;
    const Term *variable = spawn->arguments.count ? term_root(spawn->arguments.items[0]) : NULL;
    ContextVec entries = context_callees(visit->context, spawn);
    if (!variable || variable->kind != TERM_LOCAL || entries.count != 1) {
        return;
    }
    const Instruction *leaving = find_hasty_return(outline, spawn);
    const Access *use = leaving ? find_use(survey, entries.items[0]) : NULL;
    const char *name = outline->function->locals.items[variable->number].name;
    if (!use) {
        return;
    }
    Arena *arena = survey->report->arena;
    Side using = side_of_access(arena, use);
    Side starting = side_in_full(arena, moment, ACTION_CALL, spawn->library->name);
    Finding finding = {
        RULE_USE_AFTER_FREE,
        .confidence = CONFIDENCE_MEDIUM,
        .subject = arena_printf(survey->arena, "variables of %s", outline->function->name),
        .message = arena_printf(
            arena, "`%s` may still use `%s`, a variable of `%s`, when that returns at %s",
            using.thread, name ? name : "its argument", outline->function->name,
            location_brief(arena, &leaving->at)),
    };
    survey_report(survey, finding, (const Side *[]){&using, &starting, NULL});
}

// The variables of `main` last as long as the process.
void check_dead_frames(Survey *survey) {
    vec_each(moment, &survey->analysis->visits.synchronisations) {
        const Event *event = moment->event;
        if (event->kind == EVENT_SPAWN && event_has_role(event, ROLE_SPAWN) && event->source &&
            (moment->visit->caller || moment->visit->thread->kind != THREAD_MAIN)) {
            check_spawn(survey, moment);
        }
    }
}
