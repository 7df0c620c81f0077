#include "analyzer/checks/data_race.h"

#include <string.h>

#include "analyzer/checks/conflicts.h"
#include "analyzer/checks/discipline.h"
#include "analyzer/checks/sides.h"
#include "base/map.h"
#include "base/text.h"

enum {
    MOST_PAIRS = 100000,        // Of one cell.
    PAIRS_IN_A_COMPARISON = 16, // So many can be passed over for the cost of one.
    MOST_OTHERS = 100,
    MOST_NAMED = 3 // Further locations in one message.
};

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

// The races on one variable or field.
typedef struct Cause {
    const char *subject;
    uint32_t number;
    Race best;
    Vec(Party) parties;
    struct Cause *next, *last; // Those that are reported along with it.
    bool is_follower;
} Cause;

typedef struct {
    Arena *scratch;
    Judge judge;
    Vec(Cause) causes;
    IntMap cause_indexes;
    Report *report;
    Disciplines *disciplines;
    Memo unhidden_groups, families;
    IndexVec strong;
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
typedef struct {
    Verdict ceiling;
    bool writes, is_locked, has_one_lock, has_odd_lock;
} Prospect;

// What is known of one cell while its pairs are compared.
typedef struct {
    const Cell *cell;
    Cause *cause; // NULL until a pair races.
    Discipline discipline;
    uint8_t *involvement;      // By group: 0, or 1 plus the best confidence of its races.
    Prospect *prospects;       // By group.
    bool is_guarded;           // By an established discipline.
    const AccessGroup **shown; // By group, once it is involved: its accesses that no comment hides.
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
    if (verdict == VERDICT_SAFE || (verdict == VERDICT_DOUBTFUL && is_involved(inquiry, left) &&
                                    is_involved(inquiry, right))) {
        return;
    }
    const AccessGroup *first =
        is_involved(inquiry, left) ? inquiry->shown[left] : unhidden(checker, groups[left]);
    const AccessGroup *second =
        is_involved(inquiry, right) ? inquiry->shown[right] : unhidden(checker, groups[right]);
    if (!first || !second) {
        return;
    }
    if (!inquiry->cause) {
        inquiry->cause = cause_of(checker, cell);
        inquiry->discipline = discipline_infer(checker->disciplines, cell);
        inquiry->is_guarded =
            inquiry->discipline.is_established && !is_recycled(cell, inquiry->discipline.lock);
        inquiry->shown = arena_array(checker->scratch, const AccessGroup *, cell->groups.count);
        inquiry->involvement = arena_array(checker->scratch, uint8_t, cell->groups.count);
    }
    inquiry->shown[left] = first;
    inquiry->shown[right] = second;
    Race race = assess(cell, inquiry->discipline, verdict, first, second);
    if (race.rank > inquiry->cause->best.rank) {
        inquiry->cause->best = race;
    }
    uint8_t level = (uint8_t)(1 + race.confidence);
    uint8_t *involvement = inquiry->involvement;
    involvement[left] = involvement[left] > level ? involvement[left] : level;
    involvement[right] = involvement[right] > level ? involvement[right] : level;
}

static Prospect prospect_of(const Checker *checker, const Cell *cell, const AccessGroup *group) {
    const Circumstances *side = group->circumstances;
    Prospect prospect = {
        .ceiling = conflict_ceiling(&checker->judge, cell, group),
        .writes = side->writes,
        .is_locked = side->guards->count > 0,
        .has_one_lock = side->guards->count == 1 && has_bond(side, BOND_UNIQUE),
        .has_odd_lock = has_bond(side, BOND_MISMATCHED) || has_bond(side, BOND_FOREIGN),
    };
    for (uint32_t i = 0; i < side->guards->count; i++) {
        prospect.has_odd_lock |= side->guards->items[i].hold.pairing == PAIRING_ASKEW;
    }
    return prospect;
}

// Whether the pair could give a default finding. Until the cell has a race, any pair may.
static inline bool is_promising(const Inquiry *inquiry, uint32_t left, uint32_t right) {
    Prospect first = inquiry->prospects[left];
    Prospect second = inquiry->prospects[right];
    if ((first.ceiling == VERDICT_LIKELY && second.ceiling == VERDICT_LIKELY) || !inquiry->cause ||
        first.has_odd_lock || second.has_odd_lock || (first.has_one_lock && second.has_one_lock)) {
        return true;
    }
    return inquiry->is_guarded && (first.is_locked || second.is_locked);
}

// Compares all pairs of the groups that can be part of a default finding. Fails at the bound.
static bool compare_strong_groups(Checker *checker, Inquiry *inquiry) {
    const Cell *cell = inquiry->cell;
    IndexVec *strong = &checker->strong;
    strong->count = 0;
    for (uint32_t i = 0; i < cell->groups.count; i++) {
        if (inquiry->prospects[i].ceiling > VERDICT_DOUBTFUL) {
            vec_push(checker->scratch, strong, i);
        }
    }
    uint32_t pairs = 0;
    vec_each(writer, strong) {
        if (!inquiry->prospects[*writer].writes) {
            continue;
        }
        if (pairs > MOST_PAIRS) {
            return false;
        }
        pairs += strong->count / PAIRS_IN_A_COMPARISON;
        vec_each(other, strong) {
            if ((*other >= *writer || !inquiry->prospects[*other].writes) &&
                is_promising(inquiry, *writer, *other)) {
                compare_groups(checker, inquiry, *writer, *other);
                pairs++;
            }
        }
    }
    return true;
}

static bool was_passed_over(const Inquiry *inquiry, uint32_t left, uint32_t right) {
    Prospect first = inquiry->prospects[left];
    Prospect second = inquiry->prospects[right];
    return (first.writes || second.writes) &&
           (first.ceiling == VERDICT_DOUBTFUL || second.ceiling == VERDICT_DOUBTFUL ||
            !is_promising(inquiry, left, right));
}

// A doubtful race needs only one partner for each group. Fails at the bound.
static bool compare_weak_groups(Checker *checker, Inquiry *inquiry) {
    const Cell *cell = inquiry->cell;
    uint32_t pairs = 0;
    for (uint32_t i = 0; i < cell->groups.count && pairs <= MOST_PAIRS; i++) {
        for (uint32_t j = 0; j < cell->groups.count && !is_involved(inquiry, i); j++, pairs++) {
            if (was_passed_over(inquiry, i, j)) {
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
                       .prospects = arena_array(checker->scratch, Prospect, cell->groups.count)};
    for (uint32_t i = 0; i < cell->groups.count; i++) {
        inquiry.prospects[i] = prospect_of(checker, cell, cell->groups.items[i]);
    }
    bool is_complete = compare_strong_groups(checker, &inquiry);
    is_complete &= compare_weak_groups(checker, &inquiry);
    checker->crowded_count += !is_complete;
    for (uint32_t i = 0; inquiry.cause && i < cell->groups.count; i++) {
        if (inquiry.involvement[i]) {
            vec_push(checker->scratch, &inquiry.cause->parties,
                     (Party){inquiry.shown[i], inquiry.involvement[i] - 1});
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

static void add_line(Checker *checker, Memo *lines, const Access *access, Finding *finding) {
    if (lines->count <= MOST_OTHERS + 2 && memo_add(checker->scratch, lines, access->line) &&
        finding->others.count < MOST_OTHERS) {
        Arena *arena = checker->report->arena;
        vec_push(arena, &finding->others, side_of(arena, access, false));
    }
}

static void add_parties(Checker *checker, Memo *lines, const Cause *cause, bool are_guarded,
                        Finding *finding) {
    vec_each(party, &cause->parties) {
        if ((party->confidence != CONFIDENCE_LOW || finding->confidence == CONFIDENCE_LOW) &&
            group_holds(party->group, cause->best.discipline.lock) == are_guarded) {
            vec_each(access, &party->group->accesses) {
                add_line(checker, lines, *access, finding);
            }
        }
    }
}

// In case there are too many to list, each location's own pair comes first, and then the lines that
// lack the usual lock.
static void add_others(Checker *checker, const Cause *leader, Finding *finding) {
    Memo lines = {0};
    memo_add(checker->scratch, &lines, leader->best.culprit->accesses.items[0]->line);
    memo_add(checker->scratch, &lines, leader->best.victim->accesses.items[0]->line);
    for (const Cause *cause = leader->next; cause; cause = cause->next) {
        add_line(checker, &lines, cause->best.culprit->accesses.items[0], finding);
        add_line(checker, &lines, cause->best.victim->accesses.items[0], finding);
    }
    for (int are_guarded = 0; are_guarded < 2; are_guarded++) {
        for (const Cause *cause = leader; cause; cause = cause->next) {
            add_parties(checker, &lines, cause, are_guarded, finding);
        }
    }
    vec_sort(&finding->others, compare_sides);
    if (lines.count > MOST_OTHERS + 2) {
        report_notice(checker->report, NOTICE_NOTE, NULL, "a race lists at most %d further lines",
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

static void report_cause(Checker *checker, const Cause *cause) {
    Arena *arena = checker->report->arena;
    Finding finding = {
        .rule = RULE_DATA_RACE,
        .confidence = cause->best.confidence,
        .subject = arena_strdup(arena, cause->subject),
    };
    vec_push(arena, &finding.sides, side_of(arena, cause->best.culprit->accesses.items[0], true));
    vec_push(arena, &finding.sides, side_of(arena, cause->best.victim->accesses.items[0], true));
    finding.message = arena_printf(arena, "%s%s", describe(arena, cause, &finding),
                                   name_followers(checker->scratch, cause));
    add_others(checker, cause, &finding);
    vec_push(arena, &checker->report->findings, finding);
}

// What races on different locations can have in common, so that one repair serves for all.
typedef enum {
    KINSHIP_ACCESS,  // One access of a whole record.
    KINSHIP_RECORD,  // Fields of one global that no lock is established for.
    KINSHIP_LOCK,    // One function lacks one lock; or one file, if the lock is not established.
    KINSHIP_WRITER,  // One function writes them, and no lock is established for them.
    KINSHIP_HANDLER, // One signal handler takes part.
    KINSHIP_COUNT,
} Kinship;

static const Outline *handler_in(const Race *race) {
    const Thread *thread = race->culprit->circumstances->stage.thread;
    thread = thread->kind == THREAD_HANDLER ? thread : race->victim->circumstances->stage.thread;
    return thread->kind == THREAD_HANDLER ? thread->entries.items[0]->outline : NULL;
}

// Where the causes that are akin to this one are listed; NULL if it can have no such kin.
static void **family_of(Checker *checker, Kinship kinship, const Cause *cause) {
    const Race *race = &cause->best;
    const Access *culprit = race->culprit->accesses.items[0];
    const Access *writer =
        culprit->circumstances->writes ? culprit : race->victim->accesses.items[0];
    const Target *target = race->cell->target;
    const Hold *lock = race->discipline.lock;
    bool lacks_lock = group_holds(race->victim, lock) && !group_holds(race->culprit, lock);
    bool is_established = race->discipline.is_established;
    const Outline *outline = culprit->visit->context->outline;
    uint64_t region = is_established ? KEY(outline) : outline->function->unit + 1;
    bool is_global = target && target->object->kind == OBJECT_GLOBAL;
    const uint64_t shared[] = {
        [KINSHIP_ACCESS] = KEY(culprit->event),
        [KINSHIP_RECORD] = is_global && !is_established ? KEY(target->object) : 0,
        [KINSHIP_LOCK] = lacks_lock ? region : 0,
        [KINSHIP_WRITER] = is_established ? 0 : KEY(writer->visit->context->outline),
        [KINSHIP_HANDLER] = is_established ? 0 : KEY(handler_in(race)),
    };
    if (!shared[kinship]) {
        return NULL;
    }
    return memo_slot(checker->scratch, &checker->families, kinship, shared[kinship],
                     kinship == KINSHIP_LOCK ? KEY(hold_identity(lock)) : 0,
                     race->confidence == CONFIDENCE_LOW);
}

static void follow(Cause *leader, Cause *cause) {
    (leader->last ? leader->last : leader)->next = cause;
    leader->last = cause->last ? cause->last : cause;
    cause->is_follower = true;
}

// Two unguarded variables may well be two bugs; three in one record or function are a habit.
static void join_families(Checker *checker, Kinship kinship) {
    typedef Vec(Cause *) Family;
    Vec(Family *) families = {0};
    vec_each(cause, &checker->causes) {
        void **slot = cause->is_follower ? NULL : family_of(checker, kinship, cause);
        if (slot && !*slot) {
            *slot = arena_new(checker->scratch, Family);
            vec_push(checker->scratch, &families, *slot);
        }
        if (slot) {
            vec_push(checker->scratch, (Family *)*slot, cause);
        }
    }
    vec_each(family, &families) {
        uint32_t least = kinship == KINSHIP_ACCESS || kinship == KINSHIP_LOCK ? 2 : 3;
        for (uint32_t i = 1; (*family)->count >= least && i < (*family)->count; i++) {
            follow((*family)->items[0], (*family)->items[i]);
        }
    }
}

static int compare_causes(const void *left, const void *right) {
    const Cause *first = left;
    const Cause *second = right;
    return first->best.rank != second->best.rank ? COMPARE(second->best.rank, first->best.rank)
                                                 : COMPARE(first->number, second->number);
}

static bool has_comments(Arena *scratch, Report *report, const Contexts *contexts) {
    const char *last = NULL;
    Memo seen = {0};
    vec_each(context, &contexts->items) {
        if (!memo_add(scratch, &seen, KEY((*context)->outline))) {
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

void check_data_races(const Analysis *analysis, Report *report) {
    const Accesses *accesses = analysis->accesses;
    Arena *scratch = arena_create();
    Checker checker = {scratch, judge_create(scratch, analysis), .report = report,
                       disciplines_create(scratch, accesses)};
    checker.has_comments = has_comments(scratch, report, analysis->contexts);
    vec_each(cell, &accesses->cells) {
        check_cell(&checker, *cell);
    }
    vec_sort(&checker.causes, compare_causes);
    for (Kinship kinship = 0; kinship < KINSHIP_COUNT; kinship++) {
        join_families(&checker, kinship);
    }
    vec_each(cause, &checker.causes) {
        if (cause->best.rank && !cause->is_follower) {
            report_cause(&checker, cause);
        }
    }
    if (checker.crowded_count) {
        report_notice(report, NOTICE_NOTE, NULL, "only %d pairs of accesses were compared for %s",
                      MOST_PAIRS, counted(report->arena, checker.crowded_count, "location"));
    }
    arena_destroy(checker.scratch);
}
