#include "analyzer/passes/paths.h"

#include "analyzer/passes/evaluation.h"
#include "base/bits.h"

enum {
    MOST_FACTS = 6,
    MOST_PATHS = 8
};

typedef struct {
    const Term *term;
    Range range;
} Fact;

typedef struct {
    const void *state;
    uint32_t fact_count;
    Fact facts[MOST_FACTS]; // The oldest comes first.
} Path;

typedef struct {
    Path **paths;
    uint32_t count;
    bool is_merged; // Had too many paths, and keeps one from then on.
} Arrivals;

typedef struct {
    Path paths[MOST_PATHS];
    uint32_t count;
} Bundle;

typedef struct {
    Arena *arena, *scratch;
    const Property *property;
    const Summaries *known;
    const Context *context;
    Summary *summary;
    Arrivals *arrivals; // By block.
    uint64_t *pending;
    bool has_gone_back, is_crowded;
    DepartureVec *departures; // May be NULL.
} Walker;

static Range known_range(const Path *path, const Term *term) {
    for (uint32_t i = 0; i < path->fact_count; i++) {
        if (path->facts[i].term == term) {
            return path->facts[i].range;
        }
    }
    bool is_address = term->kind >= TERM_GLOBAL && term->kind <= TERM_LIBRARY_OBJECT;
    return is_address || (term->kind == TERM_FIELD && term->number > 0) ||
                   (term->kind == TERM_ELEMENT && term->right->kind != TERM_CONSTANT)
               ? RANGE_NONZERO
               : RANGE_ANY;
}

static Range range_on(const Walker *walker, const Path *path, Term *term) {
    int64_t constant;
    if (context_constant(walker->context, term, &constant)) {
        return range_of(constant);
    }
    Test test = term_as_test(term);
    if (test.subject == term) {
        return known_range(path, term);
    }
    Range if_true = known_range(path, test.subject);
    Range if_false = if_true;
    bool must_hold = !range_assume(&if_false, test_negated(test));
    return (Range){must_hold, range_assume(&if_true, test), must_hold};
}

static void drop_fact(Path *path, uint32_t position) {
    path->fact_count--;
    for (uint32_t i = position; i < path->fact_count; i++) {
        path->facts[i] = path->facts[i + 1];
    }
}

static void learn(Path *path, const Term *term, Range range) {
    for (uint32_t i = 0; i < path->fact_count; i++) {
        if (path->facts[i].term == term) {
            drop_fact(path, i);
            break;
        }
    }
    if (term && term->tests && !range_equal(range, RANGE_ANY)) {
        if (path->fact_count == MOST_FACTS) {
            drop_fact(path, 0);
        }
        path->facts[path->fact_count++] = (Fact){term, range};
    }
}

// Tells whether `into` changed.
static bool merge_path(const Property *property, Path *into, const Path *other) {
    const void *state = into->state == other->state
                            ? into->state
                            : property->merge(property->self, into->state, other->state);
    bool changed = state != into->state;
    into->state = state;
    for (uint32_t i = into->fact_count; i-- > 0;) {
        Fact *fact = &into->facts[i];
        Range hull = range_hull(fact->range, known_range(other, fact->term));
        changed |= !range_equal(hull, fact->range);
        fact->range = hull;
        if (range_equal(hull, RANGE_ANY)) {
            drop_fact(into, i);
        }
    }
    return changed;
}

static bool are_alike(const Property *property, const void *left, const void *right) {
    return left == right || property->are_alike(left, right);
}

static void bundle_add(const Property *property, Bundle *bundle, const Path *path) {
    for (uint32_t i = 0; i < bundle->count; i++) {
        if (i + 1 == MOST_PATHS || are_alike(property, bundle->paths[i].state, path->state)) {
            merge_path(property, &bundle->paths[i], path);
            return;
        }
    }
    bundle->paths[bundle->count++] = *path;
}

static bool add_arrival(Walker *walker, Arrivals *arrivals, const Path *path) {
    const Property *property = walker->property;
    for (uint32_t i = 0; i < arrivals->count; i++) {
        if (arrivals->is_merged || are_alike(property, arrivals->paths[i]->state, path->state)) {
            return merge_path(property, arrivals->paths[i], path);
        }
    }
    if (arrivals->count == MOST_PATHS) {
        while (arrivals->count > 1) {
            merge_path(property, arrivals->paths[0], arrivals->paths[--arrivals->count]);
        }
        arrivals->is_merged = walker->is_crowded = true;
        merge_path(property, arrivals->paths[0], path);
        return true;
    }
    if (!arrivals->paths) {
        arrivals->paths = arena_array(walker->scratch, Path *, MOST_PATHS);
    }
    arrivals->paths[arrivals->count++] = arena_copy(walker->scratch, path, sizeof *path);
    return true;
}

static void add_ending(const Walker *walker, Bundle *after, const Path *path, const Event *event,
                       Ending ending) {
    Path next = *path;
    next.state = ending.state;
    learn(&next, event->result, ending.result);
    bundle_add(walker->property, after, &next);
}

static bool has_effect(const Summaries *known, const Context *context) {
    return known->items[context->index].before != NULL;
}

static void step_call(const Walker *walker, Point point, const Path *path, Bundle *after) {
    const Property *property = walker->property;
    ContextVec callees = context_callees(point.context, point.event);
    vec_each(callee, &callees) {
        if ((*callee)->index >= point.context->index || !has_effect(walker->known, *callee)) {
            if (!(*callee)->outline->never_returns) {
                add_ending(walker, after, path, point.event, (Ending){path->state, RANGE_ANY});
            }
            continue;
        }
        vec_each(exit, &walker->known->items[(*callee)->index].exits) {
            const void *state =
                exit->state == property->no_effect
                    ? path->state
                    : property->call(property->self, point, path->state, *callee, exit->state);
            add_ending(walker, after, path, point.event, (Ending){state, exit->result});
        }
    }
    // The targets of a pointer are not all known, so a call through one is taken to return.
    if (after->count == 0 && point.event->address->kind != TERM_FUNCTION) {
        add_ending(walker, after, path, point.event, (Ending){path->state, RANGE_ANY});
    }
}

static bool calls_with_effect(const Summaries *known, Point point) {
    ContextVec callees = context_callees(point.context, point.event);
    vec_each(callee, &callees) {
        if (point.event->kind == EVENT_CALL && !point.event->is_guess &&
            has_effect(known, *callee)) {
            return true;
        }
    }
    return false;
}

static void assume(const Walker *walker, Term *condition, Bundle *bundle) {
    Test test = term_as_test(condition);
    uint32_t kept = 0;
    for (Path *path = bundle->paths; path < bundle->paths + bundle->count; path++) {
        Range range = range_on(walker, path, test.subject);
        if (range_assume(&range, test)) {
            learn(path, test.subject, range);
            bundle->paths[kept++] = *path;
        }
    }
    bundle->count = kept;
}

static void step(const Walker *walker, Point point, Bundle *bundle) {
    const Property *property = walker->property;
    if (point.event->kind == EVENT_ASSUME) {
        assume(walker, point.event->value, bundle);
        return;
    }
    bool is_call = calls_with_effect(walker->known, point);
    if (!is_call && !property->matters(property->self, point)) {
        return;
    }
    Bundle after;
    after.count = 0;
    for (const Path *path = bundle->paths; path < bundle->paths + bundle->count; path++) {
        Ending endings[2];
        uint32_t count = is_call ? 0 : property->step(property->self, point, path->state, endings);
        for (uint32_t i = 0; i < count; i++) {
            add_ending(walker, &after, path, point.event, endings[i]);
        }
        if (is_call) {
            step_call(walker, point, path, &after);
        }
    }
    bundle->count = after.count;
    for (uint32_t i = 0; i < after.count; i++) {
        bundle->paths[i] = after.paths[i];
    }
}

static bool assume_edge(const OutlineBlock *block, uint32_t successor, Path *path) {
    if (!block->operand) {
        return true;
    }
    Test test = term_as_test(block->operand);
    if (block->terminator->opcode == OP_SWITCH) {
        const CaseRange *range = successor ? &block->terminator->cases[successor - 1] : NULL;
        if (!range || range->low != range->high) {
            return true;
        }
        test = (Test){block->operand, OPERATOR_EQUAL, range->low};
    } else if (successor == 1) {
        test = test_negated(test);
    }
    Range range = known_range(path, test.subject);
    if (!range_assume(&range, test)) {
        return false;
    }
    learn(path, test.subject, test.subject->tests > 1 ? range : RANGE_ANY);
    return true;
}

static void enter_block(const Walker *walker, uint32_t from, FlowEdge edge, Path *path) {
    const Path before = *path;
    for (uint32_t i = path->fact_count; edge.target <= from && i-- > 0;) {
        if (path->facts[i].term->block >= edge.target) {
            drop_fact(path, i);
        }
    }
    vec_each(phi, &walker->context->outline->blocks[edge.target].phis) {
        if ((*phi)->tests && !term_is_counter(*phi)) {
            learn(path, *phi, range_on(walker, &before, (*phi)->inputs.items[edge.position]));
        }
    }
}

static void note_departure(const Walker *walker, Departure departure) {
    if (walker->departures && departure.state) {
        vec_push(walker->arena, walker->departures, departure);
    }
}

static void leave_block(Walker *walker, uint32_t index, const Bundle *bundle) {
    const Property *property = walker->property;
    const Outline *outline = walker->context->outline;
    int forced = context_forced_successor(walker->context, index);
    for (uint32_t i = 0; i < outline->graph.blocks[index].successors.count; i++) {
        FlowEdge edge = outline->graph.blocks[index].successors.items[i];
        for (uint32_t j = 0; j < bundle->count && (forced < 0 || (uint32_t)forced == i); j++) {
            Path path = bundle->paths[j];
            if (!assume_edge(&outline->blocks[index], i, &path)) {
                continue;
            }
            path.state = property->follow(property->self, walker->known, walker->context, index, i,
                                          path.state);
            note_departure(walker, (Departure){index, (int32_t)edge.target, path.state});
            enter_block(walker, index, edge, &path);
            if (path.state && add_arrival(walker, &walker->arrivals[edge.target], &path)) {
                bits_add(walker->pending, edge.target);
                walker->has_gone_back |= edge.target <= index;
            }
        }
    }
}

static void add_exit(const Walker *walker, Ending ending) {
    const Property *property = walker->property;
    Summary *summary = walker->summary;
    for (uint32_t i = 0; i < summary->exits.count; i++) {
        Ending *exit = &summary->exits.items[i];
        if (i + 1 == MOST_PATHS || are_alike(property, exit->state, ending.state)) {
            exit->state = property->merge(property->self, exit->state, ending.state);
            exit->result = range_hull(exit->result, ending.result);
            return;
        }
    }
    vec_push(walker->arena, &summary->exits, ending);
}

static void note_states(const Walker *walker, const Event *event, const Bundle *bundle) {
    const Property *property = walker->property;
    const void **before = &walker->summary->before[event->index];
    for (uint32_t i = 0; i < bundle->count; i++) {
        const void *state = bundle->paths[i].state;
        *before =
            *before && *before != state ? property->merge(property->self, *before, state) : state;
    }
}

static void walk_block(Walker *walker, uint32_t index) {
    const Outline *outline = walker->context->outline;
    const OutlineBlock *block = &outline->blocks[index];
    Bundle bundle;
    bundle.count = walker->arrivals[index].count;
    for (uint32_t i = 0; i < bundle.count; i++) {
        bundle.paths[i] = *walker->arrivals[index].paths[i];
    }
    for (uint32_t i = block->first_event; i < block->end_event; i++) {
        note_states(walker, outline->events.items[i], &bundle);
        step(walker, (Point){walker->context, outline->events.items[i]}, &bundle);
    }
    for (uint32_t i = 0; block->returns && i < bundle.count; i++) {
        const Path *path = &bundle.paths[i];
        Range result = block->operand ? range_on(walker, path, block->operand) : RANGE_ANY;
        add_exit(walker, (Ending){path->state, result});
        note_departure(walker, (Departure){index, DEPARTURE_RETURNS, path->state, result});
    }
    leave_block(walker, index, &bundle);
}

static void summarise(Walker *walker) {
    const Outline *outline = walker->context->outline;
    uint32_t count = outline->graph.block_count;
    walker->summary->before = arena_array(walker->arena, const void *, outline->events.count);
    walker->arrivals = arena_array(walker->scratch, Arrivals, count);
    walker->pending = bits_create(walker->scratch, count);
    add_arrival(walker, &walker->arrivals[0], &(Path){walker->property->no_effect});
    bits_add(walker->pending, 0);
    do {
        walker->has_gone_back = false;
        for (uint32_t i = 0; i < count; i++) {
            if (bits_has(walker->pending, i)) {
                bits_remove(walker->pending, i);
                walk_block(walker, i);
            }
        }
    } while (walker->has_gone_back);
}

static bool can_have_effect(const Property *property, const Summaries *known,
                            const Context *context) {
    vec_each(event, &context->outline->events) {
        Point point = {context, *event};
        if (context->is_live[(*event)->block] &&
            (event_has_role(*event, ROLE_ASSUME) || calls_with_effect(known, point) ||
             property->matters(property->self, point))) {
            return true;
        }
    }
    return false;
}

Summaries paths_summarise(Arena *arena, const Contexts *contexts, const Property *property) {
    Summary *items = arena_array(arena, Summary, contexts->items.count);
    Summaries known = {property->no_effect, items};
    vec_each(context, &contexts->items) {
        if (can_have_effect(property, &known, *context)) {
            Walker walker = {arena,  arena_create(), property,
                             &known, *context,       &items[(*context)->index]};
            summarise(&walker);
            known.crowded_count += walker.is_crowded;
            arena_destroy(walker.scratch);
        }
    }
    return known;
}

DepartureVec paths_retrace(Arena *arena, const Property *property, const Summaries *known,
                           const Context *context) {
    DepartureVec departures = {0};
    Walker walker = {arena,         arena_create(),           property, known, context,
                     &(Summary){0}, .departures = &departures};
    summarise(&walker);
    arena_destroy(walker.scratch);
    return departures;
}

const void *summaries_before(const Summaries *summaries, Point point) {
    const Summary *summary = &summaries->items[point.context->index];
    if (summary->before) {
        return summary->before[point.event->index];
    }
    return point.context->is_live[point.event->block] ? summaries->no_effect : NULL;
}

uint32_t endings_of_attempt(const Event *event, const void *before, const void *state,
                            bool can_fail, Ending *endings) {
    bool is_true_ok = event_has_trait(event, TRAIT_TRUE_IS_OK);
    endings[0] = (Ending){state, is_true_ok ? RANGE_NONZERO : range_of(0)};
    // A caller that looks only for EBUSY knows that no other failure can occur.
    int64_t code = event->result ? event->result->error_code : 0;
    endings[1] = (Ending){before, is_true_ok ? range_of(0) : code ? range_of(code) : RANGE_NONZERO};
    return can_fail ? 2 : 1;
}

static uint32_t past_empty_blocks(const Outline *outline, uint32_t index) {
    for (;;) {
        const FlowBlock *block = &outline->graph.blocks[index];
        if (outline->blocks[index].first_event != outline->blocks[index].end_event ||
            block->successors.count != 1 || block->successors.items[0].target <= index) {
            return index;
        }
        index = block->successors.items[0].target;
    }
}

uint32_t bypassed_block(const Outline *outline, uint32_t block, uint32_t successor) {
    const FlowBlock *blocks = outline->graph.blocks;
    if (blocks[block].successors.count != 2) {
        return 0;
    }
    uint32_t rejoined =
        past_empty_blocks(outline, blocks[block].successors.items[successor].target);
    uint32_t other = past_empty_blocks(outline, blocks[block].successors.items[!successor].target);
    bool rejoins = other != rejoined && other > block && blocks[other].successors.count == 1 &&
                   past_empty_blocks(outline, blocks[other].successors.items[0].target) == rejoined;
    return rejoins ? other : 0;
}
