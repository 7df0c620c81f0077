#include "analyzer/checks/data_race.h"

#include <string.h>

#include <string.h>

#include "analyzer/checks/conflicts.h"
#include "analyzer/checks/sides.h"
#include "base/map.h"
#include "base/text.h"

enum {
    MOST_PAIRS = 100000, // Of one cell.
    MOST_OTHERS = 100
};

// The lock that is held at most of the places that access a cell.
typedef struct {
    const Hold *lock; // NULL if there is none.
    uint32_t guarded, total;
} Discipline;

typedef struct {
    const Cell *cell;
    const AccessGroup *culprit, *victim;
    Discipline discipline;
    Confidence confidence;
    int rank;
} Race;

typedef struct {
    const AccessGroup *group;
    Confidence confidence;
} Party;

typedef struct {
    const char *subject;
    Race best;
    Vec(Party) parties;
} Cause;

typedef struct {
    Arena *scratch;
    Judge judge;
    Vec(Cause) causes;
    IntMap cause_indexes;
    Report *report;
    Memo unhidden_groups;
    uint32_t crowded_count;
} Checker;

static bool holds(const AccessGroup *group, const Hold *lock) {
    const Guards *guards = group->circumstances->guards;
    for (uint32_t i = 0; lock && i < guards->count; i++) {
        if (guards->items[i].hold.is_certain && holds_may_alias(&guards->items[i].hold, lock)) {
            return true;
        }
    }
    return false;
}

// Counts lines, so that `n++` is one access. A line is guarded only if it always is.
static Discipline count_guarded(const Cell *cell, const Hold *lock) {
    Arena *scratch = arena_create();
    Memo lines = {0};
    Memo unguarded = {0};
    vec_each(group, &cell->groups) {
        const Circumstances *circumstances = (*group)->circumstances;
        if (circumstances->frees || circumstances->is_guess) {
            continue;
        }
        bool is_guarded = holds(*group, lock);
        vec_each(access, &(*group)->accesses) {
            const Event *event = (*access)->event;
            uint64_t line =
                pair_key((*access)->visit->context->outline->index, event->source->at.line);
            memo_add(scratch, &lines, line);
            if (!is_guarded) {
                memo_add(scratch, &unguarded, line);
            }
        }
    }
    arena_destroy(scratch);
    return (Discipline){lock, lines.count - unguarded.count, lines.count};
}

static Discipline infer_discipline(Arena *scratch, const Cell *cell) {
    enum {
        MOST_CANDIDATES = 8
    };
    Discipline best = {0};
    Memo tried = {0};
    vec_each(group, &cell->groups) {
        const Guards *guards = (*group)->circumstances->guards;
        for (uint32_t i = 0; i < guards->count && tried.count < MOST_CANDIDATES; i++) {
            const Hold *lock = &guards->items[i].hold;
            if (lock->is_certain && lock->kind != LOCK_ONCE &&
                memo_add(scratch, &tried, KEY(lock->targets))) {
                Discipline here = count_guarded(cell, lock);
                bool is_closer =
                    here.guarded == best.guarded && guards->items[i].bond == BOND_RELATED;
                best = here.guarded > best.guarded || is_closer ? here : best;
            }
        }
    }
    return best;
}

static bool is_established(Discipline discipline) {
    return discipline.guarded >= 2 && discipline.guarded * 3 >= discipline.total * 2;
}

static bool has_bond(const Circumstances *side, Bond bond) {
    for (uint32_t i = 0; i < side->guards->count; i++) {
        if (side->guards->items[i].bond == bond && side->guards->items[i].hold.kind != LOCK_ONCE) {
            return true;
        }
    }
    return false;
}

// A lock of the wrong object, or one global lock where the other side takes another.
static bool takes_wrong_lock(const Circumstances *culprit, const Circumstances *victim) {
    for (uint32_t i = 0; i < culprit->guards->count * victim->guards->count; i++) {
        const Guard *left = &culprit->guards->items[i / victim->guards->count];
        const Guard *right = &victim->guards->items[i % victim->guards->count];
        if (guards_are_askew(left, right) && holds_may_alias(&left->hold, &right->hold)) {
            return true;
        }
    }
    return has_bond(culprit, BOND_MISMATCHED) || has_bond(culprit, BOND_FOREIGN) ||
           has_bond(victim, BOND_MISMATCHED) ||
           (has_bond(culprit, BOND_UNIQUE) && has_bond(victim, BOND_UNIQUE) &&
            victim->guards->count == 1 && culprit->guards->count == 1);
}

// Whether the locks themselves suggest that the two accesses are of shared data.
static bool shows_intent(const Race *race) {
    const Circumstances *culprit = race->culprit->circumstances;
    const Circumstances *victim = race->victim->circumstances;
    if (!holds(race->victim, race->discipline.lock) ||
        !(victim->writes ||
          (culprit->guards->count && holds(race->culprit, race->discipline.lock)))) {
        return false;
    }
    return is_established(race->discipline) ||
           (takes_wrong_lock(culprit, victim) && !culprit->is_diffuse && !victim->is_diffuse);
}

static Race assess(const Cell *cell, Discipline discipline, Verdict verdict,
                   const AccessGroup *left, const AccessGroup *right) {
    int left_blame = 4 * !holds(left, discipline.lock) + 2 * !left->circumstances->guards->count +
                     left->circumstances->writes;
    int right_blame = 4 * !holds(right, discipline.lock) +
                      2 * !right->circumstances->guards->count + right->circumstances->writes;
    bool is_swapped = right_blame > left_blame;
    Race race = {cell, is_swapped ? right : left, is_swapped ? left : right, discipline};
    bool breaks_discipline =
        holds(race.victim, discipline.lock) && !holds(race.culprit, discipline.lock);
    if (verdict == VERDICT_LIKELY) {
        race.confidence =
            breaks_discipline && is_established(discipline) ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
    } else if (verdict == VERDICT_IF_GUARDED && shows_intent(&race)) {
        race.confidence = CONFIDENCE_MEDIUM;
    }
    race.rank = 1 + 32 * (int)race.confidence +
                16 * !(left->circumstances->frees || right->circumstances->frees) +
                8 * race.culprit->circumstances->writes + 4 * breaks_discipline +
                2 * race.victim->circumstances->writes +
                (left->circumstances->stage.thread != right->circumstances->stage.thread);
    return race;
}

static Cause *cause_of(Checker *checker, const Cell *cell) {
    uint64_t key = cell->field ? KEY(cell->field) : KEY(cell->target->object);
    uint32_t index =
        int_map_get_or_put(checker->scratch, &checker->cause_indexes, key, checker->causes.count);
    if (index == checker->causes.count) {
        vec_push(checker->scratch, &checker->causes, (Cause){cell_subject(checker->scratch, cell)});
    }
    return &checker->causes.items[index];
}

// What is known of one cell while its pairs are compared.
typedef struct {
    const Cell *cell;
    Cause *cause; // NULL until a pair races.
    Discipline discipline;
    uint8_t *involvement; // By group: 0, or 1 plus the best confidence of its races.
} Inquiry;

// The group without the accesses that comments hide, or NULL if none is left. It is only asked for
// once it races, so those comments count as used.
static const AccessGroup *unhidden(Checker *checker, const AccessGroup *group) {
    void **slot = memo_slot(checker->scratch, &checker->unhidden_groups, KEY(group));
    if (!*slot) {
        AccessGroup *rest = *slot = arena_copy(checker->scratch, group, sizeof *group);
        memset(&rest->accesses, 0, sizeof rest->accesses);
        vec_each(access, &group->accesses) {
            Suppression *comment =
                suppression_find(checker->report->arena, &checker->report->suppressions,
                                 RULE_DATA_RACE, &(*access)->event->source->at);
            if (comment) {
                comment->is_used = true;
            } else {
                vec_push(checker->scratch, &rest->accesses, *access);
            }
        }
    }
    const AccessGroup *rest = *slot;
    return rest->accesses.count ? rest : NULL;
}

static void compare_groups(Checker *checker, Inquiry *inquiry, uint32_t left, uint32_t right) {
    const Cell *cell = inquiry->cell;
    AccessGroup *const *groups = cell->groups.items;
    Verdict verdict = conflict_judge(&checker->judge, cell, groups[left], groups[right]);
    if (verdict == VERDICT_SAFE) {
        return;
    }
    const AccessGroup *first = unhidden(checker, groups[left]);
    const AccessGroup *second = unhidden(checker, groups[right]);
    if (!first || !second) {
        return;
    }
    if (!inquiry->cause) {
        inquiry->cause = cause_of(checker, cell);
        inquiry->discipline = infer_discipline(checker->scratch, cell);
        inquiry->involvement = arena_array(checker->scratch, uint8_t, cell->groups.count);
    }
    if (verdict == VERDICT_DOUBTFUL && inquiry->involvement[left] && inquiry->involvement[right]) {
        return;
    }
    Race race = assess(cell, inquiry->discipline, verdict, first, second);
    if (race.rank > inquiry->cause->best.rank) {
        inquiry->cause->best = race;
    }
    uint8_t level = (uint8_t)(1 + race.confidence);
    uint8_t *involvement = inquiry->involvement;
    involvement[left] = involvement[left] > level ? involvement[left] : level;
    involvement[right] = involvement[right] > level ? involvement[right] : level;
}

static void check_cell(Checker *checker, const Cell *cell) {
    Inquiry inquiry = {cell};
    uint32_t pairs = 0;
    for (uint32_t i = 0; i < cell->groups.count && pairs <= MOST_PAIRS; i++) {
        for (uint32_t j = 0; cell->groups.items[i]->circumstances->writes && j < cell->groups.count;
             j++, pairs++) {
            if (j >= i || !cell->groups.items[j]->circumstances->writes) {
                compare_groups(checker, &inquiry, i, j);
            }
        }
    }
    checker->crowded_count += pairs > MOST_PAIRS;
    for (uint32_t i = 0; inquiry.cause && i < cell->groups.count; i++) {
        if (inquiry.involvement[i]) {
            vec_push(checker->scratch, &inquiry.cause->parties,
                     (Party){unhidden(checker, cell->groups.items[i]), inquiry.involvement[i] - 1});
        }
    }
}

static Side side_of(Arena *arena, const Access *access, bool in_full) {
    Moment moment = {access->visit, access->event, access->held};
    Action action = access->circumstances->writes ? ACTION_WRITE : ACTION_READ;
    return (in_full ? side_in_full : side_brief)(arena, &moment, action, access->event->spelling);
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

static const char *describe(Arena *arena, const Cause *cause, const Finding *finding) {
    const Race *race = &cause->best;
    const Side *culprit = &finding->sides.items[0];
    const Side *victim = &finding->sides.items[1];
    // "*out" says less than the variable or field that it leads to.
    const Cell *cell = race->cell;
    bool is_named = cell->field || (cell->target && cell->target->object->name);
    bool is_obscure =
        !culprit->object || (culprit->object[0] == '*' && !strpbrk(culprit->object, ".-") &&
                             is_named && !race->culprit->circumstances->frees);
    const char *name = is_obscure ? cause->subject : culprit->object;
    const char *here = location_brief(arena, &culprit->at);
    Discipline discipline = race->discipline;
    if (holds(race->victim, discipline.lock) && !holds(race->culprit, discipline.lock) &&
        discipline.guarded * 2 >= discipline.total && !race->culprit->circumstances->frees) {
        return arena_printf(arena, "`%s` is guarded by `%s` at %u of %u accesses, but not at %s",
                            name,
                            guard_name(arena, race->victim->accesses.items[0], discipline.lock),
                            discipline.guarded, discipline.total, here);
    }
    const char *locking = "with no lock in common";
    if (holds(race->victim, discipline.lock) && holds(race->culprit, discipline.lock)) {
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

static uint64_t line_of(const Access *access) {
    return pair_key(access->visit->context->outline->index, access->event->source->at.line);
}

// Lines that lack the usual lock come first, in case there are too many to list.
static void add_others(Checker *checker, const Cause *cause, Finding *finding, Report *report) {
    Memo lines = {0};
    memo_add(checker->scratch, &lines, line_of(cause->best.culprit->accesses.items[0]));
    memo_add(checker->scratch, &lines, line_of(cause->best.victim->accesses.items[0]));
    for (int is_guarded = 0; is_guarded < 2; is_guarded++) {
        vec_each(party, &cause->parties) {
            if ((party->confidence == CONFIDENCE_LOW && finding->confidence != CONFIDENCE_LOW) ||
                holds(party->group, cause->best.discipline.lock) != is_guarded) {
                continue;
            }
            vec_each(access, &party->group->accesses) {
                if (memo_add(checker->scratch, &lines, line_of(*access)) &&
                    finding->others.count < MOST_OTHERS) {
                    vec_push(report->arena, &finding->others,
                             side_of(report->arena, *access, false));
                }
            }
        }
    }
    vec_sort(&finding->others, compare_sides);
    if (lines.count > MOST_OTHERS + 2) {
        report_notice(report, NOTICE_NOTE, NULL, "a race lists at most %d further lines",
                      MOST_OTHERS);
    }
}

static void report_cause(Checker *checker, const Cause *cause, Report *report) {
    Arena *arena = report->arena;
    Finding finding = {
        .rule = RULE_DATA_RACE,
        .confidence = cause->best.confidence,
        .subject = arena_strdup(arena, cause->subject),
    };
    vec_push(arena, &finding.sides, side_of(arena, cause->best.culprit->accesses.items[0], true));
    vec_push(arena, &finding.sides, side_of(arena, cause->best.victim->accesses.items[0], true));
    finding.message = describe(arena, cause, &finding);
    add_others(checker, cause, &finding, report);
    vec_push(arena, &report->findings, finding);
}

void check_data_races(const Accesses *accesses, Overlap *overlap, const Contexts *contexts,
                      Report *report) {
    Arena *scratch = arena_create();
    Checker checker = {scratch, {scratch, overlap, contexts}, .report = report};
    vec_each(cell, &accesses->cells) {
        check_cell(&checker, *cell);
    }
    // One access of a whole record that races with many of its fields is one cause.
    Memo culprits = {0};
    for (int confidence = CONFIDENCE_HIGH; confidence >= CONFIDENCE_LOW; confidence--) {
        vec_each(cause, &checker.causes) {
            if ((int)cause->best.confidence == confidence &&
                memo_add(checker.scratch, &culprits,
                         KEY(cause->best.culprit->accesses.items[0]->event))) {
                report_cause(&checker, cause, report);
            }
        }
    }
    if (checker.crowded_count) {
        report_notice(report, NOTICE_NOTE, NULL, "only %d pairs of accesses were compared for %s",
                      MOST_PAIRS, counted(report->arena, checker.crowded_count, "location"));
    }
    arena_destroy(checker.scratch);
}
