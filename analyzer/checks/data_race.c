// The rule `data-race`: two threads can access one location at once, and one of them writes.
//
// Invariant: a variable or a field has at most one finding, however many lines race on it.
#include <string.h>

#include "analyzer/checks/races.h"
#include "analyzer/checks/rules.h"
#include "base/text.h"

enum {
    MOST_PAIRS = 100000,       // Of one cell.
    PAIRS_IN_A_COMPARISON = 16 // So many can be passed over for the cost of one.
};

typedef struct {
    Survey *survey;
    Arena *scratch;
    CauseVec causes;
    IntMap cause_indexes;
    Memo unhidden_groups;
    uint32_t crowded_count;
    bool has_comments; // That suppress findings, in any file with an access.
} Checker;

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

// A buffer is filled under a lock and then handed on, unlike a record that has a lock of its own.
static bool is_recycled(const Cell *cell, const Hold *lock) {
    const Object *object = cell->target ? cell->target->object : NULL;
    return object && object->kind == OBJECT_HEAP && (object->storage || !cell->field) &&
           !lock_is_sibling(lock, cell);
}

// Whether the locks themselves suggest that the two accesses are of shared data.
static bool shows_intent(const Race *race) {
    const Circumstances *culprit = race->culprit->circumstances;
    const Circumstances *victim = race->victim->circumstances;
    if (!group_holds(race->victim, race->discipline.lock) ||
        !(victim->writes ||
          (culprit->guards->count && group_holds(race->culprit, race->discipline.lock)))) {
        return false;
    }
    return (race->discipline.is_established && !is_recycled(race->cell, race->discipline.lock)) ||
           (takes_wrong_lock(culprit, victim) && !culprit->is_diffuse && !victim->is_diffuse);
}

static Race assess(const Cell *cell, Discipline discipline, Verdict verdict,
                   const AccessGroup *left, const AccessGroup *right) {
    int left_blame = 4 * !group_holds(left, discipline.lock) +
                     2 * !left->circumstances->guards->count + left->circumstances->writes;
    int right_blame = 4 * !group_holds(right, discipline.lock) +
                      2 * !right->circumstances->guards->count + right->circumstances->writes;
    bool is_swapped = right_blame > left_blame;
    Race race = {cell, is_swapped ? right : left, is_swapped ? left : right, discipline};
    bool breaks_discipline =
        group_holds(race.victim, discipline.lock) && !group_holds(race.culprit, discipline.lock);
    if (verdict == VERDICT_LIKELY) {
        race.confidence =
            breaks_discipline && discipline.is_established ? CONFIDENCE_HIGH : CONFIDENCE_MEDIUM;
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
        vec_push(checker->scratch, &checker->causes,
                 (Cause){cell_subject(checker->scratch, cell), index});
    }
    return &checker->causes.items[index];
}

// What tells, without comparing them, that two groups can give no default finding.
typedef enum {
    PROSPECT_WRITES = 1 << 0,
    PROSPECT_STRONG =
        1 << 1, // Its ceiling is above VERDICT_DOUBTFUL. The rest come only with this.
    PROSPECT_LIKELY = 1 << 2, // Its ceiling is VERDICT_LIKELY.
    PROSPECT_LOCKED = 1 << 3,
    PROSPECT_ONE_LOCK = 1 << 4, // Holds only a lock that is unique.
    PROSPECT_ODD_LOCK = 1 << 5, // Holds one that seems to be meant for something else.
} Prospect;

// What is known of one cell while its pairs are compared.
typedef struct {
    const Cell *cell;
    Cause *cause; // NULL until a pair races.
    Discipline discipline;
    uint8_t *involvement; // By group: 0, or 1 plus the best confidence of its races.
    uint8_t *prospects;   // By group: bits of Prospect.
    bool is_guarded;      // By an established discipline.
} Inquiry;

static bool is_involved(const Inquiry *inquiry, uint32_t group) {
    return inquiry->cause && inquiry->involvement[group];
}

// The group without the accesses that comments hide, or NULL if none is left. It is only asked for
// once it races, so those comments count as used.
static const AccessGroup *unhidden(Checker *checker, const AccessGroup *group) {
    if (!checker->has_comments) {
        return group;
    }
    void **slot = memo_slot(checker->scratch, &checker->unhidden_groups, KEY(group));
    if (!*slot) {
        AccessGroup *rest = *slot = arena_copy(checker->scratch, group, sizeof *group);
        memset(&rest->accesses, 0, sizeof rest->accesses);
        vec_each(access, &group->accesses) {
            Suppression *comment = suppression_find(checker->survey->report->arena,
                                                    &checker->survey->report->suppressions,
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

static void add_race(Checker *checker, Inquiry *inquiry, Verdict verdict, uint32_t left,
                     uint32_t right) {
    const Cell *cell = inquiry->cell;
    AccessGroup *const *groups = cell->groups.items;
    const AccessGroup *first = unhidden(checker, groups[left]);
    const AccessGroup *second = unhidden(checker, groups[right]);
    if (!first || !second) {
        return;
    }
    if (!inquiry->cause) {
        inquiry->cause = cause_of(checker, cell);
        inquiry->discipline = discipline_infer(checker->survey->disciplines, cell);
        inquiry->is_guarded =
            inquiry->discipline.is_established && !is_recycled(cell, inquiry->discipline.lock);
        inquiry->involvement = arena_array(checker->scratch, uint8_t, cell->groups.count);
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

static void compare_groups(Checker *checker, Inquiry *inquiry, uint32_t left, uint32_t right) {
    const Cell *cell = inquiry->cell;
    AccessGroup *const *groups = cell->groups.items;
    Judge *judge = &checker->survey->judge;
    // One more doubtful race adds nothing to groups that have a race already.
    bool are_involved = is_involved(inquiry, left) && is_involved(inquiry, right);
    if (are_involved && conflict_may_be_excluded(judge, cell, groups[left], groups[right])) {
        return;
    }
    Verdict verdict = conflict_judge(judge, cell, groups[left], groups[right]);
    if (verdict > (are_involved ? VERDICT_DOUBTFUL : VERDICT_SAFE)) {
        add_race(checker, inquiry, verdict, left, right);
    }
}

static uint8_t prospects_of(const Checker *checker, const Cell *cell, const AccessGroup *group) {
    const Circumstances *side = group->circumstances;
    Verdict ceiling = conflict_ceiling(&checker->survey->judge, cell, group);
    uint8_t writes = side->writes ? PROSPECT_WRITES : 0;
    if (ceiling <= VERDICT_DOUBTFUL) {
        return writes;
    }
    bool has_odd_lock = has_bond(side, BOND_MISMATCHED) || has_bond(side, BOND_FOREIGN);
    for (uint32_t i = 0; i < side->guards->count; i++) {
        has_odd_lock |= side->guards->items[i].hold.pairing == PAIRING_ASKEW;
    }
    return writes | PROSPECT_STRONG | (ceiling == VERDICT_LIKELY ? PROSPECT_LIKELY : 0) |
           (side->guards->count ? PROSPECT_LOCKED : 0) |
           (side->guards->count == 1 && has_bond(side, BOND_UNIQUE) ? PROSPECT_ONE_LOCK : 0) |
           (has_odd_lock ? PROSPECT_ODD_LOCK : 0);
}

// The prospects of which a group needs one, if it is to give a default finding with one that has
// `own`. Until the cell has a race, any two strong groups may.
static uint8_t promising_with(const Inquiry *inquiry, uint8_t own) {
    if (!(own & PROSPECT_STRONG)) {
        return 0;
    }
    uint8_t telling = PROSPECT_ODD_LOCK | (inquiry->is_guarded ? PROSPECT_LOCKED : 0);
    return !inquiry->cause || own & telling
               ? PROSPECT_STRONG
               : telling | (own & (PROSPECT_LIKELY | PROSPECT_ONE_LOCK));
}

// Compares all pairs of the groups that can be part of a default finding. Fails at the bound.
static bool compare_strong_groups(Checker *checker, Inquiry *inquiry) {
    const uint8_t *prospects = inquiry->prospects;
    uint32_t count = inquiry->cell->groups.count;
    uint32_t strong_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        strong_count += (prospects[i] & PROSPECT_STRONG) != 0;
    }
    uint32_t pairs = 0;
    for (uint32_t writer = 0; writer < count; writer++) {
        if (!(prospects[writer] & PROSPECT_WRITES) || !(prospects[writer] & PROSPECT_STRONG)) {
            continue;
        }
        if (pairs > MOST_PAIRS) {
            return false;
        }
        pairs += strong_count / PAIRS_IN_A_COMPARISON;
        uint8_t wanted = promising_with(inquiry, prospects[writer]);
        for (uint32_t other = 0; other < count; other++) {
            if (prospects[other] & wanted &&
                (other >= writer || !(prospects[other] & PROSPECT_WRITES))) {
                compare_groups(checker, inquiry, writer, other);
                wanted = promising_with(inquiry, prospects[writer]);
                pairs++;
            }
        }
    }
    return true;
}

static bool was_passed_over(const Inquiry *inquiry, uint8_t left, uint8_t right) {
    return (left | right) & PROSPECT_WRITES && !(right & promising_with(inquiry, left));
}

// A doubtful race needs only one partner for each group. Fails at the bound.
static bool compare_weak_groups(Checker *checker, Inquiry *inquiry) {
    const Cell *cell = inquiry->cell;
    uint32_t pairs = 0;
    for (uint32_t i = 0; i < cell->groups.count && pairs <= MOST_PAIRS; i++) {
        for (uint32_t j = 0; j < cell->groups.count && !is_involved(inquiry, i); j++, pairs++) {
            if (was_passed_over(inquiry, inquiry->prospects[i], inquiry->prospects[j])) {
                compare_groups(checker, inquiry, i, j);
            }
        }
    }
    return pairs <= MOST_PAIRS;
}

static bool is_written(const Cell *cell) {
    vec_each(group, &cell->groups) {
        if ((*group)->circumstances->writes) {
            return true;
        }
    }
    return false;
}

static void check_cell(Checker *checker, const Cell *cell) {
    if (!is_written(cell)) {
        return;
    }
    Inquiry inquiry = {cell,
                       .prospects = arena_array(checker->scratch, uint8_t, cell->groups.count)};
    for (uint32_t i = 0; i < cell->groups.count; i++) {
        inquiry.prospects[i] = prospects_of(checker, cell, cell->groups.items[i]);
    }
    bool is_complete = compare_strong_groups(checker, &inquiry);
    is_complete &= compare_weak_groups(checker, &inquiry);
    checker->crowded_count += !is_complete;
    for (uint32_t i = 0; inquiry.cause && i < cell->groups.count; i++) {
        if (inquiry.involvement[i]) {
            vec_push(checker->scratch, &inquiry.cause->parties,
                     (Party){unhidden(checker, cell->groups.items[i]), inquiry.involvement[i] - 1});
        }
    }
}

static bool has_comments(const Survey *survey) {
    Report *report = survey->report;
    const char *last = NULL;
    Memo seen = {0};
    vec_each(context, &survey->analysis->contexts->items) {
        if (!memo_add(survey->arena, &seen, KEY((*context)->outline))) {
            continue;
        }
        vec_each(event, &(*context)->outline->events) {
            const char *file = (*event)->source ? (*event)->source->at.file : NULL;
            if (file && file != last &&
                suppressions_in(report->arena, &report->suppressions, file).count) {
                return true;
            }
            last = file ? file : last;
        }
    }
    return false;
}

void check_data_races(Survey *survey) {
    Report *report = survey->report;
    Checker checker = {survey, survey->arena, .has_comments = has_comments(survey)};
    vec_each(cell, &survey->analysis->accesses->cells) {
        check_cell(&checker, *cell);
    }
    race_kin_join(survey->arena, &checker.causes);
    vec_each(cause, &checker.causes) {
        if (!cause->is_follower) {
            race_report(survey, cause);
        }
    }
    if (checker.crowded_count) {
        report_notice(report, NOTICE_NOTE, NULL, "only %d pairs of accesses were compared for %s",
                      MOST_PAIRS, counted(report->arena, checker.crowded_count, "location"));
    }
}
