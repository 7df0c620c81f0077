#include "analyzer/passes/lock_order.h"

#include "analyzer/passes/terms.h"
#include "base/bits.h"
#include "base/map.h"

enum {
    MOST_ALIASES = 6,
    MOST_NESTINGS = 32
};

typedef struct {
    Arena *arena;
    const Contexts *contexts;
    LockOrder *order;
    IntMap nodes;
    Memo edges, seen;
    Memo vague_fields; // Those that are locked in some object which is not known.
    NestingVec wild;   // Those in which one of the two may be any lock.
} Builder;

typedef struct {
    uint32_t count;
    uint32_t items[MOST_ALIASES];
} Aliases;

static uint32_t node_for(Builder *builder, const Target *target, const Hold *hold) {
    Arena *arena = builder->arena;
    LockOrder *order = builder->order;
    uint32_t index = int_map_get_or_put(
        arena, &builder->nodes, target ? KEY(target) : KEY(hold->field), order->nodes.count);
    if (index == order->nodes.count) {
        const Field *field = target && target->object->type ? target_field(target) : hold->field;
        LockNode node = {.target = target,
                         .is_unique = contexts_is_unique(builder->contexts, target)};
        node.subject = field                            ? field_full_name(arena, field)
                       : target && target->object->name ? object_subject(arena, target->object)
                                                        : hold_name(arena, hold);
        node.name = target && target->object->name ? target_name(arena, target)
                    : node.is_unique               ? hold_name(arena, hold)
                                                   : node.subject;
        vec_push(arena, &order->nodes, node);
    }
    return index;
}

static bool is_unknown(const Pointers *lock) {
    return pointers_are_vague(lock) || lock->count > MOST_ALIASES;
}

static void find_vague_fields(Builder *builder) {
    vec_each(context, &builder->contexts->items) {
        vec_each(item, &(*context)->outline->synchronisations) {
            const Event *event = *item;
            if (event->kind == EVENT_ACQUIRE && event->address->field &&
                context_value(*context, event->address)->is_open) {
                memo_add(builder->arena, &builder->vague_fields, KEY(event->address->field));
            }
        }
    }
}

static Aliases aliases_of(Builder *builder, const Hold *hold) {
    Aliases aliases = {0};
    const Pointers *targets = hold->targets;
    if (!lock_order_is_lock(builder->order, hold)) {
        return aliases;
    }
    // An unknown object may be any of the known ones, so all that are made alike share its node.
    bool joins_its_kind = memo_find(&builder->vague_fields, KEY(hold->field)) &&
                          !contexts_is_unique(builder->contexts, pointers_exact(targets));
    if (is_unknown(targets) || joins_its_kind) {
        if (hold->field) {
            aliases.items[aliases.count++] = node_for(builder, NULL, hold);
        }
        builder->order->left_out += !hold->field;
        return aliases;
    }
    for (; aliases.count < targets->count; aliases.count++) {
        aliases.items[aliases.count] = node_for(builder, targets->targets[aliases.count], hold);
    }
    return aliases;
}

static void add_edge(Builder *builder, uint32_t from, uint32_t to, Nesting nesting) {
    Arena *arena = builder->arena;
    void **slot = memo_slot(arena, &builder->edges, pair_key(from, to));
    if (!*slot) {
        *slot = arena_copy(arena, &(LockEdge){from, to}, sizeof(LockEdge));
        vec_push(arena, &builder->order->nodes.items[from].edges, *slot);
    }
    LockEdge *edge = *slot;
    const Moment *moment = &nesting.moment;
    if (!memo_add(arena, &builder->seen, KEY(edge), KEY(moment->visit->thread), KEY(moment->phase),
                  KEY(moment->held->shape), KEY(nesting.inner.symbol) | nesting.inner.is_shared)) {
        return;
    }
    if (edge->nestings.count < MOST_NESTINGS) {
        vec_push(arena, &edge->nestings, nesting);
    } else {
        builder->order->left_out++;
    }
}

// No other thread can be waiting for the lock of an object that is not yet published. A library's
// callers may come the same way with objects of their own.
static bool is_unpublished(const Visits *visits, const Moment *moment, const Hold *hold) {
    const Event *event = moment->event;
    const Visit *taker =
        hold->taken->kind == EVENT_ACQUIRE ? visit_of_taker(moment->visit, hold, &event) : NULL;
    const Term *lock = taker ? hold->taken->address : NULL;
    return lock && taker->thread->kind != THREAD_CALLERS && term_root(lock)->kind != TERM_LOCAL &&
           !pointers_overlap(hold->targets,
                             context_value(moment->visit->context, moment->event->address)) &&
           ownership_of_pointer(visits->ownership, taker->context->outline, taker->tenures, event,
                                lock) == TENURE_FRESH;
}

static void add_acquisition(Builder *builder, const Visits *visits, const Moment *moment) {
    Hold inner = locksets_subject((Point){moment->visit->context, moment->event});
    Aliases wanted = aliases_of(builder, &inner);
    for (uint32_t i = 0; i < wanted.count; i++) {
        if (memo_add(builder->arena, &builder->seen, wanted.items[i], KEY(moment->visit->thread),
                     KEY(moment->phase))) {
            vec_push(builder->arena, &builder->order->nodes.items[wanted.items[i]].acquisitions,
                     (Nesting){*moment, NULL, inner});
        }
    }
    if (event_has_trait(moment->event, TRAIT_MAY_FAIL)) {
        return;
    }
    const Holdings *held = moment->held;
    for (const Hold *outer = held->items; outer < held->items + held->count; outer++) {
        // An atomic section that can't go on does not begin, so nothing waits inside one.
        if (outer->taken->address->library_object == &library_atomic_section) {
            continue;
        }
        if (is_unpublished(visits, moment, outer)) {
            continue;
        }
        if (hold_is_wild(outer) != hold_is_wild(&inner) && builder->wild.count < MOST_NESTINGS) {
            vec_push(builder->arena, &builder->wild, (Nesting){*moment, outer, inner});
        }
        Aliases had = aliases_of(builder, outer);
        for (uint32_t i = 0; i < had.count * wanted.count; i++) {
            add_edge(builder, had.items[i / wanted.count], wanted.items[i % wanted.count],
                     (Nesting){*moment, outer, inner});
        }
    }
}

// A wait on a condition variable takes its mutex anew, under the locks that were taken after it.
static void add_reacquisition(Builder *builder, const Visits *visits, Moment wait) {
    const Pointers *mutex = context_value(wait.visit->context, wait.event->value);
    const Holdings *held = wait.held;
    uint32_t position = held->count;
    while (position && held->items[position - 1].targets != mutex) {
        position--;
    }
    if (!position || position == held->count || pointers_are_vague(mutex)) {
        return;
    }
    Hold inner = held->items[position - 1];
    HoldingsTable *table = locksets_table(visits->locksets);
    HoldList rest;
    holds_open(&rest, held);
    holds_release(table, &rest, inner);
    wait.held = holds_close(table, &rest);
    Aliases wanted = aliases_of(builder, &inner);
    for (const Hold *outer = wait.held->items + position - 1;
         outer < wait.held->items + wait.held->count; outer++) {
        Aliases had = outer->is_certain ? aliases_of(builder, outer) : (Aliases){0};
        for (uint32_t i = 0; i < had.count * wanted.count; i++) {
            add_edge(builder, had.items[i / wanted.count], wanted.items[i % wanted.count],
                     (Nesting){wait, outer, inner});
        }
    }
}

// A lock that may be any other is taken to be each of those that would close a cycle.
static void add_wild_nesting(Builder *builder, Nesting nesting) {
    bool is_outer_wild = hold_is_wild(nesting.outer);
    Aliases known = aliases_of(builder, is_outer_wild ? &nesting.inner : nesting.outer);
    for (uint32_t i = 0; i < known.count; i++) {
        for (uint32_t other = 0; other < builder->order->nodes.count; other++) {
            uint32_t from = is_outer_wild ? other : known.items[i];
            uint32_t to = is_outer_wild ? known.items[i] : other;
            if (from != to && memo_find(&builder->edges, pair_key(to, from))) {
                add_edge(builder, from, to, nesting);
            }
        }
    }
}

static void note_post(Builder *builder, const Moment *post) {
    Hold semaphore = locksets_subject((Point){post->visit->context, post->event});
    LockOrder *order = builder->order;
    // The last of several readers posts under their mutex, for the first.
    const Holdings *held = post->held;
    bool is_returned = holdings_own(held, semaphore.targets) &&
                       (held->items[held->count - 1].kind == LOCK_SEMAPHORE ||
                        post->visit->context->outline->blocks[post->event->block].returns);
    Memo *places = is_returned ? &order->returned : &order->signals;
    for (uint32_t i = 0; i < semaphore.targets->count; i++) {
        const Target *target = semaphore.targets->targets[i];
        memo_add(builder->arena, places, target->object->index, target->offset);
    }
}

bool lock_order_is_lock(const LockOrder *order, const Hold *hold) {
    if (hold->kind != LOCK_SEMAPHORE) {
        return hold->kind == LOCK_MUTEX;
    }
    for (uint32_t i = 0; i < hold->targets->count; i++) {
        const Target *target = hold->targets->targets[i];
        if (memo_find(&order->signals, target->object->index, target->offset) ||
            !memo_find(&order->returned, target->object->index, target->offset)) {
            return false;
        }
    }
    return true;
}

static void find_signalling_semaphores(Builder *builder, const Visits *visits) {
    vec_each(moment, &visits->synchronisations) {
        if (event_has_role(moment->event, ROLE_SEMAPHORE_POST) &&
            moment->event->kind == EVENT_NOTIFY) {
            note_post(builder, moment);
        }
    }
}

static void add_takings(Builder *builder, const Visits *visits) {
    vec_each(moment, &visits->synchronisations) {
        const Event *event = moment->event;
        if (event_awaits_condition(event)) {
            add_reacquisition(builder, visits, *moment);
        }
        if (event->kind == EVENT_ACQUIRE ||
            (event->kind == EVENT_AWAIT &&
             locksets_is_binary_semaphore(visits->locksets,
                                          (Point){moment->visit->context, event}))) {
            add_acquisition(builder, visits, moment);
        }
    }
}

LockOrder *lock_order_build(Arena *arena, const Contexts *contexts, const Visits *visits) {
    Builder builder = {arena, contexts, arena_new(arena, LockOrder)};
    builder.order->maskers = bits_create(arena, visits->threads->items.count);
    find_vague_fields(&builder);
    if (locksets_have_semaphores(visits->locksets)) {
        find_signalling_semaphores(&builder, visits);
    }
    vec_each(visit, &visits->items) {
        if (outline_has_role((*visit)->context->outline, ROLE_SIGNAL_MASK)) {
            builder.order->masks_signals = true;
            bits_add(builder.order->maskers, (*visit)->thread->index);
        }
    }
    add_takings(&builder, visits);
    vec_each(nesting, &builder.wild) {
        add_wild_nesting(&builder, *nesting);
    }
    return builder.order;
}

void lock_order_dump(const LockOrder *order, FILE *out) {
    vec_each(node, &order->nodes) {
        vec_each(edge, &node->edges) {
            fprintf(out, "%s -> %s\n", node->name, order->nodes.items[(*edge)->to].name);
        }
    }
}
