#include "analyzer/passes/lookups.h"

#include "analyzer/passes/terms.h"

enum {
    MOST_STEPS = 24
};

// A place in a function, and the way by which the search came there.
typedef struct Stop Stop;

struct Stop {
    const Context *context;
    const Event *event;
    const Visit *visit; // NULL in a callee, whose result is being followed from `caller`.
    const Stop *caller;
};

typedef struct {
    Ownership *ownership;
    const Contexts *contexts;
    const Object *origin;
    const Term *seen[MOST_STEPS];
    const Event *calls[MOST_STEPS]; // By which the function of each was entered.
    uint32_t steps, loads;
} Search;

static bool is_found(Search *search, const Stop *stop, const Term *pointer);

static Tenure tenure_in(const Search *search, const Stop *stop, const Term *pointer) {
    return ownership_of_pointer(search->ownership, stop->context->outline,
                                stop->visit ? stop->visit->tenures : 0, stop->event, pointer);
}

static bool starts_at(Search *search, const Target *container) {
    if (!contexts_is_unique(search->contexts, container) ||
        (search->origin && search->origin != container->object)) {
        return false;
    }
    search->origin = container->object;
    return true;
}

static bool is_loaded_from_container(Search *search, const Stop *stop, const Term *load) {
    const Term *base = term_root(load->left);
    const Target *container = pointers_exact(context_value(stop->context, base));
    if (tenure_in(search, stop, load) >= TENURE_TAKEN) {
        return false;
    }
    const Pointers *found = context_value(stop->context, load);
    if (search->loads++ == 0 && found->count == 1 &&
        ownership_field_is_common(search->ownership, load->left->field) &&
        tenure_in(search, stop, base) == TENURE_ARGUMENT) {
        search->origin = found->targets[0]->object;
        return true;
    }
    if (!contexts_is_unique(search->contexts, container)) {
        return is_found(search, stop, base);
    }
    bool is_own_slot = tenure_in(search, stop, load->left) > tenure_in(search, stop, base);
    return !is_own_slot && starts_at(search, container);
}

static bool is_passed_in(Search *search, const Stop *stop, const Term *parameter) {
    const Visit *visit = stop->visit;
    if (visit && !visit->caller) {
        return false;
    }
    Stop above = visit ? (Stop){visit->caller->context, visit->call, visit->caller} : *stop->caller;
    const TermVec *arguments = &above.event->arguments;
    return parameter->number < arguments->count &&
           is_found(search, &above, arguments->items[parameter->number]);
}

static bool is_returned(Search *search, const Stop *stop, const Event *call) {
    ContextVec callees = context_callees(stop->context, call);
    const Outline *callee = callees.count == 1 ? callees.items[0]->outline : NULL;
    if (!callee || !callee->events.count) {
        return false;
    }
    // What a thread looks up by its own number is its own.
    vec_each(key, &call->arguments) {
        if ((*key)->kind == TERM_PARAMETER && stop->visit && !stop->visit->caller &&
            !context_value(stop->context, *key)->count) {
            return false;
        }
    }
    Stop at_call = {stop->context, call, stop->visit, stop->caller};
    Stop inside = {callees.items[0], callee->events.items[0], NULL, &at_call};
    for (uint32_t i = 0; i < callee->graph.block_count; i++) {
        const Term *result = callee->blocks[i].returns ? callee->blocks[i].operand : NULL;
        if (result && !is_found(search, &inside, result)) {
            return false;
        }
    }
    return true;
}

static bool is_found(Search *search, const Stop *stop, const Term *pointer) {
    const Term *term = term_root(pointer);
    const Event *call = stop->caller ? stop->caller->event : NULL;
    for (uint32_t i = 0; i < search->steps; i++) {
        if (search->seen[i] == term && search->calls[i] == call) {
            return true;
        }
    }
    if (search->steps == MOST_STEPS) {
        return false;
    }
    search->calls[search->steps] = call;
    search->seen[search->steps++] = term;
    switch (term->kind) {
    case TERM_CONSTANT:
    case TERM_UNSET:
        return true;
    case TERM_LOAD:
        return is_loaded_from_container(search, stop, term);
    case TERM_PARAMETER:
        return is_passed_in(search, stop, term);
    case TERM_RESULT:
        return is_returned(search, stop, term->producer);
    case TERM_GLOBAL: // The head of a list that is walked by pointers to its links.
        return starts_at(search, pointers_exact(context_value(stop->context, term)));
    case TERM_PHI:
        vec_each(input, &term->inputs) {
            if (!is_found(search, stop, *input)) {
                return false;
            }
        }
        return true;
    default:
        return false;
    }
}

const Object *lookup_origin(Ownership *ownership, const Contexts *contexts, const Visit *visit,
                            const Event *access) {
    Search search = {ownership, contexts};
    Stop stop = {visit->context, access, visit};
    return is_found(&search, &stop, access->address) ? search.origin : NULL;
}

bool lookup_is_scan(const Outline *outline, const Event *access) {
    const Term *root = term_root(access->address);
    const Term *cursor =
        root->kind == TERM_LOAD && root->left->kind == TERM_ELEMENT ? root->left->right : root;
    const Loop *loop = cursor->kind == TERM_PHI ? outline->graph.blocks[cursor->block].loop : NULL;
    return loop && loop->header == cursor->block &&
           loop_contains(loop, &outline->graph.blocks[access->block]);
}

bool lookup_marks(const Outline *outline, const Event *access) {
    bool is_mark =
        access->kind == EVENT_WRITE && access->value && access->value->kind == TERM_CONSTANT;
    for (uint32_t i = 0; is_mark && i < access->index; i++) {
        const Event *read = outline->events.items[i];
        if (read->kind == EVENT_READ && read->address->field == access->address->field &&
            read->result && read->result->is_decisive) {
            return true;
        }
    }
    return false;
}
