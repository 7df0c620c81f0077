// Words a race as a finding, with the other lines that take part in it.
#include <string.h>

#include "analyzer/checks/races.h"
#include "base/text.h"

enum {
    MOST_OTHERS = 100,
    MOST_NAMED = 3 // Further locations in one message.
};

static Side side_of(Arena *arena, const Access *access, bool in_full) {
    Moment moment = {access->visit, access->event, access->held};
    Action action = access->circumstances->writes ? ACTION_WRITE : ACTION_READ;
    Side side =
        (in_full ? side_in_full : side_brief)(arena, &moment, action, access->event->spelling);
    side.frees = access->circumstances->frees;
    return side;
}

static const char *verb_of(const AccessGroup *group) {
    return group->circumstances->frees    ? "freed"
           : group->circumstances->writes ? "written"
                                          : "read";
}

static const char *guard_name(Arena *arena, const Access *access, const Hold *lock) {
    for (uint32_t i = 0; i < access->held->count; i++) {
        if (holds_may_alias(&access->held->items[i], lock)) {
            return hold_name(arena, &access->held->items[i]);
        }
    }
    return hold_name(arena, lock);
}

// "*out" says less than the variable or field that it leads to.
static const char *name_of(const Cause *cause) {
    const Race *race = &cause->best;
    const Cell *cell = race->cell;
    const Event *event = race->culprit->accesses.items[0]->event;
    const char *spelling = event->spelling;
    bool is_named = cell->field || (cell->target && cell->target->object->name);
    bool is_obscure = !spelling || (spelling[0] == '*' && !strpbrk(spelling, ".-") && is_named &&
                                    !race->culprit->circumstances->frees);
    bool is_part = cause->is_follower && cell->field && event->address->field != cell->field;
    return is_obscure || is_part ? cause->subject : spelling;
}

static const char *describe(Arena *arena, const Cause *cause, const Finding *finding) {
    const Race *race = &cause->best;
    const Side *culprit = &finding->sides.items[0];
    const Side *victim = &finding->sides.items[1];
    const char *name = name_of(cause);
    const char *here = location_brief(arena, &culprit->at);
    Discipline discipline = race->discipline;
    if (group_holds(race->victim, discipline.lock) &&
        !group_holds(race->culprit, discipline.lock) &&
        discipline.guarded * 2 >= discipline.total && !race->culprit->circumstances->frees) {
        return arena_printf(arena, "`%s` is guarded by `%s` at %u of %u accesses, but not at %s",
                            name,
                            guard_name(arena, race->victim->accesses.items[0], discipline.lock),
                            discipline.guarded, discipline.total, here);
    }
    const char *locking = "with no lock in common";
    if (group_holds(race->victim, discipline.lock) && group_holds(race->culprit, discipline.lock)) {
        locking =
            arena_printf(arena,
                         discipline.lock->is_shared ? "with `%s` held only for reading"
                                                    : "and `%s` may be a different lock in each",
                         guard_name(arena, race->culprit->accesses.items[0], discipline.lock));
    }
    if (location_same_line(&culprit->at, &victim->at) &&
        same_string(culprit->thread, victim->thread)) {
        return arena_printf(arena, "`%s` is accessed at %s by several `%s` threads at once, %s",
                            name, here, culprit->thread, locking);
    }
    return arena_printf(arena, "`%s` is %s at %s by `%s` and %s at %s by `%s`, %s", name,
                        verb_of(race->culprit), here, culprit->thread, verb_of(race->victim),
                        location_brief(arena, &victim->at), victim->thread, locking);
}

static int compare_sides(const void *left, const void *right) {
    return location_compare(&((const Side *)left)->at, &((const Side *)right)->at);
}

static void add_line(Survey *survey, Memo *lines, const Access *access, Finding *finding) {
    if (lines->count <= MOST_OTHERS + 2 && memo_add(survey->arena, lines, access->line) &&
        finding->others.count < MOST_OTHERS) {
        Arena *arena = survey->report->arena;
        vec_push(arena, &finding->others, side_of(arena, access, false));
    }
}

static void add_parties(Survey *survey, Memo *lines, const Cause *cause, bool are_guarded,
                        Finding *finding) {
    vec_each(party, &cause->parties) {
        if (lines->count <= MOST_OTHERS + 2 &&
            (party->confidence != CONFIDENCE_LOW || finding->confidence == CONFIDENCE_LOW) &&
            group_holds(party->group, cause->best.discipline.lock) == are_guarded) {
            vec_each(access, &party->group->accesses) {
                add_line(survey, lines, *access, finding);
            }
        }
    }
}

// In case there are too many to list, each location's own pair comes first, and then the lines that
// lack the usual lock.
static void add_others(Survey *survey, const Cause *leader, Finding *finding) {
    Memo lines = {0};
    memo_add(survey->arena, &lines, leader->best.culprit->accesses.items[0]->line);
    memo_add(survey->arena, &lines, leader->best.victim->accesses.items[0]->line);
    for (const Cause *cause = leader->next; cause; cause = cause->next) {
        add_line(survey, &lines, cause->best.culprit->accesses.items[0], finding);
        add_line(survey, &lines, cause->best.victim->accesses.items[0], finding);
    }
    for (int are_guarded = 0; are_guarded < 2; are_guarded++) {
        for (const Cause *cause = leader; cause; cause = cause->next) {
            add_parties(survey, &lines, cause, are_guarded, finding);
        }
    }
    vec_sort(&finding->others, compare_sides);
    if (lines.count > MOST_OTHERS + 2) {
        report_notice(survey->report, NOTICE_NOTE, NULL, "a race lists at most %d further lines",
                      MOST_OTHERS);
    }
}

static const char *name_followers(Arena *arena, const Cause *leader) {
    Text text = {.arena = arena};
    StringVec names = {0};
    vec_push(arena, &names, name_of(leader));
    uint32_t count = 0;
    for (const Cause *cause = leader->next; cause; cause = cause->next) {
        if (count++ < MOST_NAMED) {
            const char *joint = count == 1 ? "; the same goes for " : cause->next ? ", " : " and ";
            const char *name = name_of(cause);
            name = strings_contain(&names, name) ? cause->subject : name;
            vec_push(arena, &names, name);
            text_printf(&text, "%s`%s`", joint, name);
        }
    }
    if (count > MOST_NAMED) {
        text_printf(&text, " and %u more", count - MOST_NAMED);
    }
    return text_string(&text);
}

void race_report(Survey *survey, const Cause *leader) {
    Arena *arena = survey->report->arena;
    Finding finding = {
        .rule = RULE_DATA_RACE,
        .confidence = leader->best.confidence,
        .subject = arena_strdup(arena, leader->subject),
    };
    vec_push(arena, &finding.sides, side_of(arena, leader->best.culprit->accesses.items[0], true));
    vec_push(arena, &finding.sides, side_of(arena, leader->best.victim->accesses.items[0], true));
    finding.message = arena_printf(arena, "%s%s", describe(arena, leader, &finding),
                                   name_followers(survey->arena, leader));
    add_others(survey, leader, &finding);
    vec_push(arena, &survey->report->findings, finding);
}
