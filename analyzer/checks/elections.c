#include "analyzer/checks/elections.h"

#include "analyzer/passes/branches.h"

// Equal elections are identical.
static const void *election_by(Judge *judge, const void *ballot, int64_t winner) {
    return memo_slot(judge->arena, &judge->elections, KEY(ballot), (uint64_t)winner);
}

// Whether the parent fills the field, or the array that the argument points into, from a counter.
static bool is_numbered(const Thread *thread, const Term *load) {
    vec_each(item, &thread->spawn.context->outline->events) {
        const Event *event = *item;
        const Term *value = event->kind == EVENT_WRITE ? event->value : NULL;
        if (value && event->address->field == load->left->field &&
            term_is_counter(term_addend(value) ? value->left : value)) {
            return true;
        }
    }
    return false;
}

static bool is_own_number(const Judge *judge, const Visit *visit, const Term *term) {
    const Thread *thread = visit->thread;
    if (visit->caller || thread->kind != THREAD_SPAWNED ||
        !overlap_has_own_argument(judge->overlap, thread)) {
        return false;
    }
    if (term->kind == TERM_LOAD) {
        return term_root(term->left)->kind == TERM_PARAMETER && is_numbered(thread, term);
    }
    const TermVec *passed = &thread->spawn.event->arguments;
    return term->kind == TERM_PARAMETER && passed->count && term_is_counter(passed->items[0]);
}

// What one counter held before or after this thread's own step, which nothing takes back.
static bool is_drawn(const Judge *judge, const Context *context, const Term *term) {
    const Term *load = term_addend(term) ? term->left : term;
    const Event *draw = load->kind == TERM_LOAD ? load->producer : NULL;
    if (!draw || event_loop(context->outline, draw) ||
        !contexts_is_unique(judge->contexts,
                            pointers_exact(context_value(context, draw->address)))) {
        return false;
    }
    uint32_t steps = 0;
    bool is_own = false;
    vec_each(event, &context->outline->events) {
        if ((*event)->kind == EVENT_WRITE && (*event)->address->symbol == draw->address->symbol) {
            steps++;
            is_own =
                *event == draw ? !draw->value : event_step(*event) && (*event)->value->left == load;
        }
    }
    return steps == 1 && is_own;
}

static const void *election_at(Judge *judge, const Visit *visit, Test test) {
    const Term *subject = test.subject;
    if (subject->kind == TERM_RESULT && event_has_role(subject->producer, ROLE_BARRIER)) {
        return test.constant ? election_by(judge, subject, test.constant) : NULL;
    }
    if (is_own_number(judge, visit, subject)) {
        return election_by(judge, subject->symbol, test.constant);
    }
    return !visit->caller && is_drawn(judge, visit->context, subject)
               ? election_by(judge, subject, test.constant)
               : NULL;
}

// The outermost election that the access stands behind, or NULL.
static const void *election_of(Judge *judge, const Access *access) {
    const void *election = NULL;
    const Event *event = access->event;
    for (const Visit *visit = access->visit; visit; event = visit->call, visit = visit->caller) {
        const Outline *outline = visit->context->outline;
        for (uint32_t block = event->block; block; block = outline->graph.blocks[block].dominator) {
            Test test = equality_on_entry(outline, block);
            const void *here = test.subject ? election_at(judge, visit, test) : NULL;
            election = here ? here : election;
        }
        if (visit->has_other_callers) {
            break;
        }
    }
    return election;
}

static const void *election_of_group(Judge *judge, const AccessGroup *group) {
    void **slot = memo_slot(judge->arena, &judge->elections, KEY(group->accesses.items));
    if (!*slot) {
        const void *election = election_of(judge, group->accesses.items[0]);
        for (uint32_t i = 1; election && i < group->accesses.count; i++) {
            election = election_of(judge, group->accesses.items[i]) == election ? election : NULL;
        }
        *slot = election ? (void *)election : slot;
    }
    return *slot == slot ? NULL : *slot;
}

bool have_one_winner(Judge *judge, const AccessGroup *left, const AccessGroup *right) {
    if (left->circumstances->stage.thread != right->circumstances->stage.thread) {
        return false;
    }
    const void *election = election_of_group(judge, left);
    return election && election == election_of_group(judge, right);
}
