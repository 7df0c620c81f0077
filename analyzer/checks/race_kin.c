// Which races on different locations are one finding.
#include "analyzer/checks/races.h"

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
static void **family_of(Arena *arena, Memo *known, Kinship kinship, const Cause *cause) {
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
    return memo_slot(arena, known, shared[kinship],
                     kinship == KINSHIP_LOCK ? KEY(hold_identity(lock)) : 0,
                     race->confidence == CONFIDENCE_LOW);
}

static void follow(Cause *leader, Cause *cause) {
    (leader->last ? leader->last : leader)->next = cause;
    leader->last = cause->last ? cause->last : cause;
    cause->is_follower = true;
}

// Two unguarded variables may well be two bugs; three in one record or function are a habit.
static void join_families(Arena *arena, CauseVec *causes, Kinship kinship) {
    typedef Vec(Cause *) Family;
    Vec(Family *) families = {0};
    Memo known = {0};
    vec_each(cause, causes) {
        void **slot = cause->is_follower ? NULL : family_of(arena, &known, kinship, cause);
        if (slot && !*slot) {
            *slot = arena_new(arena, Family);
            vec_push(arena, &families, *slot);
        }
        if (slot) {
            vec_push(arena, (Family *)*slot, cause);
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

void race_kin_join(Arena *arena, CauseVec *causes) {
    vec_sort(causes, compare_causes);
    for (Kinship kinship = 0; kinship < KINSHIP_COUNT; kinship++) {
        join_families(arena, causes, kinship);
    }
}
