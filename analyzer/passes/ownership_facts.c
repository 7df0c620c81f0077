#include "analyzer/passes/ownership_facts.h"

#include "analyzer/passes/terms.h"

bool term_is_nothing(const Term *term) {
    return term->kind == TERM_CONSTANT || term->kind == TERM_UNSET;
}

const Facts *facts_of_callee(const Ownership *ownership, const Event *call) {
    const Outline *callee = call ? event_callee(ownership->outlines, call) : NULL;
    const Facts *facts = callee ? &ownership->facts[callee->index] : NULL;
    return facts && facts->is_complete ? facts : NULL;
}

bool term_may_be_new(const Term *term) {
    return term->kind == TERM_OPAQUE && term->number && term->pointee &&
           term->pointee->kind == TYPE_VOID;
}

static bool is_allocation(const Ownership *ownership, const Term *term) {
    term = term_root(term);
    if (term->kind == TERM_PHI && !term->is_at_join) {
        term = term->inputs.items[0];
    }
    if (term->kind != TERM_RESULT || term->producer->kind != EVENT_CALL) {
        return term->kind == TERM_ALLOCATION || term_may_be_new(term);
    }
    const Outline *callee = event_callee(ownership->outlines, term->producer);
    return callee && ownership->wrappers[callee->index].allocates;
}

bool address_is_slot(const Term *address) {
    for (; address->kind == TERM_FIELD || address->kind == TERM_ELEMENT; address = address->left) {
        if (address->right && term_is_counter(address->right)) {
            return true;
        }
    }
    return term_is_counter(address) && address->pointee;
}

static bool stores_pointer(const Event *event) {
    return (event->kind == EVENT_WRITE || event->kind == EVENT_COPY) && event->value &&
           event->value->may_point && !term_is_nothing(event->value);
}

// `jobs[i] = template;` gives each thread the same pointers, unless they are then replaced.
static bool is_shallow_copy(const Outline *outline, const Event *copy) {
    const Loop *loop = event_loop(outline, copy);
    if (!loop || !outline_has_role(outline, ROLE_SPAWN) || copy->value->kind != TERM_LOAD ||
        loop_contains(loop, &outline->graph.blocks[term_root(copy->value->left)->block]) ||
        address_is_slot(copy->value->left)) {
        return false;
    }
    for (uint32_t i = copy->index + 1; i < outline->events.count; i++) {
        const Event *later = outline->events.items[i];
        if (later->kind == EVENT_CALL ||
            (later->kind == EVENT_WRITE && later->address->field == copy->address->field)) {
            return false;
        }
    }
    return true;
}

void ownership_classify_fields(Ownership *ownership, const Outline *outline) {
    vec_each(item, &outline->events) {
        const Event *event = *item;
        if (stores_pointer(event) && event->address->field && !event->source &&
            is_shallow_copy(outline, event)) {
            memo_add(ownership->arena, &ownership->sharing_fields, KEY(event->address->field));
        } else if (stores_pointer(event) && event->address->field && event->source) {
            const Loop *made_in = outline->graph.blocks[term_root(event->value)->block].loop;
            bool owns = address_is_slot(event->value) || (is_allocation(ownership, event->value) &&
                                                          made_in == event_loop(outline, event));
            memo_add(ownership->arena,
                     owns ? &ownership->owning_fields : &ownership->sharing_fields,
                     KEY(event->address->field));
            const Loop *loop = event_loop(outline, event);
            if (loop && outline_has_role(outline, ROLE_SPAWN) &&
                !loop_contains(loop, &outline->graph.blocks[event->value->block])) {
                memo_add(ownership->arena, &ownership->common_fields, KEY(event->address->field));
            }
        }
    }
}

bool facts_is_forwarded(const Facts *facts, const Term *load) {
    const Usage *usage = facts_usage(facts, load);
    return (usage && usage->gets_new_memory) ||
           (load->left->kind == TERM_ELEMENT && term_is_counter(load->left->right));
}

const Term *facts_representative(const Facts *facts, const Term *term) {
    const Usage *usage = facts_usage(facts, term);
    return usage && usage->gets_new_memory && usage->first_load ? usage->first_load : term;
}

static bool counts_up(const Term *value, const Symbol *address) {
    if (value->kind == TERM_OPERATION &&
        (value->operation == OPERATOR_REMAINDER || value->operation == OPERATOR_AND)) {
        value = value->left;
    }
    return value->kind == TERM_OPERATION && value->operation <= OPERATOR_SUBTRACT &&
           value->left->kind == TERM_LOAD && value->left->left->symbol == address;
}

static void note_usage(Ownership *ownership, Memo *usages, const Event *write) {
    void **slot = memo_slot(ownership->arena, usages, KEY(write->address->symbol));
    Usage *usage = *slot = *slot ? *slot : arena_new(ownership->arena, Usage);
    usage->last_write = write->index;
    usage->gets_new_memory |= write->value && is_allocation(ownership, write->value);
    usage->gets_successor |= write->value && write->value->kind == TERM_LOAD &&
                             term_root(write->value->left)->kind == TERM_LOAD &&
                             term_root(write->value->left)->left->symbol == write->address->symbol;
    usage->is_counted |=
        write->value ? counts_up(write->value, write->address->symbol) : write->result != NULL;
}

// Follows one value to those that it is made from.
typedef struct {
    Arena *arena;
    Facts *facts;
    int steps;
} Publisher;

static void publish(Publisher *publisher, const Term *term, Publication publication) {
    Facts *facts = publisher->facts;
    if (term_is_nothing(term) || publisher->steps++ > MOST_STEPS) {
        return;
    }
    PublicationVec *known = &facts->publications[facts_representative(facts, term)->index];
    if (known->count && vec_last(known).event == publication.event) {
        return;
    }
    bool is_derived = term->kind >= TERM_FIELD;
    if (!is_derived && known->count <= MOST_PUBLICATIONS) {
        vec_push(publisher->arena, known, publication);
    }
    if (is_derived || (term->kind == TERM_LOAD && term->left->kind != TERM_FIELD &&
                       facts_is_forwarded(facts, term))) {
        publish(publisher, term->left, publication);
    }
    if (term->right && (publication.spawns || term_is_counter(term->right))) {
        publish(publisher, term->right, publication);
    }
    for (uint32_t i = 0; i < term->inputs.count && i < MOST_INPUTS; i++) {
        publish(publisher, term->inputs.items[i], publication);
    }
}

static void note_publications(Ownership *ownership, Facts *facts, const Event *event) {
    Publisher publisher = {ownership->arena, facts};
    if (stores_pointer(event) && (event->value->pointee || event->value->kind != TERM_PHI) &&
        term_root(event->address) != term_root(event->value)) {
        publish(&publisher, event->value, (Publication){event, event->address});
    }
    const Facts *callee = event->kind == EVENT_CALL ? facts_of_callee(ownership, event) : NULL;
    bool spawns = event->kind == EVENT_SPAWN ||
                  (callee && ownership->wrappers[callee->outline->index].spawns);
    for (uint32_t i = 0; i < event->arguments.count && i < MOST_PARAMETERS; i++) {
        const Term *argument = event->arguments.items[i];
        if (callee ? callee->published_parameters >> i & 1 : spawns || argument->pointee) {
            publish(&publisher, argument, (Publication){event, .spawns = spawns});
        }
    }
}

static bool leaves_function(const Facts *facts, const Publication *publication) {
    const Term *holder = publication->holder ? term_root(publication->holder) : NULL;
    return !holder || holder->kind != TERM_LOCAL || facts->publications[holder->index].count > 0;
}

Facts *ownership_study(Ownership *ownership, const Outline *outline) {
    Facts *facts = &ownership->facts[outline->index];
    facts->outline = outline;
    facts->publications = arena_array(ownership->arena, PublicationVec, outline->terms.count);
    facts->usages = arena_array(ownership->arena, Usage *, outline->terms.count);
    Memo usages = {0}; // By symbol.
    vec_each(event, &outline->events) {
        if ((*event)->kind == EVENT_WRITE || (*event)->kind == EVENT_COPY) {
            note_usage(ownership, &usages, *event);
        } else if ((*event)->kind == EVENT_SPAWN) {
            facts->last_spawn = (*event)->index;
        }
    }
    vec_each(term, &outline->terms) {
        Usage *usage =
            (*term)->kind == TERM_LOAD ? memo_find(&usages, KEY((*term)->left->symbol)) : NULL;
        facts->usages[(*term)->index] = usage;
        if (usage && !usage->first_load) {
            usage->first_load = *term;
        }
    }
    vec_each(event, &outline->events) {
        note_publications(ownership, facts, *event);
    }
    for (uint32_t i = 0; i < outline->parameters.count && i < MOST_PARAMETERS; i++) {
        vec_each(publication, &facts->publications[outline->parameters.items[i]->index]) {
            facts->published_parameters |= (uint32_t)leaves_function(facts, publication) << i;
        }
    }
    return facts;
}
