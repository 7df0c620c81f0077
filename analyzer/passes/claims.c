#include "analyzer/passes/claims.h"

#include "analyzer/passes/terms.h"

enum {
    MOST_CLAIMS = 64,
    DEEPEST_CALL = 2,  // From the function that takes and gives back, to those that do it.
    FARTHEST_TEST = 24 // In events, from the write.
};

typedef struct {
    uint64_t bit;
    Range free; // The values at which it can be taken. For a turn, all.
    const Pointers *place;
    const Field *field;
} Claim;

// One role of a variable.
typedef struct {
    Claim *claim;
    bool counts_readers;
} Variable;

typedef struct {
    uint64_t takes[DEEPEST_CALL + 1], gives[DEEPEST_CALL + 1]; // By the levels of calls.
} Dealings;

struct Claims {
    Arena *arena;
    const Outlines *outlines;
    Memo variables; // By field, or else by place.
    Memo takers;    // Events.
    uint32_t count;
    uint64_t confirmed;
};

static const void *identity_of(Point point) {
    const Term *address = point.event->address;
    return address->field ? (const void *)address->field : context_value(point.context, address);
}

static bool is_plain_integer(const Event *event, EventKind kind) {
    return event->kind == kind && !event->is_atomic && !event->library && event->source &&
           event->source->type->kind != TYPE_POINTER;
}

static bool range_has(Range range, int64_t value) {
    return range_assume(&range, (Test){NULL, OPERATOR_EQUAL, value});
}

// Whether the function runs under a lock at the event, as far as the order of its events tells.
static bool is_in_section(const Claims *claims, const Outline *outline, const Event *event) {
    for (uint32_t i = event->index; i--;) {
        const Event *earlier = outline->events.items[i];
        const Outline *callee = event_callee(claims->outlines, earlier);
        if (earlier->kind == EVENT_ACQUIRE ||
            (callee && callee->events.count <= FARTHEST_TEST &&
             outline_has_role(callee, ROLE_LOCK) && !outline_has_role(callee, ROLE_UNLOCK))) {
            return true;
        }
        if (earlier->kind == EVENT_RELEASE &&
            flow_graph_dominates(&outline->graph, earlier->block, event->block)) {
            return false;
        }
    }
    return false;
}

// What the read must have found for the write to be reached.
static bool find_condition(const Outline *outline, const Event *read, const Event *write,
                           Range *found) {
    const OutlineBlock *block = &outline->blocks[read->block];
    const FlowBlock *flow = &outline->graph.blocks[read->block];
    *found = RANGE_ANY;
    for (uint32_t i = read->index + 1; i < write->index; i++) {
        const Event *event = outline->events.items[i];
        if (event_has_role(event, ROLE_ASSUME)) {
            // The parts of `a && b` have no test of their own here.
            Test test = term_as_test(event->value);
            return range_assume(found,
                                test.subject == read->result ? test : (Test){NULL, OPERATOR_EQUAL});
        }
    }
    if (!block->operand || block->returns || block->terminator->opcode != OP_BRANCH) {
        return false;
    }
    Test test = term_as_test(block->operand);
    for (uint32_t i = 0; test.subject == read->result && i < flow->successors.count; i++) {
        uint32_t next = flow->successors.items[i].target;
        if (next > read->block && outline->graph.blocks[next].predecessors.count == 1 &&
            flow_graph_dominates(&outline->graph, next, write->block)) {
            return range_assume(found, i ? test_negated(test) : test);
        }
    }
    return false;
}

static Claim *add_claim(Claims *claims, Point point, Range free) {
    void **slot = memo_slot(claims->arena, &claims->variables, KEY(identity_of(point)));
    if (!*slot && claims->count < MOST_CLAIMS) {
        Claim first = {(uint64_t)1 << claims->count++, free,
                       context_value(point.context, point.event->address),
                       point.event->address->field};
        Variable variable = {arena_copy(claims->arena, &first, sizeof first)};
        *slot = arena_copy(claims->arena, &variable, sizeof variable);
    }
    Claim *claim = *slot ? ((Variable *)*slot)->claim : NULL;
    // Code that gives a claim back may first make sure that it is taken.
    if (claim && !range_has(claim->free, 0) && range_has(free, 0)) {
        claim->free = free;
    }
    memo_add(claims->arena, &claims->takers, KEY(point.event));
    return claim;
}

static uint32_t first_near(const Event *write) {
    return write->index > FARTHEST_TEST ? write->index - FARTHEST_TEST : 0;
}

// Any other variable that the taker finds at zero may count readers.
static void note_reader_counts(Claims *claims, Point write, Claim *claim) {
    const Outline *outline = write.context->outline;
    for (uint32_t i = first_near(write.event); claim && i < write.event->index; i++) {
        Point read = {write.context, outline->events.items[i]};
        Range found;
        if (is_plain_integer(read.event, EVENT_READ) && read.event->result &&
            find_condition(outline, read.event, write.event, &found) && found.high == 0) {
            void **slot = memo_slot(claims->arena, &claims->variables, KEY(identity_of(read)));
            *slot = *slot ? *slot
                          : arena_copy(claims->arena, &(Variable){claim, true}, sizeof(Variable));
        }
    }
}

static void note_write(Claims *claims, Point point) {
    const Outline *outline = point.context->outline;
    const Event *write = point.event;
    bool is_constant = write->value && write->value->kind == TERM_CONSTANT;
    if (!is_constant && event_step(write) != 1) {
        return;
    }
    for (uint32_t i = write->index; i-- > first_near(write);) {
        const Event *read = outline->events.items[i];
        Range free;
        if (read->kind == EVENT_RELEASE &&
            flow_graph_dominates(&outline->graph, read->block, write->block)) {
            return;
        }
        if (read->kind == EVENT_READ && read->address->symbol == write->address->symbol &&
            read->result && find_condition(outline, read, write, &free) &&
            (is_constant ? !range_has(free, write->value->number) : free.high == 0) &&
            is_in_section(claims, outline, read)) {
            note_reader_counts(claims, point, add_claim(claims, point, free));
            return;
        }
    }
}

// `while (turn != mine) wait();`, where `mine` is not kept beside `turn`.
static bool awaits_turn(const Outline *outline, const Event *read) {
    const Term *test = outline->blocks[read->block].operand;
    const FlowBlock *block = &outline->graph.blocks[read->block];
    if (!block->loop || block->successors.count != 2 || !test || test->kind != TERM_OPERATION ||
        test->operation != OPERATOR_NOT_EQUAL ||
        (test->left != read->result && test->right != read->result) ||
        loop_contains(block->loop, &outline->graph.blocks[block->successors.items[1].target])) {
        return false;
    }
    const Term *mine = test->left == read->result ? test->right : test->left;
    if (mine->kind != TERM_LOAD) {
        return mine->kind != TERM_CONSTANT && !mine->symbol->is_static;
    }
    const Event *draw = mine->producer;
    bool is_ticket = draw && draw->index + 1 < read->index &&
                     event_step(outline->events.items[draw->index + 1]) == 1;
    return is_ticket ||
           (!mine->symbol->is_static && term_root(mine->left) != term_root(read->address));
}

static void note_takers(Claims *claims, const Context *context) {
    const Outline *outline = context->outline;
    vec_each(event, &outline->events) {
        Point point = {context, *event};
        if (is_plain_integer(*event, EVENT_WRITE)) {
            note_write(claims, point);
        } else if (outline_has_role(outline, ROLE_CONDITION_WAIT) &&
                   is_plain_integer(*event, EVENT_READ) && awaits_turn(outline, *event)) {
            add_claim(claims, point, RANGE_ANY);
        }
    }
}

// A reader counts itself in only after a look at the writer's mark.
static bool follows_test_of(Point write, const Claim *claim) {
    for (uint32_t i = first_near(write.event); i < write.event->index; i++) {
        const Event *read = write.context->outline->events.items[i];
        if (read->kind == EVENT_READ &&
            (claim->field ? read->address->field == claim->field
                          : context_value(write.context, read->address) == claim->place)) {
            return true;
        }
    }
    return false;
}

static const Claim *find_step(const Claims *claims, Point point, Hold *hold) {
    const Event *event = point.event;
    bool writes = event->kind == EVENT_WRITE;
    const Variable *variable = writes || event->kind == EVENT_READ
                                   ? memo_find(&claims->variables, KEY(identity_of(point)))
                                   : NULL;
    if (!variable || (writes && !is_plain_integer(event, EVENT_WRITE))) {
        return NULL;
    }
    const Claim *claim = variable->claim;
    *hold = (Hold){claim->place,       .field = claim->field, .kind = LOCK_CLAIM,
                   .is_certain = true, .taken = event,        .name = event->spelling};
    if (variable->counts_readers) {
        int64_t step = writes ? event_step(event) : 0;
        hold->is_shared = true;
        hold->is_release = step == -1;
        return step == -1 || (step == 1 && follows_test_of(point, claim)) ? claim : NULL;
    }
    hold->targets = context_value(point.context, event->address);
    hold->symbol = event->address->symbol;
    bool takes = memo_find(&claims->takers, KEY(event));
    hold->is_release = writes &&
                       !(takes && outline_has_role(point.context->outline, ROLE_CONDITION_WAIT)) &&
                       (range_equal(claim->free, RANGE_ANY) || event_step(event) == -1 ||
                        (event->value && event->value->kind == TERM_CONSTANT &&
                         range_has(claim->free, event->value->number)));
    return takes || hold->is_release ? claim : NULL;
}

static void sum_up(Claims *claims, const Context *context, Dealings *all) {
    Dealings own = {0};
    uint64_t taken = 0;
    vec_each(event, &context->outline->events) {
        Hold hold;
        const Claim *claim = find_step(claims, (Point){context, *event}, &hold);
        Dealings here = {0};
        for (int depth = 0; claim && depth <= DEEPEST_CALL; depth++) {
            (hold.is_release ? here.gives : here.takes)[depth] = claim->bit;
        }
        ContextVec callees = context_callees(context, *event);
        bool calls = (*event)->kind == EVENT_CALL && callees.count == 1;
        Dealings inner = calls ? all[callees.items[0]->index] : (Dealings){0};
        for (int depth = 0; calls && depth < DEEPEST_CALL; depth++) {
            here.takes[depth + 1] = inner.takes[depth] & ~inner.gives[depth];
            here.gives[depth + 1] = inner.gives[depth] & ~inner.takes[depth];
        }
        claims->confirmed |= taken & here.gives[DEEPEST_CALL];
        taken |= here.takes[DEEPEST_CALL];
        for (int depth = 0; depth <= DEEPEST_CALL; depth++) {
            own.takes[depth] |= here.takes[depth];
            own.gives[depth] |= here.gives[depth];
        }
    }
    all[context->index] = own;
}

Claims *claims_find(Arena *arena, const Outlines *outlines, const Contexts *contexts) {
    Claims *claims = arena_new(arena, Claims);
    *claims = (Claims){arena, outlines};
    vec_each(context, &contexts->items) {
        note_takers(claims, *context);
    }
    Dealings *all = arena_array(arena, Dealings, claims->count ? contexts->items.count : 0);
    for (uint32_t i = 0; claims->count && i < contexts->items.count; i++) {
        sum_up(claims, contexts->items.items[i], all);
    }
    return claims;
}

bool claims_step(const Claims *claims, Point point, Hold *hold) {
    const Claim *claim = claims->confirmed ? find_step(claims, point, hold) : NULL;
    return claim && claim->bit & claims->confirmed;
}
