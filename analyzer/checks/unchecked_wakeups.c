// The rule `atomicity-violation`, for `if (!count) wait(); count--;`: the wait releases the mutex,
// so one of several like threads may act on what another has already used up.
#include "analyzer/checks/readings.h"
#include "analyzer/checks/rules.h"
#include "analyzer/passes/branches.h"

// The update of what the reading found that follows the wait, with no test of it in between.
static const Event *find_update(Survey *survey, const Outline *outline, const Event *wait,
                                const Reading *reading) {
    bool *follows = arena_array(survey->arena, bool, outline->graph.block_count);
    follows[wait->block] = true;
    for (uint32_t i = wait->block; i < outline->graph.block_count; i++) {
        vec_each(edge, &outline->graph.blocks[i].successors) {
            follows[edge->target] |= follows[i] && edge->target > i;
        }
    }
    for (uint32_t i = wait->index + 1; i < outline->events.count; i++) {
        const Event *event = outline->events.items[i];
        if (!follows[event->block]) {
            continue;
        }
        if (event->kind == EVENT_CALL || event->kind == EVENT_RELEASE ||
            (event->kind == EVENT_READ && event->result && event->result->is_decisive)) {
            return NULL;
        }
        if (event_step(event) && event->address->symbol == reading->place) {
            return event;
        }
    }
    return NULL;
}

static bool has_rival(Survey *survey, const Event *update) {
    ContactVec contacts = survey_contacts(survey, update);
    vec_each(contact, &contacts) {
        if (survey_judge_unguarded(survey, contact->cell, contact->group, contact->group) ==
            VERDICT_LIKELY) {
            return true;
        }
    }
    return false;
}

static void report_update(Survey *survey, const Moment *wait, const Event *update) {
    Arena *arena = survey->report->arena;
    const Contact *contact = &survey_contacts(survey, update).items[0];
    Side waiting = side_in_full(arena, wait, ACTION_WAIT, wait->event->spelling);
    Side acting = side_of_access(arena, contact->access);
    const char *subject = cell_subject(survey->arena, contact->cell);
    Finding finding = {
        RULE_ATOMICITY_VIOLATION,
        .confidence = CONFIDENCE_MEDIUM,
        .subject = subject,
        .message = arena_printf(arena,
                                "`%s` is not tested again after this wait, so another `%s` thread "
                                "can change it before it is used at %s",
                                acting.object ? acting.object : subject, waiting.thread,
                                location_brief(arena, &acting.at)),
    };
    survey_report(survey, finding, (const Side *[]){&waiting, &acting, NULL});
}

static void check_wait(Survey *survey, const Moment *wait) {
    const Context *context = wait->visit->context;
    const Outline *outline = context->outline;
    uint32_t branch = outline->graph.blocks[wait->event->block].dominator;
    ReadingVec readings = {0};
    if (branch_controls(outline, branch, wait->event)) {
        readings_find(survey->arena, survey->analysis->outlines, context,
                      outline->blocks[branch].operand, &readings);
    }
    vec_each(reading, &readings) {
        const Event *update = find_update(survey, outline, wait->event, reading);
        if (update && has_rival(survey, update)) {
            report_update(survey, wait, update);
        }
    }
}

static bool waits_for_ever(const Event *event) {
    return event_awaits_condition(event) && !event_has_trait(event, TRAIT_MAY_FAIL);
}

void check_unchecked_wakeups(Survey *survey) {
    MomentVec waits = survey_sure_moments(survey, waits_for_ever);
    vec_each(wait, &waits) {
        check_wait(survey, wait);
    }
}
