#include "analyzer/passes/ownership.h"

#include "analyzer/passes/ownership_facts.h"
#include "analyzer/passes/terms.h"
#include "base/bits.h"

enum {
    TENURE_BITS = 4,
    NEAR_EVENTS = 32,
};

// The state of one question about a place in a function.
typedef struct {
    Ownership *ownership;
    Facts *facts;
    Tenures on_entry;
    uint32_t block, event;
    int steps;
    bool stores_result; // The index is that of a plain store, as in `results[job->id] = result`.
} Query;

static Tenure stronger(Tenure left, Tenure right) {
    return left > right ? left : right;
}

static Tenure weaker(Tenure left, Tenure right) {
    return left < right ? left : right;
}

// Entering the block that defines a value makes it another value.
static uint64_t *find_reached_blocks(Ownership *ownership, const Outline *outline, uint32_t from,
                                     uint32_t defining) {
    Arena *arena = ownership->arena;
    uint64_t *reached = bits_create(arena, outline->graph.block_count);
    IndexVec *pending = &ownership->pending;
    vec_push(arena, pending, from);
    while (pending->count) {
        const FlowBlock *block = &outline->graph.blocks[vec_pop(pending)];
        vec_each(edge, &block->successors) {
            if (edge->target != defining && !bits_has(reached, edge->target)) {
                bits_add(reached, edge->target);
                vec_push(arena, pending, edge->target);
            }
        }
    }
    return reached;
}

static bool has_happened(const Query *query, const Term *term, Publication *publication) {
    const Event *event = publication->event;
    if (event->block == query->block && event->index < query->event) {
        return true;
    }
    if (!publication->reaches) {
        publication->reaches =
            find_reached_blocks(query->ownership, query->facts->outline, event->block, term->block);
    }
    return bits_has(publication->reaches, query->block);
}

static Tenure pointer_tenure(Query *query, const Term *term);

static bool is_published(Query *query, const Term *term) {
    const PublicationVec *publications =
        &query->facts->publications[facts_representative(query->facts, term)->index];
    vec_each(publication, publications) {
        if (has_happened(query, facts_representative(query->facts, term), publication) &&
            (!publication->holder || pointer_tenure(query, publication->holder) < TENURE_TAKEN)) {
            return true;
        }
    }
    return publications->count > MOST_PUBLICATIONS;
}

static Tenure unless_published(Query *query, const Term *term, Tenure tenure) {
    if (tenure < TENURE_TAKEN || !is_published(query, term)) {
        return tenure;
    }
    return tenure == TENURE_FRESH ? TENURE_MAKER : TENURE_NONE;
}

// Each turn of a loop that hands out `&slots[i]` owns that slot until it does so.
static Tenure counter_tenure(Query *query, const Term *counter) {
    Tenure tenure = TENURE_NONE;
    vec_each(publication, &query->facts->publications[counter->index]) {
        tenure = stronger(tenure, publication->spawns ? TENURE_FRESH : TENURE_TAKEN);
    }
    return unless_published(query, counter, tenure);
}

static Tenure parameter_tenure(Query *query, const Term *parameter) {
    if (parameter->number >= MOST_PARAMETERS) {
        return TENURE_NONE;
    }
    Tenure tenure = query->on_entry >> (parameter->number * TENURE_BITS) & ((1 << TENURE_BITS) - 1);
    return unless_published(query, parameter, tenure);
}

// Whether the operation gives neighbouring values of its left operand one result.
static bool merges_neighbours(const Term *term) {
    return term->operation == OPERATOR_DIVIDE || term->operation == OPERATOR_SHIFT_RIGHT;
}

// Whether the operation gives different results for different values. `id * size / threads` does.
static bool keeps_apart(const Term *term) {
    return term->operation <= OPERATOR_MULTIPLY || term->operation == OPERATOR_SHIFT_LEFT ||
           (term->operation == OPERATOR_DIVIDE && term->left->kind == TERM_OPERATION &&
            term->left->operation == OPERATOR_MULTIPLY);
}

static bool is_ticket(const Facts *facts, const Term *term) {
    while (term->kind == TERM_OPERATION && !merges_neighbours(term)) {
        term = term->left;
    }
    const Usage *usage = term->producer ? facts_usage(facts, term) : NULL;
    return usage && usage->is_counted;
}

// Whether the load is of a variable that a callee fills under a lock.
static bool is_fetched(const Query *query, const Term *load) {
    const Term *variable = load->kind == TERM_LOAD ? term_root(load->left) : NULL;
    const Outline *outline = query->facts->outline;
    for (uint32_t i = 0; variable && variable->kind == TERM_LOCAL && i < query->event; i++) {
        const Event *call = outline->events.items[i];
        const Outline *callee =
            call->kind == EVENT_CALL ? event_callee(query->ownership->outlines, call) : NULL;
        for (uint32_t j = 0; callee && j < call->arguments.count; j++) {
            if (term_root(call->arguments.items[j]) == variable &&
                outline_has_role(callee, ROLE_LOCK)) {
                return true;
            }
        }
    }
    return false;
}

static Tenure loaded_index_tenure(Query *query, const Term *load) {
    Tenure holder = pointer_tenure(query, load->left);
    if (holder == TENURE_ARGUMENT) {
        return holder;
    }
    bool is_item = query->stores_result &&
                   (holder == TENURE_TAKEN || holder == TENURE_TICKET || is_fetched(query, load));
    return is_item ? TENURE_TICKET : TENURE_NONE;
}

static Tenure index_tenure(Query *query, const Term *term) {
    if (query->steps++ > MOST_STEPS) {
        return TENURE_NONE;
    }
    if (is_ticket(query->facts, term)) {
        return TENURE_TICKET;
    }
    switch (term->kind) {
    case TERM_PARAMETER:
        return parameter_tenure(query, term);
    case TERM_LOAD:
        return loaded_index_tenure(query, term);
    case TERM_OPERATION:
        return keeps_apart(term)
                   ? stronger(index_tenure(query, term->left), index_tenure(query, term->right))
                   : TENURE_NONE;
    case TERM_RESULT: {
        const Facts *callee = facts_of_callee(query->ownership, term->producer);
        return callee && (callee->returned == TENURE_TICKET ||
                          (callee->returns_item && query->stores_result))
                   ? TENURE_TICKET
                   : TENURE_NONE;
    }
    case TERM_PHI: {
        if (term_is_counter(term) && is_fetched(query, term->inputs.items[0])) {
            return TENURE_TICKET;
        }
        Tenure tenure = term_is_counter(term) ? counter_tenure(query, term) : TENURE_NONE;
        for (uint32_t i = 0; !tenure && i < term->inputs.count && i < MOST_INPUTS; i++) {
            const Term *input = term->inputs.items[i];
            tenure = input->index < term->index ? index_tenure(query, input) : TENURE_NONE;
        }
        return tenure;
    }
    default:
        return TENURE_NONE;
    }
}

// Whether the function goes on to overwrite the pointer that it read, or moves a queue past it.
static bool is_removed(const Facts *facts, const Term *load) {
    const Usage *usage = facts_usage(facts, load);
    const Term *address = term_without_fields(load->left);
    return load->producer && ((usage && usage->last_write >= load->producer->index) ||
                              (address->kind == TERM_ELEMENT && is_ticket(facts, address->right)));
}

// Whether a thread is started between the store in a global and this load from it.
static bool is_shown_to_thread(const Facts *facts, const Usage *usage, const Term *load) {
    return term_root(load->left)->kind == TERM_GLOBAL && load->producer &&
           usage->last_write < facts->last_spawn && facts->last_spawn < load->producer->index;
}

static Tenure load_tenure(Query *query, const Term *load) {
    const Ownership *ownership = query->ownership;
    const Field *field = load->left->field;
    bool is_part = facts_is_forwarded(query->facts, load) ||
                   (memo_find(&ownership->owning_fields, KEY(field)) &&
                    !memo_find(&ownership->sharing_fields, KEY(field)));
    Tenure tenure = is_part ? pointer_tenure(query, load->left) : TENURE_NONE;
    const Usage *usage = facts_usage(query->facts, load);
    bool is_being_built = usage && usage->gets_new_memory && !load->symbol->is_static &&
                          !is_shown_to_thread(query->facts, usage, load);
    // A walk to the end of a list, to append there, passes nodes that are not its own.
    bool appends = usage && usage->gets_new_memory && load->left->kind == TERM_PHI;
    if (tenure < TENURE_TAKEN && !appends && (is_being_built || is_removed(query->facts, load))) {
        tenure = stronger(tenure, unless_published(query, load, TENURE_TAKEN));
    }
    return unless_published(query, load, tenure);
}

static Tenure result_tenure(Query *query, const Term *result) {
    const Event *call = result->producer;
    const Facts *callee = facts_of_callee(query->ownership, call);
    if (!callee) {
        // An allocator that the program can replace is called through a pointer.
        bool allocates = call->kind == EVENT_CALL && call->address->kind != TERM_FUNCTION &&
                         result->pointee && result->pointee->kind == TYPE_VOID;
        return unless_published(query, result, allocates ? TENURE_TAKEN : TENURE_NONE);
    }
    const Term *parameter = callee->returned_parameter;
    if (parameter && parameter->number < call->arguments.count) {
        return unless_published(query, result,
                                pointer_tenure(query, call->arguments.items[parameter->number]));
    }
    return unless_published(query, result, callee->returned);
}

static Tenure phi_tenure(Query *query, const Term *phi) {
    if (term_is_counter(phi)) {
        return stronger(counter_tenure(query, phi), pointer_tenure(query, phi->inputs.items[0]));
    }
    Tenure tenure = phi->inputs.count > MOST_INPUTS ? TENURE_NONE : TENURE_FRESH;
    for (uint32_t i = 0; tenure && i < phi->inputs.count; i++) {
        const Term *input = phi->inputs.items[i];
        if (!term_is_nothing(input) && term_root(input) != phi) {
            tenure = weaker(tenure, pointer_tenure(query, input));
        }
    }
    return unless_published(query, phi, tenure);
}

static Tenure pointer_tenure(Query *query, const Term *term) {
    if (query->steps++ > MOST_STEPS) {
        return TENURE_NONE;
    }
    switch (term->kind) {
    case TERM_FIELD:
        return pointer_tenure(query, term->left);
    case TERM_OPERATION:
        return merges_neighbours(term) ? TENURE_NONE : pointer_tenure(query, term->left);
    case TERM_ELEMENT:
        return stronger(pointer_tenure(query, term->left), index_tenure(query, term->right));
    case TERM_LOCAL:
    case TERM_ALLOCATION:
        return unless_published(query, term, TENURE_FRESH);
    case TERM_OPAQUE:
        return term_may_be_new(term) ? unless_published(query, term, TENURE_TAKEN) : TENURE_NONE;
    case TERM_GLOBAL:
        return query->ownership->outlines->program->globals.items[term->number].is_thread_local
                   ? TENURE_MAKER
                   : TENURE_NONE;
    case TERM_PARAMETER:
        return parameter_tenure(query, term);
    case TERM_LOAD:
        return load_tenure(query, term);
    case TERM_RESULT:
        return result_tenure(query, term);
    case TERM_PHI:
        return phi_tenure(query, term);
    default:
        return TENURE_NONE;
    }
}

static void summarise_returns(Ownership *ownership, Facts *facts) {
    const Outline *outline = facts->outline;
    bool is_first = true;
    for (uint32_t i = 0; i < outline->graph.block_count; i++) {
        const Term *returned = outline->blocks[i].returns ? outline->blocks[i].operand : NULL;
        if (!returned || term_is_nothing(returned)) {
            continue;
        }
        Query query = {ownership, facts, 0, i, outline->blocks[i].end_event};
        bool is_pointer = outline->function->type->target->kind == TYPE_POINTER;
        Tenure tenure =
            is_pointer ? pointer_tenure(&query, returned) : index_tenure(&query, returned);
        query.stores_result = true;
        facts->returns_item |= !is_pointer && index_tenure(&query, returned) == TENURE_TICKET;
        const Term *root = term_root(returned);
        facts->returned = is_first ? tenure : weaker(facts->returned, tenure);
        facts->returned_parameter =
            root->kind == TERM_PARAMETER && (is_first || facts->returned_parameter == root) ? root
                                                                                            : NULL;
        is_first = false;
    }
}

Ownership *ownership_compute(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                             const Contexts *contexts) {
    Ownership *ownership = arena_new(arena, Ownership);
    *ownership = (Ownership){arena, outlines, wrappers, contexts,
                             arena_array(arena, Facts, outlines->count)};
    for (uint32_t i = 0; i < outlines->count; i++) {
        if (outlines->items[i]) {
            ownership_classify_fields(ownership, outlines->items[i]);
        }
    }
    vec_each(context, &contexts->items) {
        if (!ownership->facts[(*context)->outline->index].outline) {
            Facts *facts = ownership_study(ownership, (*context)->outline);
            summarise_returns(ownership, facts);
            facts->is_complete = true;
        }
    }
    return ownership;
}

static Query query_at(Ownership *ownership, const Outline *outline, Tenures on_entry,
                      const Event *event) {
    return (Query){ownership, &ownership->facts[outline->index], on_entry, event->block,
                   event->index};
}

static bool is_update(const Event *write) {
    const Term *value = write->value;
    return value && value->kind == TERM_OPERATION && value->left->kind == TERM_LOAD &&
           value->left->left->symbol == write->address->symbol;
}

Tenure ownership_of_access(Ownership *ownership, const Outline *outline, Tenures on_entry,
                           const Event *access) {
    Query query = query_at(ownership, outline, on_entry, access);
    query.stores_result = access->kind == EVENT_WRITE && !is_update(access);
    return pointer_tenure(&query, access->address);
}

Tenure ownership_of_pointer(Ownership *ownership, const Outline *outline, Tenures on_entry,
                            const Event *event, const Term *pointer) {
    Query query = query_at(ownership, outline, on_entry, event);
    return pointer_tenure(&query, pointer);
}

// Whether the events from `first` to `end` leave a critical section or wake a thread, and then
// wait for nothing.
static bool lets_go(const Outline *outline, uint32_t first, uint32_t end) {
    bool releases = false;
    for (uint32_t i = end; i-- > first;) {
        EventKind kind = outline->events.items[i]->kind;
        if (kind == EVENT_NOTIFY || kind == EVENT_AWAIT || kind == EVENT_JOIN) {
            return kind == EVENT_NOTIFY;
        }
        releases |= kind == EVENT_RELEASE;
    }
    return releases;
}

bool ownership_is_handed_on(Ownership *ownership, const Outline *outline, Tenures on_entry,
                            const Event *access) {
    const Term *root = term_root(access->address);
    const PublicationVec *publications =
        &ownership->facts[outline->index].publications[root->index];
    const Event *last = publications->count ? vec_last(publications).event : NULL;
    if (!last || root->kind == TERM_LOCAL || access->index - last->index > NEAR_EVENTS ||
        !event_dominates(outline, last, access)) {
        return false;
    }
    // A signal just after the access may be what lets the others at the object.
    for (uint32_t i = access->index; i < outline->blocks[access->block].end_event; i++) {
        if (outline->events.items[i]->kind == EVENT_NOTIFY) {
            return false;
        }
    }
    for (uint32_t i = last->index + 1; i < access->index; i++) {
        const Event *event = outline->events.items[i];
        if (event->kind == EVENT_CALL || event->kind == EVENT_AWAIT || event->kind == EVENT_JOIN ||
            event->kind == EVENT_ACQUIRE || event->is_atomic) {
            return false;
        }
    }
    const Outline *callee =
        last->kind == EVENT_CALL ? event_callee(ownership->outlines, last) : NULL;
    return (callee ? lets_go(callee, 0, callee->events.count)
                   : lets_go(outline, last->index, access->index)) &&
           ownership_of_pointer(ownership, outline, on_entry, last, root) >= TENURE_TAKEN;
}

bool ownership_field_is_common(const Ownership *ownership, const Field *field) {
    return memo_find(&ownership->common_fields, KEY(field));
}

bool ownership_moves_on(const Ownership *ownership, const Outline *outline, const Term *load) {
    const Usage *usage = facts_usage(&ownership->facts[outline->index], load);
    return usage && usage->gets_successor;
}

static Tenure argument_tenure(Query query, const Term *argument, const Term *parameter) {
    Tenure tenure = parameter->pointee ? pointer_tenure(&query, argument) : TENURE_NONE;
    bool may_be_index = !parameter->pointee || parameter->pointee->kind == TYPE_VOID;
    return tenure || !may_be_index || argument->pointee ? tenure : index_tenure(&query, argument);
}

Tenures ownership_for_callee(Ownership *ownership, const Outline *outline, Tenures on_entry,
                             const Event *call, const Outline *callee) {
    if (call->kind == EVENT_SPAWN) {
        return TENURE_ARGUMENT;
    }
    Tenures tenures = 0;
    for (uint32_t i = 0;
         i < call->arguments.count && i < callee->parameters.count && i < MOST_PARAMETERS; i++) {
        Tenure tenure = argument_tenure(query_at(ownership, outline, on_entry, call),
                                        call->arguments.items[i], callee->parameters.items[i]);
        // An event loop calls back with what was registered for this thread's own events.
        tenures |= (Tenures)(call->is_guess && call->library ? TENURE_TAKEN : tenure)
                   << (i * TENURE_BITS);
    }
    return tenures;
}

Tenures tenures_common(Tenures left, Tenures right) {
    Tenures common = 0;
    for (Tenures mask = (1 << TENURE_BITS) - 1; mask; mask <<= TENURE_BITS) {
        common |= (left & mask) == (right & mask) ? left & mask : 0;
    }
    return common;
}

bool ownership_passes_own(Ownership *ownership, const Context *context, Tenures on_entry,
                          const Event *spawn) {
    if (spawn->arguments.count == 0) {
        return false;
    }
    const Outline *outline = context->outline;
    const Term *argument = spawn->arguments.items[0];
    Query query = query_at(ownership, outline, on_entry, spawn);
    Tenure tenure = pointer_tenure(&query, argument);
    tenure = tenure || argument->pointee ? tenure : index_tenure(&query, argument);
    if (tenure >= TENURE_TAKEN || tenure == TENURE_TICKET) {
        return true;
    }
    // An object that holds the handle of its thread has one at a time.
    if (spawn->place && spawn->place->kind == TERM_FIELD && spawn->place->left == argument &&
        argument->kind == TERM_PARAMETER && context_value(context, argument)->is_open) {
        return true;
    }
    const Loop *loop = event_loop(outline, spawn);
    const Term *root = term_root(argument);
    if (loop) {
        return address_is_slot(argument) ||
               (root->kind != TERM_LOAD && root->kind != TERM_OPERATION &&
                loop_contains(loop, &outline->graph.blocks[root->block]));
    }
    const Pointers *pointers = context_value(context, argument);
    return tenure == TENURE_MAKER &&
           !contexts_is_unique(ownership->contexts, pointers_exact(pointers));
}

const char *tenure_name(Tenure tenure) {
    static const char *const names[] = {"shared", "by ticket", "by argument",
                                        "own",    "taken",     "fresh"};
    return names[tenure];
}

void ownership_dump(const Ownership *ownership, FILE *out) {
    for (uint32_t i = 0; i < ownership->outlines->count; i++) {
        const Facts *facts = &ownership->facts[i];
        for (uint32_t j = 0; j < MOST_PARAMETERS; j++) {
            if (facts->published_parameters >> j & 1) {
                fprintf(out, "%s publishes parameter %u\n", facts->outline->function->name, j);
            }
        }
        if (facts->returned) {
            fprintf(out, "%s returns what is %s\n", facts->outline->function->name,
                    tenure_name(facts->returned));
        }
    }
}
