#include "analyzer/passes/phases.h"

#include <string.h>

#include "analyzer/passes/counted_loops.h"
#include "base/bits.h"

struct Phase {
    size_t words; // Of each set.
    uint32_t number;
    uint64_t bits[];
};

struct Phases {
    Arena *arena;
    const Contexts *contexts;
    const Threads *threads;
    Summaries summaries;
    const Phase *initial;
    Phase *draft;
    uint64_t *lazy; // By thread.
    Memo known, sequences, loop_effects;
};

const uint64_t *phase_threads(const Phase *phase, PhaseSet set) {
    return phase->bits + set * phase->words;
}

uint32_t phase_number(const Phase *phase) {
    return phase->number;
}

static uint64_t *drafted(Phases *phases, PhaseSet set) {
    return phases->draft->bits + set * phases->draft->words;
}

static size_t size_of(const Phase *phase) {
    return sizeof *phase + PHASE_SET_COUNT * phase->words * sizeof *phase->bits;
}

static void begin_draft(Phases *phases, const Phase *from) {
    memcpy(phases->draft, from, size_of(from));
}

static const Phase *end_draft(Phases *phases) {
    const Phase *draft = phases->draft;
    void **slot =
        memo_slot_of(phases->arena, &phases->known, draft->bits, PHASE_SET_COUNT * draft->words);
    if (!*slot) {
        Phase *phase = *slot = arena_copy(phases->arena, draft, size_of(draft));
        phase->number = phases->known.count - 1;
    }
    return *slot;
}

const Phase *phases_merge(Phases *phases, const Phase *left, const Phase *right) {
    begin_draft(phases, left);
    for (size_t i = 0; i < PHASE_SET_COUNT * left->words; i++) {
        phases->draft->bits[i] = i < PHASE_JOINED * left->words ? left->bits[i] | right->bits[i]
                                                                : left->bits[i] & right->bits[i];
    }
    return end_draft(phases);
}

static void sequence_word(Phases *phases, const Phase *effect, size_t word) {
    uint64_t now[PHASE_SET_COUNT];
    uint64_t then[PHASE_SET_COUNT];
    for (int set = 0; set < PHASE_SET_COUNT; set++) {
        now[set] = drafted(phases, set)[word];
        then[set] = phase_threads(effect, set)[word];
    }
    uint64_t ended =
        (then[PHASE_DRAINED] | (then[PHASE_JOINED] & ~now[PHASE_SEVERAL])) & ~now[PHASE_LOST];
    uint64_t remaining = now[PHASE_RUNNING] & ~ended;
    now[PHASE_STARTED] |= then[PHASE_STARTED];
    now[PHASE_RUNNING] = remaining | then[PHASE_RUNNING];
    now[PHASE_SEVERAL] = (now[PHASE_SEVERAL] & ~ended) | then[PHASE_SEVERAL] |
                         (remaining & then[PHASE_RUNNING] & ~phases->lazy[word]);
    now[PHASE_LOST] |= then[PHASE_LOST];
    for (int set = PHASE_TOUCHED; set < PHASE_SET_COUNT; set++) {
        now[set] = (now[set] & ~then[PHASE_RUNNING]) | then[set];
    }
    for (int set = 0; set < PHASE_SET_COUNT; set++) {
        drafted(phases, set)[word] = now[set];
    }
}

static const Phase *sequence(Phases *phases, const Phase *before, const Phase *effect) {
    if (before == phases->initial || effect == phases->initial) {
        return before == phases->initial ? effect : before;
    }
    void **slot = memo_slot(phases->arena, &phases->sequences, KEY(before), KEY(effect));
    if (!*slot) {
        begin_draft(phases, before);
        for (size_t word = 0; word < before->words; word++) {
            sequence_word(phases, effect, word);
        }
        *slot = (void *)end_draft(phases);
    }
    return *slot;
}

static const Pointers *handle_place(Point spawn) {
    return spawn.event->place ? context_value(spawn.context, spawn.event->place) : NULL;
}

// A variable that holds one handle; the program may well have saved it elsewhere if it reads it.
static const Target *sole_place(Point spawn) {
    const Pointers *place = handle_place(spawn);
    const Target *target = place ? pointers_exact(place) : NULL;
    if (!target || spawn.event->place->uses_parameter || target->object->kind == OBJECT_HEAP) {
        return NULL;
    }
    vec_each(event, &spawn.context->outline->events) {
        const Term *stored = (*event)->kind == EVENT_WRITE ? (*event)->value : NULL;
        if (stored && stored->kind == TERM_LOAD && stored->left == spawn.event->place) {
            return NULL;
        }
    }
    return target;
}

// Whether `spawn` puts its handle in the element that the first turn of an earlier loop filled.
static bool reuses_element(Point spawn, Point earlier) {
    const Term *place = spawn.event->place;
    const Term *filled = earlier.event->place;
    return spawn.context == earlier.context && place && place->kind == TERM_ELEMENT &&
           filled->kind == TERM_ELEMENT && place->left->symbol == filled->left->symbol &&
           place->right->kind == TERM_CONSTANT &&
           counter_starts_at(filled->right, place->right->number);
}

static const Phase *after_spawn(Phases *phases, Point spawn, const Phase *before) {
    const Target *place = sole_place(spawn);
    begin_draft(phases, phases->initial);
    vec_each(thread, &phases->threads->items) {
        const Pointers *other = (*thread)->spawn.event ? handle_place((*thread)->spawn) : NULL;
        if (other && !(*thread)->is_lazy &&
            ((place && pointers_exact(other) == place) ||
             reuses_element(spawn, (*thread)->spawn)) &&
            bits_has(phase_threads(before, PHASE_RUNNING), (*thread)->index)) {
            bits_add(drafted(phases, PHASE_LOST), (*thread)->index);
        }
    }
    ContextVec callees = context_callees(spawn.context, spawn.event);
    vec_each(callee, &callees) {
        uint32_t index = threads_started(phases->threads, spawn, *callee)->index;
        bits_add(drafted(phases, PHASE_STARTED), index);
        bits_add(drafted(phases, PHASE_RUNNING), index);
    }
    return sequence(phases, before, end_draft(phases));
}

// The elements of an array share their contents, so where the handle was put tells them apart.
static bool is_other_element(const Pointers *joined, const Pointers *place) {
    const Target *left = joined ? pointers_exact(joined) : NULL;
    const Target *right = place ? pointers_exact(place) : NULL;
    return left && right && left->object == right->object && left != right;
}

// Joins that are written out one by one end with the last element.
static bool is_last_element(const Term *address) {
    address = term_without_fields(address);
    if (address->kind != TERM_ELEMENT || address->right->kind != TERM_CONSTANT) {
        return false;
    }
    const Term *array = address->left;
    while (array->kind == TERM_ELEMENT) {
        array = array->left;
    }
    return array->pointee && array->pointee->kind == TYPE_ARRAY &&
           array->pointee->length == (uint64_t)address->right->number + 1;
}

static void draft_join(Phases *phases, Point join) {
    const Term *handle = join.event->value;
    const Pointers *handles = context_value(join.context, handle);
    const Pointers *from =
        handle->kind == TERM_LOAD ? context_value(join.context, handle->left) : NULL;
    for (uint32_t i = 0; i < handles->count; i++) {
        vec_each(thread, &phases->threads->of_handle[handles->targets[i]->object->index]) {
            if (is_other_element(from, handle_place((*thread)->spawn))) {
                continue;
            }
            bits_add(drafted(phases, PHASE_TOUCHED), (*thread)->index);
            bits_add(drafted(phases, PHASE_JOINED), (*thread)->index);
            if (from && is_last_element(handle->left)) {
                bits_add(drafted(phases, PHASE_DRAINED), (*thread)->index);
            }
        }
    }
}

static bool matters(void *self, Point point) {
    (void)self;
    return point.event->kind == EVENT_SPAWN || point.event->kind == EVENT_JOIN;
}

static uint32_t step(void *self, Point point, const void *state, Ending *endings) {
    Phases *phases = self;
    const Event *event = point.event;
    if (event->kind == EVENT_SPAWN) {
        bool is_checked = event->result && event->result->tests;
        return endings_of_attempt(event, state, after_spawn(phases, point, state), is_checked,
                                  endings);
    }
    begin_draft(phases, phases->initial);
    draft_join(phases, point);
    return endings_of_attempt(event, state, sequence(phases, state, end_draft(phases)),
                              event_has_trait(event, TRAIT_MAY_FAIL), endings);
}

static const void *call(void *self, Point point, const void *state, const Context *callee,
                        const void *effect) {
    Phases *phases = self;
    (void)point;
    (void)callee;
    begin_draft(phases, effect);
    bits_add_all(drafted(phases, PHASE_DISMISSED), drafted(phases, PHASE_TOUCHED),
                 phases->threads->items.count);
    return sequence(phases, state, end_draft(phases));
}

// Adds to the draft's PHASE_TOUCHED all that the block may join.
static void draft_joins_in(Phases *phases, const Summaries *known, const Context *context,
                           uint32_t block) {
    const OutlineBlock *outlined = &context->outline->blocks[block];
    for (uint32_t i = outlined->first_event; i < outlined->end_event; i++) {
        const Event *event = context->outline->events.items[i];
        ContextVec callees =
            event->kind == EVENT_CALL ? context_callees(context, event) : (ContextVec){0};
        if (event->kind == EVENT_JOIN) {
            draft_join(phases, (Point){context, event});
        }
        vec_each(callee, &callees) {
            vec_each(exit, &known->items[(*callee)->index].exits) {
                bits_add_all(drafted(phases, PHASE_TOUCHED),
                             phase_threads(exit->state, PHASE_TOUCHED),
                             phases->threads->items.count);
            }
        }
    }
}

static const Phase *effect_of_leaving(Phases *phases, const Summaries *known,
                                      const Context *context, const Loop *loop) {
    void **slot = memo_slot(phases->arena, &phases->loop_effects, context->index, loop->index);
    if (*slot) {
        return *slot;
    }
    const Outline *outline = context->outline;
    begin_draft(phases, phases->initial);
    for (uint32_t i = loop->header; i < outline->graph.block_count; i++) {
        if (context->is_live[i] && loop_contains(loop, &outline->graph.blocks[i])) {
            draft_joins_in(phases, known, context, i);
        }
    }
    vec_each(thread, &phases->threads->items) {
        uint32_t index = (*thread)->index;
        Point spawn = (*thread)->spawn;
        bits_remove(drafted(phases, PHASE_JOINED), index);
        if (bits_has(drafted(phases, PHASE_TOUCHED), index) &&
            !loop_falls_short(outline, loop, spawn.context->outline,
                              event_loop(spawn.context->outline, spawn.event))) {
            bits_add(drafted(phases, PHASE_DRAINED), index);
        }
        bits_remove(drafted(phases, PHASE_TOUCHED), index);
    }
    return *slot = (void *)end_draft(phases);
}

// `if (started) pthread_join(...)` passes over only a thread that is not running.
static const Phase *effect_of_bypassing(Phases *phases, const Summaries *known,
                                        const Context *context, uint32_t block, uint32_t bypassed) {
    Term *condition = context->outline->blocks[block].operand;
    begin_draft(phases, phases->initial);
    if (condition && term_is_setting(term_as_test(condition).subject)) {
        draft_joins_in(phases, known, context, bypassed);
        bits_add_all(drafted(phases, PHASE_JOINED), drafted(phases, PHASE_TOUCHED),
                     phases->threads->items.count);
    }
    return end_draft(phases);
}

static const void *follow(void *self, const Summaries *known, const Context *context,
                          uint32_t block, uint32_t successor, const void *state) {
    const FlowBlock *blocks = context->outline->graph.blocks;
    const FlowBlock *target = &blocks[blocks[block].successors.items[successor].target];
    for (const Loop *loop = blocks[block].loop; loop && !loop_contains(loop, target);
         loop = loop->parent) {
        state = sequence(self, state, effect_of_leaving(self, known, context, loop));
    }
    uint32_t bypassed = bypassed_block(context->outline, block, successor);
    return bypassed
               ? sequence(self, state, effect_of_bypassing(self, known, context, block, bypassed))
               : state;
}

static const void *merge(void *self, const void *left, const void *right) {
    return phases_merge(self, left, right);
}

// Paths are kept apart only by what still runs.
static bool are_alike(const void *left, const void *right) {
    size_t size = ((const Phase *)left)->words * sizeof(uint64_t);
    return !memcmp(phase_threads(left, PHASE_RUNNING), phase_threads(right, PHASE_RUNNING), size) &&
           !memcmp(phase_threads(left, PHASE_JOINED), phase_threads(right, PHASE_JOINED), size);
}

Phases *phases_compute(Arena *arena, const Contexts *contexts, const Threads *threads) {
    Phases *phases = arena_new(arena, Phases);
    Phase header = {bits_words(threads->items.count)};
    *phases = (Phases){arena, contexts, threads, .draft = arena_alloc(arena, size_of(&header))};
    phases->draft->words = header.words;
    phases->lazy = bits_create(arena, threads->items.count);
    vec_each(thread, &threads->items) {
        if ((*thread)->is_lazy) {
            bits_add(phases->lazy, (*thread)->index);
        }
    }
    phases->initial = end_draft(phases);
    Property property = {phases, phases->initial, matters, step, call, follow, merge, are_alike};
    phases->summaries = paths_summarise(arena, contexts, &property);
    return phases;
}

const Phase *phases_initial(const Phases *phases) {
    return phases->initial;
}

const Phase *phases_before(Phases *phases, const Phase *on_entry, Point point) {
    const Phase *effect = summaries_before(&phases->summaries, point);
    return effect ? sequence(phases, on_entry, effect) : NULL;
}

const Phase *phases_final(Phases *phases, const Thread *thread) {
    const Summary *summary = &phases->summaries.items[thread->entries.items[0]->index];
    const Phase *final = summary->before ? NULL : phases->initial;
    vec_each(exit, &summary->exits) {
        final = final ? phases_merge(phases, final, exit->state) : exit->state;
    }
    return final;
}

void phase_print(const Phase *phase, const Threads *threads, FILE *out) {
    const char *separator = "";
    fputc('{', out);
    vec_each(thread, &threads->items) {
        uint32_t index = (*thread)->index;
        bool runs = bits_has(phase_threads(phase, PHASE_RUNNING), index);
        if (runs || bits_has(phase_threads(phase, PHASE_JOINED), index) ||
            bits_has(phase_threads(phase, PHASE_DRAINED), index)) {
            fprintf(out, "%s%s#%u %s", separator, thread_name(*thread), index,
                    runs ? "running" : "joined");
            separator = ", ";
        }
    }
    fputc('}', out);
}

void phases_dump(const Phases *phases, FILE *out) {
    vec_each(context, &phases->contexts->items) {
        vec_each(exit, &phases->summaries.items[(*context)->index].exits) {
            context_print(*context, out);
            fputs(" leaves ", out);
            phase_print(exit->state, phases->threads, out);
            fputc('\n', out);
        }
    }
}
