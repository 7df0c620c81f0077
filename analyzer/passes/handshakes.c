#include "analyzer/passes/handshakes.h"

#include "analyzer/passes/branches.h"
#include "analyzer/passes/head_counts.h"

// Each kind of channel has its own part of a mask.
typedef enum {
    CHANNEL_ATOMIC,
    CHANNEL_BLOCKING,
    CHANNEL_FLAG, // A plain variable that is polled under a lock.
    CHANNEL_KIND_COUNT,
} ChannelKind;

enum {
    CHANNELS_OF_A_KIND = 64 / CHANNEL_KIND_COUNT
};

enum {
    DEEPEST_HANDSHAKE = 3 // Whatever lies more calls down is unlikely to be meant as one.
};

typedef struct {
    Handshake within[DEEPEST_HANDSHAKE]; // What it does itself, with its callees, and so on.
    Handshake *around;                   // By event; NULL if the context has no handshake.
    uint64_t inspected; // The flags that it reads under a lock, for a caller to poll.
    bool peeks;         // Branches on a flag that it has read under a lock.
} Exchange;

struct Handshakes {
    Arena *arena;
    Exchange *items; // By context.
    const HeadCounts *counts;
    Memo channels;
    uint32_t channel_counts[CHANNEL_KIND_COUNT];
};

typedef struct {
    uint64_t bit;
    const Event *notifier; // The first one of a condition.
    bool is_flag;
    bool is_ambiguous; // A condition that is notified for several reasons.
} Channel;

// What one function has in each block and loop.
typedef struct {
    const Handshakes *handshakes;
    const Context *context;
    Handshake *own, *around; // By event.
    Handshake *blocks;       // Awaited at the start, and announced from the start on.
    Handshake *loops;        // All that is inside.
    uint64_t *after_loops;
    uint64_t *seen; // By block.
} Flow;

static bool is_notification(const Outline *outline, const Event *event) {
    bool is_release = event->kind == EVENT_WRITE && event->is_atomic &&
                      (event->source->order != ORDER_RELAXED || outline->has_fence);
    return is_release || (event->kind == EVENT_NOTIFY && !event_has_role(event, ROLE_BARRIER));
}

static bool raises_flag(const Event *event) {
    return event->kind == EVENT_WRITE && event->value && event->value->kind == TERM_CONSTANT;
}

static bool leaves_loop(const Outline *outline, uint32_t block) {
    return branch_leaves_loop(outline, block, outline->graph.blocks[block].loop);
}

// Whether the event reads an integer that decides if a loop is left, or what the function returns.
static bool tests_flag(const Outline *outline, const Event *event) {
    const OutlineBlock *block = &outline->blocks[event->block];
    if (event->kind != EVENT_READ || !event->result || event->result->pointee || event->is_atomic) {
        return false;
    }
    // A loop that searches reads another location in each turn.
    bool is_fixed = !outline->graph.blocks[event->block].loop ||
                    event->address->symbol->is_static ||
                    !loop_contains(outline->graph.blocks[event->block].loop,
                                   &outline->graph.blocks[event->address->block]);
    return is_fixed && block->operand && term_as_test(block->operand).subject == event->result &&
           (block->returns || leaves_loop(outline, event->block));
}

// The read of a global just after a lock is taken, if the test holds only once that is raised.
static const Event *raised_flag(const Outline *outline, Test test) {
    const Event *read = test.subject->kind == TERM_LOAD ? test.subject->producer : NULL;
    bool is_raised = test.operation == OPERATOR_EQUAL
                         ? test.constant != 0
                         : test.operation == OPERATOR_NOT_EQUAL && !test.constant;
    return read && is_raised && read->address->kind == TERM_GLOBAL && !test.subject->pointee &&
                   !read->is_atomic && read->index > outline->blocks[read->block].first_event &&
                   outline->events.items[read->index - 1]->kind == EVENT_ACQUIRE
               ? read
               : NULL;
}

// The same for the way to a successor.
static const Event *flag_on_edge(const Outline *outline, uint32_t index, uint32_t successor) {
    const OutlineBlock *block = &outline->blocks[index];
    if (!block->operand || block->returns || block->terminator->opcode != OP_BRANCH) {
        return NULL;
    }
    Test test = term_as_test(block->operand);
    return raised_flag(outline, successor ? test_negated(test) : test);
}

static const Event *flag_assumed(const Outline *outline, const Event *event) {
    return event->kind == EVENT_ASSUME ? raised_flag(outline, term_as_test(event->value)) : NULL;
}

// `if (atomic_fetch_add(&active, 1) > limit)` lets several threads through.
static bool checks_a_limit(const Outline *outline, const Event *event) {
    Term *condition = outline->blocks[event->block].operand;
    if (event->kind != EVENT_WRITE || event->value || !condition) {
        return false;
    }
    Test test = term_as_test(condition);
    const Term *count = term_addend(test.subject) ? test.subject->left : test.subject;
    return (count == event->result && test.operation >= OPERATOR_LESS && test.constant > 1) ||
           (count->kind == TERM_OPERATION && count->operation >= OPERATOR_LESS &&
            (term_addend(count->left) ? count->left->left : count->left) == event->result);
}

static bool is_wait(const Outline *outline, const Event *event) {
    return (event->kind == EVENT_AWAIT && !event_has_role(event, ROLE_BARRIER)) ||
           (event->is_atomic && event->result && event->result->is_decisive &&
            !checks_a_limit(outline, event));
}

// Whether the event signals that a count has fallen, though the count proves nothing.
static bool announces_broken_count(const Handshakes *handshakes, Point point) {
    const Outline *outline = point.context->outline;
    for (uint32_t i = outline->blocks[point.event->block].first_event; i < point.event->index;
         i++) {
        Point earlier = {point.context, outline->events.items[i]};
        if (head_count_at(handshakes->counts, earlier) == HEAD_COUNT_BROKEN) {
            return true;
        }
    }
    return false;
}

static bool counts_heads(const Handshakes *handshakes, Point point, EventKind kind) {
    return point.event->kind == kind &&
           head_count_at(handshakes->counts, point) == HEAD_COUNT_SOUND;
}

static void note_channel(Handshakes *handshakes, Point point) {
    const Pointers *pointers = context_value(point.context, point.event->address);
    for (uint32_t i = 0; i < pointers->count; i++) {
        const Target *target = pointers->targets[i];
        void **slot = memo_slot(handshakes->arena, &handshakes->channels, target->object->index,
                                target->offset);
        if (!*slot) {
            ChannelKind kind = point.event->is_atomic            ? CHANNEL_ATOMIC
                               : point.event->kind == EVENT_READ ? CHANNEL_FLAG
                                                                 : CHANNEL_BLOCKING;
            uint32_t bit =
                kind * CHANNELS_OF_A_KIND + handshakes->channel_counts[kind]++ % CHANNELS_OF_A_KIND;
            Channel channel = {(uint64_t)1 << bit, point.event, kind == CHANNEL_FLAG};
            *slot = arena_copy(handshakes->arena, &channel, sizeof channel);
        }
        Channel *channel = *slot;
        channel->is_ambiguous |=
            event_has_role(point.event, ROLE_NOTIFY) &&
            (channel->notifier != point.event || announces_broken_count(handshakes, point));
    }
}

static uint64_t channels_of(const Handshakes *handshakes, Point point, bool are_flags) {
    const Pointers *pointers = context_value(point.context, point.event->address);
    uint64_t bits = 0;
    for (uint32_t i = 0; i < pointers->count; i++) {
        const Target *target = pointers->targets[i];
        const Channel *channel =
            memo_find(&handshakes->channels, target->object->index, target->offset);
        bits |=
            channel && !channel->is_ambiguous && channel->is_flag == are_flags ? channel->bit : 0;
    }
    return bits;
}

static uint64_t larger(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

// What a loop polls has arrived only once the loop is left.
static bool is_polled(const Outline *outline, const Event *event) {
    return event->kind != EVENT_AWAIT && event->result && event->result->is_decisive &&
           leaves_loop(outline, event->block);
}

// Looks through `depth` levels of calls.
static Handshake effect_of(const Handshakes *handshakes, Point point, int depth) {
    const Event *event = point.event;
    const Outline *outline = point.context->outline;
    Handshake effect = {
        .awaited = is_wait(outline, event) ? channels_of(handshakes, point, false) : 0,
        .announced = is_notification(outline, event) ? channels_of(handshakes, point, false)
                     : raises_flag(event) || counts_heads(handshakes, point, EVENT_WRITE)
                         ? channels_of(handshakes, point, true)
                         : 0,
        .enrolled = head_count_is_raised(handshakes->counts, point),
        .barriers = event->kind == EVENT_AWAIT && event_has_role(event, ROLE_BARRIER),
    };
    ContextVec callees = context_callees(point.context, event);
    for (uint32_t i = 0; event->kind == EVENT_CALL && depth > 0 && i < callees.count; i++) {
        Handshake whole = handshakes->items[callees.items[i]->index].within[depth - 1];
        effect.awaited |= whole.awaited;
        effect.announced |= whole.announced;
        effect.enrolled |= whole.announced ? 0 : whole.enrolled;
        effect.barriers = larger(effect.barriers, whole.barriers);
        effect.awaited |=
            is_polled(outline, event) ? handshakes->items[callees.items[i]->index].inspected : 0;
    }
    if (tests_flag(outline, event) && leaves_loop(outline, event->block)) {
        effect.awaited |= channels_of(handshakes, point, true);
    }
    const Event *assumed = flag_assumed(outline, event);
    effect.awaited |= assumed ? channels_of(handshakes, (Point){point.context, assumed}, true) : 0;
    return effect;
}

// The flags that every path to a block has seen raised.
static uint64_t flags_seen(const Flow *flow, uint32_t index) {
    const Outline *outline = flow->context->outline;
    const FlowBlock *block = &outline->graph.blocks[index];
    uint64_t seen = flow->seen[block->dominator];
    if (block->predecessors.count != 1) {
        return seen;
    }
    uint32_t before = block->predecessors.items[0];
    const Event *read = flag_on_edge(
        outline, before, outline->graph.blocks[before].successors.items[0].target != index);
    return seen | (read ? channels_of(flow->handshakes, (Point){flow->context, read}, true) : 0);
}

static void flow_forward(const Flow *flow, uint32_t index) {
    const Outline *outline = flow->context->outline;
    const FlowBlock *block = &outline->graph.blocks[index];
    Handshake state = flow->blocks[index];
    flow->seen[index] = flags_seen(flow, index);
    for (uint32_t i = outline->blocks[index].first_event; i < outline->blocks[index].end_event;
         i++) {
        flow->around[i] = state;
        flow->around[i].awaited |= flow->seen[index];
        state.awaited |= is_polled(outline, outline->events.items[i]) ? 0 : flow->own[i].awaited;
        state.barriers += flow->own[i].barriers;
        state.enrolled |= flow->own[i].enrolled;
    }
    vec_each(edge, &block->successors) {
        if (edge->target <= index) {
            continue;
        }
        Handshake *next = &flow->blocks[edge->target];
        uint64_t barriers = state.barriers;
        next->awaited |= state.awaited;
        next->enrolled |= state.enrolled;
        for (const Loop *loop = block->loop;
             loop && !loop_contains(loop, &outline->graph.blocks[edge->target]);
             loop = loop->parent) {
            next->awaited |= flow->loops[loop->index].awaited;
            barriers += flow->loops[loop->index].barriers;
        }
        next->barriers = larger(next->barriers, barriers);
    }
}

static void flow_backward(const Flow *flow, uint32_t index) {
    const Outline *outline = flow->context->outline;
    const FlowBlock *block = &outline->graph.blocks[index];
    uint64_t announced = 0;
    uint64_t repeated = 0;
    vec_each(edge, &block->successors) {
        announced |= edge->target > index ? flow->blocks[edge->target].announced : 0;
    }
    for (const Loop *loop = block->loop; loop; loop = loop->parent) {
        vec_each(edge, &block->successors) {
            if (!loop_contains(loop, &outline->graph.blocks[edge->target])) {
                flow->after_loops[loop->index] |= flow->blocks[edge->target].announced;
            }
        }
        announced |= flow->after_loops[loop->index];
        repeated |= flow->loops[loop->index].announced;
    }
    for (uint32_t i = outline->blocks[index].end_event; i-- > outline->blocks[index].first_event;) {
        bool is_atomic = outline->events.items[i]->is_atomic;
        flow->around[i].announced = announced | (is_atomic ? flow->own[i].announced : 0);
        flow->around[i].repeated = repeated;
        announced |= flow->own[i].announced;
    }
    flow->blocks[index].announced = announced;
}

static void add_effect(Handshake *sum, Handshake effect) {
    enum {
        MOST_BARRIERS = 1 << 20
    };
    sum->awaited |= effect.awaited;
    sum->announced |= effect.announced;
    sum->enrolled |= effect.enrolled;
    sum->barriers = (sum->barriers + effect.barriers) % MOST_BARRIERS;
}

static Handshake *follow_handshakes(const Handshakes *handshakes, const Context *context) {
    const Outline *outline = context->outline;
    Arena *scratch = arena_create();
    Flow flow = {
        handshakes,
        context,
        arena_array(scratch, Handshake, outline->events.count),
        arena_array(handshakes->arena, Handshake, outline->events.count),
        arena_array(scratch, Handshake, outline->graph.block_count),
        arena_array(scratch, Handshake, outline->graph.loop_count),
        arena_array(scratch, uint64_t, outline->graph.loop_count),
        arena_array(scratch, uint64_t, outline->graph.block_count),
    };
    vec_each(event, &outline->events) {
        if (context->is_live[(*event)->block]) {
            flow.own[(*event)->index] =
                effect_of(handshakes, (Point){context, *event}, DEEPEST_HANDSHAKE);
        }
        for (const Loop *loop = event_loop(outline, *event); loop; loop = loop->parent) {
            add_effect(&flow.loops[loop->index], flow.own[(*event)->index]);
        }
    }
    for (uint32_t i = 0; i < outline->graph.block_count; i++) {
        flow_forward(&flow, i);
    }
    // The second round tells the bodies of loops what the first found after them.
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = outline->graph.block_count; i-- > 0;) {
            flow_backward(&flow, i);
        }
    }
    arena_destroy(scratch);
    return flow.around;
}

static void note_channels(Handshakes *handshakes, const Context *context) {
    const Outline *outline = context->outline;
    bool locks =
        outline_has_role(outline, ROLE_LOCK) || outline_has_role(outline, ROLE_CONDITION_WAIT);
    for (uint32_t i = 0; locks && i < 2 * outline->graph.block_count; i++) {
        const Event *read = flag_on_edge(outline, i / 2, i % 2);
        if (read) {
            note_channel(handshakes, (Point){context, read});
            handshakes->items[context->index].peeks = true;
        }
    }
    vec_each(event, &outline->events) {
        Point point = {context, *event};
        if (flag_assumed(outline, *event)) {
            note_channel(handshakes, (Point){context, flag_assumed(outline, *event)});
        }
        if (is_notification(outline, *event) || (locks && tests_flag(outline, *event)) ||
            counts_heads(handshakes, point, EVENT_READ)) {
            note_channel(handshakes, point);
        }
        if (locks && tests_flag(outline, *event) && outline->blocks[(*event)->block].returns) {
            handshakes->items[context->index].inspected |= channels_of(handshakes, point, true);
        }
    }
}

static bool is_empty(Handshake effect) {
    return !effect.awaited && !effect.announced && !effect.barriers && !effect.enrolled;
}

static void summarise(Handshakes *handshakes, const Context *context) {
    Exchange *exchange = &handshakes->items[context->index];
    Handshake all = {0};
    vec_each(event, &context->outline->events) {
        Point point = {context, *event};
        Handshake effect = context->is_live[(*event)->block]
                               ? effect_of(handshakes, point, DEEPEST_HANDSHAKE)
                               : (Handshake){0};
        add_effect(&all, effect);
        for (int depth = 0; !is_empty(effect) && depth < DEEPEST_HANDSHAKE; depth++) {
            add_effect(&exchange->within[depth], effect_of(handshakes, point, depth));
        }
    }
    exchange->around =
        is_empty(all) && !exchange->peeks ? NULL : follow_handshakes(handshakes, context);
}

Handshakes *handshakes_compute(Arena *arena, const Contexts *contexts, const Program *program) {
    Handshakes *handshakes = arena_new(arena, Handshakes);
    *handshakes = (Handshakes){arena, arena_array(arena, Exchange, contexts->items.count),
                               head_counts_find(arena, contexts, program)};
    vec_each(context, &contexts->items) {
        note_channels(handshakes, *context);
    }
    vec_each(context, &contexts->items) {
        summarise(handshakes, *context);
    }
    return handshakes;
}

bool handshakes_are_crowded(const Handshakes *handshakes) {
    for (int kind = 0; kind < CHANNEL_KIND_COUNT; kind++) {
        if (handshakes->channel_counts[kind] > CHANNELS_OF_A_KIND) {
            return true;
        }
    }
    return false;
}

Handshake handshakes_around(const Handshakes *handshakes, Handshake outside, Point point) {
    const Handshake *around = handshakes->items[point.context->index].around;
    if (around) {
        outside.awaited |= around[point.event->index].awaited;
        outside.announced |= around[point.event->index].announced;
        outside.repeated |= around[point.event->index].repeated;
        // Who awaits the count sees to it that no further turn begins.
        outside.repeated = around[point.event->index].enrolled ? 0 : outside.repeated;
        outside.barriers += around[point.event->index].barriers;
    }
    return outside;
}

Handshake handshake_common(Handshake left, Handshake right) {
    return (Handshake){left.awaited & right.awaited, left.announced & right.announced,
                       left.repeated | right.repeated, left.barriers};
}

static bool comes_before(Handshake first, Handshake second, bool is_one_place) {
    uint64_t forward = first.announced & second.awaited;
    uint64_t backward = second.announced & first.awaited;
    bool takes_turns = (backward & ~forward) != 0;
    return (forward & ~backward & ~(is_one_place && !takes_turns ? first.repeated : 0)) != 0;
}

static uint64_t channels_of_kind(ChannelKind kind) {
    return (((uint64_t)1 << CHANNELS_OF_A_KIND) - 1) << kind * CHANNELS_OF_A_KIND;
}

bool handshake_orders(Handshake left, Handshake right, bool is_one_place, bool are_peers) {
    // Awaited and announced on both sides: a lock made of atomics, or two parties that take turns.
    uint64_t mutual = left.awaited & left.announced & right.awaited & right.announced;
    uint64_t trusted =
        channels_of_kind(CHANNEL_ATOMIC) | (are_peers ? 0 : channels_of_kind(CHANNEL_BLOCKING));
    return (mutual & trusted) || left.barriers != right.barriers ||
           comes_before(left, right, is_one_place) || comes_before(right, left, is_one_place);
}
