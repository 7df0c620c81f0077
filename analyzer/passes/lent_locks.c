#include "analyzer/passes/lent_locks.h"

enum {
    MOST_LOANS = 32
};

typedef struct {
    const Thread *lender, *borrower;
    const Pointers *lock;
} Loan;

struct LentLocks {
    Vec(Loan) items;
};

// Whether the lock is held at every start of the thread, or of the ancestor that leads to it.
static bool is_started_under(const Visits *visits, const Thread *thread, Loan loan, int depth) {
    bool is_started = false;
    vec_each(start, &visits->starts) {
        if (start->child != thread) {
            continue;
        }
        is_started = start->parent == loan.lender
                         ? holdings_own(start->held, loan.lock)
                         : depth > 0 && is_started_under(visits, start->parent, loan, depth - 1);
        if (!is_started) {
            return false;
        }
    }
    return is_started;
}

static bool may_release(const Context *context, const Event *event, const Pointers *lock) {
    const Term *released = event->kind == EVENT_RELEASE ? event->address
                           : event->kind == EVENT_AWAIT ? event->value
                                                        : NULL;
    const Pointers *targets = released ? context_value(context, released) : NULL;
    return targets && (pointers_are_vague(targets) || pointers_overlap(targets, lock));
}

static bool is_released_early(const Visits *visits, Overlap *overlap, Loan loan) {
    vec_each(visit, &visits->items) {
        if ((*visit)->thread != loan.lender) {
            continue;
        }
        vec_each(event, &(*visit)->context->outline->events) {
            Moment moment;
            if (may_release((*visit)->context, *event, loan.lock) &&
                visits_moment(visits, *visit, *event, &moment) &&
                !overlap_is_idle_child(overlap, (Stage){loan.lender, moment.phase},
                                       loan.borrower)) {
                return true;
            }
        }
    }
    return false;
}

static void add_loans(Arena *arena, LentLocks *loans, const Visits *visits, Overlap *overlap,
                      Loan loan) {
    enum {
        DEEPEST_DESCENDANT = 3
    };
    vec_each(thread, &visits->threads->items) {
        loan.borrower = *thread;
        if (loans->items.count < MOST_LOANS && (*thread)->kind == THREAD_SPAWNED &&
            is_started_under(visits, *thread, loan, DEEPEST_DESCENDANT) &&
            !is_released_early(visits, overlap, loan)) {
            vec_push(arena, &loans->items, loan);
        }
    }
}

LentLocks *lent_locks_find(Arena *arena, const Contexts *contexts, const Visits *visits,
                           Overlap *overlap) {
    LentLocks *loans = arena_new(arena, LentLocks);
    Memo seen = {0};
    vec_each(start, &visits->starts) {
        const Holdings *held = start->held;
        for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
            if (hold->kind == LOCK_MUTEX && seen.count < MOST_LOANS &&
                contexts_is_unique(contexts, pointers_exact(hold->targets)) &&
                memo_add(arena, &seen, KEY(start->parent), KEY(hold->targets))) {
                add_loans(arena, loans, visits, overlap,
                          (Loan){start->parent, NULL, hold->targets});
            }
        }
    }
    return loans;
}

uint32_t lent_locks_borrowed(const LentLocks *loans, const Thread *thread) {
    uint32_t borrowed = 0;
    for (uint32_t i = 0; i < loans->items.count; i++) {
        borrowed |= (uint32_t)(loans->items.items[i].borrower == thread) << i;
    }
    return borrowed;
}

bool lent_locks_cover(const LentLocks *loans, const Thread *lender, const Thread *borrower,
                      const Pointers *lock) {
    vec_each(loan, &loans->items) {
        if (loan->lender == lender && loan->borrower == borrower && loan->lock == lock) {
            return true;
        }
    }
    return false;
}

uint32_t lent_locks_excluded(const LentLocks *loans, const Thread *thread, const Holdings *held) {
    uint32_t excluded = 0;
    for (uint32_t i = 0; i < loans->items.count; i++) {
        const Loan *loan = &loans->items.items[i];
        bool has_lock = thread != loan->lender && holdings_own(held, loan->lock);
        vec_each(other, &loans->items) {
            has_lock |= other->borrower == thread && other->lock == loan->lock &&
                        other->lender != loan->lender;
        }
        excluded |= (uint32_t)has_lock << i;
    }
    return excluded;
}
