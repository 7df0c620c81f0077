#include "analyzer/checks/discipline.h"

#include <math.h>

enum {
    MOST_CANDIDATES = 8,
    // Every lock is taken to be free at this many further accesses, since a small program holds its
    // one lock nearly everywhere.
    PRIOR_ACCESSES = 40
};

static const double significance = 0.05;

// The locks that might guard a cell.
typedef struct {
    const Guard *guards[MOST_CANDIDATES];
    uint32_t guarded[MOST_CANDIDATES];
    uint32_t count, total;
} Candidates;

// What is known of a line, or of a set of guards, in one cell.
typedef struct {
    const Cell *cell;
    uint32_t held; // A bit for each candidate.
} Mark;

struct Disciplines {
    Arena *arena;
    Memo inferred; // By cell.
    Mark *lines, *guards;
    Vec(const AccessGroup *) examples; // For each set of guards in the cell, the first group.
    IndexVec marked_lines;
    // From a thread and a lock to how many shared accesses it holds the lock at. A NULL thread
    // stands for any thread, and a NULL lock for any locking.
    Memo counts;
};

bool group_holds(const AccessGroup *group, const Hold *lock) {
    const Guards *guards = group->circumstances->guards;
    for (uint32_t i = 0; lock && i < guards->count; i++) {
        if (guards->items[i].hold.is_certain && holds_may_alias(&guards->items[i].hold, lock)) {
            return true;
        }
    }
    return false;
}

bool lock_is_sibling(const Hold *lock, const Cell *cell) {
    return lock && cell->field && lock->field && cell->field->owner == lock->field->owner;
}

static uint32_t *count_of(Disciplines *disciplines, const Thread *thread, const void *lock) {
    void **slot = memo_slot(disciplines->arena, &disciplines->counts, KEY(thread), KEY(lock));
    return *slot = *slot ? *slot : arena_new(disciplines->arena, uint32_t);
}

Disciplines *disciplines_create(Arena *arena, const Accesses *accesses) {
    Disciplines *disciplines = arena_new(arena, Disciplines);
    *disciplines = (Disciplines){arena, .lines = arena_array(arena, Mark, accesses->line_count),
                                 .guards = arena_array(arena, Mark, accesses->guards_count)};
    vec_each(item, &accesses->circumstances) {
        const Circumstances *circumstances = *item;
        const Guards *guards = circumstances->guards;
        for (uint32_t i = 0; i <= guards->count; i++) {
            const void *lock = i < guards->count ? hold_identity(&guards->items[i].hold) : NULL;
            *count_of(disciplines, NULL, lock) += circumstances->access_count;
            *count_of(disciplines, circumstances->stage.thread, lock) +=
                circumstances->access_count;
        }
    }
    return disciplines;
}

double binomial_tail(uint32_t successes, uint32_t trials, double chance) {
    double tail = 0;
    double log_term = trials * log(chance);
    for (uint32_t count = trials + 1; count-- > successes;) {
        tail += exp(log_term);
        log_term += count ? log(count * (1 - chance) / ((trials - count + 1) * chance)) : 0;
    }
    return tail;
}

bool group_is_telling(const AccessGroup *group) {
    const Circumstances *circumstances = group->circumstances;
    return !circumstances->frees && !circumstances->is_guess && !circumstances->is_life_cycle;
}

static void add_candidates(Candidates *candidates, const Guards *guards) {
    for (const Guard *guard = guards->items; guard < guards->items + guards->count; guard++) {
        bool is_new = guard->hold.is_certain && guard->hold.kind < LOCK_CLAIM;
        for (uint32_t i = 0; is_new && i < candidates->count; i++) {
            is_new = hold_identity(&candidates->guards[i]->hold) != hold_identity(&guard->hold);
        }
        if (is_new && candidates->count < MOST_CANDIDATES) {
            candidates->guards[candidates->count++] = guard;
        }
    }
}

static Mark *mark_of(const Disciplines *disciplines, const AccessGroup *group) {
    return &disciplines->guards[group->circumstances->guards->index];
}

// Also marks each set of guards with the candidates that it holds.
static Candidates find_candidates(Disciplines *disciplines, const Cell *cell) {
    Candidates candidates = {0};
    disciplines->examples.count = 0;
    vec_each(group, &cell->groups) {
        Mark *mark = mark_of(disciplines, *group);
        if (mark->cell != cell) {
            *mark = (Mark){cell};
            vec_push(disciplines->arena, &disciplines->examples, *group);
            add_candidates(&candidates, (*group)->circumstances->guards);
        }
    }
    vec_each(group, &disciplines->examples) {
        for (uint32_t i = 0; i < candidates.count; i++) {
            mark_of(disciplines, *group)->held |=
                (uint32_t)group_holds(*group, &candidates.guards[i]->hold) << i;
        }
    }
    return candidates;
}

// Counts lines, so that `n++` is one access. A line is guarded only if it always is.
static void count_lines(Disciplines *disciplines, const Cell *cell, Candidates *candidates) {
    IndexVec *lines = &disciplines->marked_lines;
    lines->count = 0;
    vec_each(group, &cell->groups) {
        if (!group_is_telling(*group)) {
            continue;
        }
        uint32_t held = mark_of(disciplines, *group)->held;
        vec_each(access, &(*group)->accesses) {
            Mark *line = &disciplines->lines[(*access)->line];
            if (line->cell != cell) {
                *line = (Mark){cell, held};
                vec_push(disciplines->arena, lines, (*access)->line);
            }
            line->held &= held;
        }
    }
    candidates->total = lines->count;
    vec_each(line, lines) {
        for (uint32_t i = 0; i < candidates->count; i++) {
            candidates->guarded[i] += disciplines->lines[*line].held >> i & 1;
        }
    }
}

static double share_of(Disciplines *disciplines, const Thread *thread, const Hold *lock) {
    return (*count_of(disciplines, thread, hold_identity(lock)) + 1.0) /
           (*count_of(disciplines, thread, NULL) + PRIOR_ACCESSES);
}

// How likely the lock is to be held at an access that it is not meant for. A thread that holds a
// lock nearly all its life says nothing by that, unless the lock is part of what is accessed.
static double chance_of(Disciplines *disciplines, const Cell *cell, const Guard *guard) {
    const Hold *lock = &guard->hold;
    if (guard->bond == BOND_RELATED || lock_is_sibling(lock, cell)) {
        return share_of(disciplines, NULL, lock);
    }
    double least = 1;
    vec_each(group, &cell->groups) {
        if (group_holds(*group, lock)) {
            least = fmin(least, share_of(disciplines, (*group)->circumstances->stage.thread, lock));
        }
    }
    return least;
}

static bool is_usual(Discipline discipline, const Cell *cell) {
    return discipline.guarded >= 2 && (lock_is_sibling(discipline.lock, cell)
                                           ? discipline.guarded * 2 > discipline.total
                                           : discipline.guarded * 3 >= discipline.total * 2);
}

static bool is_better(Discipline candidate, Discipline best, Bond bond) {
    if (candidate.is_established != best.is_established) {
        return candidate.is_established;
    }
    return candidate.guarded > best.guarded ||
           (candidate.guarded == best.guarded && bond == BOND_RELATED);
}

static Discipline infer(Disciplines *disciplines, const Cell *cell) {
    Candidates candidates = find_candidates(disciplines, cell);
    if (candidates.count) {
        count_lines(disciplines, cell, &candidates);
    }
    Discipline best = {0};
    for (uint32_t i = 0; i < candidates.count; i++) {
        const Guard *guard = candidates.guards[i];
        Discipline here = {&guard->hold, candidates.guarded[i], candidates.total};
        here.is_established = is_usual(here, cell) &&
                              binomial_tail(here.guarded, here.total,
                                            chance_of(disciplines, cell, guard)) < significance;
        best = is_better(here, best, guard->bond) ? here : best;
    }
    return best;
}

Discipline discipline_infer(Disciplines *disciplines, const Cell *cell) {
    void **slot = memo_slot(disciplines->arena, &disciplines->inferred, KEY(cell));
    if (!*slot) {
        Discipline discipline = infer(disciplines, cell);
        *slot = arena_copy(disciplines->arena, &discipline, sizeof discipline);
    }
    return *(const Discipline *)*slot;
}
