#include "analyzer/passes/wrappers.h"

#include "analyzer/passes/terms.h"

// Sizes count terms, with those of the copies that a copy makes in its turn.
enum {
    DEEPEST_WRAPPER = 6,
    DEEPEST_TERM = 6,
    LARGEST_LOCK_WRAPPER = 120,
    LARGEST_ACCESSOR = 24,
    LARGEST_COPY = 1200,
    SMALL_COPY = 150,        // Is copied however many calls it has.
    MOST_COPIED_TERMS = 8000 // For a larger function, over all of its calls.
};

typedef struct {
    const Outlines *outlines;
    Wrapper *wrappers;
    uint32_t *call_counts;
    uint64_t *sizes; // 0 until known.
    int *changed_in; // The last round, from 1, in which more was learned.
} Finder;

static bool is_new_memory(const Finder *finder, const Term *term, int depth) {
    term = term_root(term);
    if (term->kind == TERM_RESULT && term->may_point && term->producer->kind == EVENT_CALL) {
        const Outline *callee = event_callee(finder->outlines, term->producer);
        // An allocator that the program can replace is called through a pointer.
        return callee ? finder->wrappers[callee->index].allocates
                      : term->pointee && term->pointee->kind == TYPE_VOID;
    }
    if (term->kind == TERM_LOAD && term->left->kind == TERM_LOCAL) {
        return term->pointee && term->pointee->kind == TYPE_VOID; // As `posix_memalign` fills it.
    }
    for (uint32_t i = 0; depth > 0 && i < term->inputs.count && i < DEEPEST_TERM; i++) {
        if (is_new_memory(finder, term->inputs.items[i], depth - 1)) {
            return true;
        }
    }
    return term->kind == TERM_ALLOCATION;
}

static uint64_t parameters_in(const Term *term, int depth) {
    if (!term || !term->uses_parameter || depth == 0) {
        return 0;
    }
    if (term->kind == TERM_PARAMETER) {
        return term->number < 64 ? (uint64_t)1 << term->number : 0;
    }
    return term->kind == TERM_OPERATION
               ? parameters_in(term->left, depth - 1) | parameters_in(term->right, depth - 1)
               : 0;
}

static void learn_from_call(const Finder *finder, const Event *call, Wrapper *wrapper) {
    const Outline *callee = event_callee(finder->outlines, call);
    if (!callee) {
        return;
    }
    const Wrapper *inner = &finder->wrappers[callee->index];
    wrapper->spawns |= inner->spawns;
    for (uint32_t i = 0; i < call->arguments.count && i < 64; i++) {
        const Term *argument = call->arguments.items[i];
        wrapper->locks |= inner->locks && argument->uses_parameter;
        if (inner->decisive_parameters >> i & 1 && argument->kind == TERM_PARAMETER) {
            wrapper->decisive_parameters |= parameters_in(argument, 1);
        }
    }
}

static void learn_from_event(const Finder *finder, const Event *event, Wrapper *wrapper) {
    switch (event->kind) {
    case EVENT_CALL:
        learn_from_call(finder, event, wrapper);
        break;
    case EVENT_SPAWN:
        wrapper->spawns |= event_has_role(event, ROLE_SPAWN);
        break;
    case EVENT_JOIN:
        wrapper->locks |= event->value->uses_parameter;
        break;
    case EVENT_ACQUIRE:
    case EVENT_RELEASE:
    case EVENT_AWAIT:
    case EVENT_NOTIFY:
        wrapper->locks |= event->address->uses_parameter;
        break;
    case EVENT_WRITE:
    case EVENT_COPY:
        wrapper->allocates |= event->value && term_root(event->address)->kind == TERM_PARAMETER &&
                              is_new_memory(finder, event->value, 2);
        break;
    default:
        break;
    }
}

static uint64_t parameters_in_indexes(const Outline *outline) {
    uint64_t parameters = 0;
    for (uint32_t i = 0; outline->parameters.count && i < outline->terms.count; i++) {
        const Term *term = outline->terms.items[i];
        if (term->kind == TERM_ELEMENT && term->number > 1) {
            parameters |= parameters_in(term->right, DEEPEST_TERM);
        }
    }
    return parameters;
}

static bool learn(const Finder *finder, const Outline *outline, int round) {
    Wrapper *known = &finder->wrappers[outline->index];
    Wrapper wrapper = *known;
    vec_each(event, &outline->events) {
        learn_from_event(finder, *event, &wrapper);
    }
    for (uint32_t i = 0; i < outline->graph.block_count; i++) {
        const OutlineBlock *block = &outline->blocks[i];
        if (block->operand && block->returns) {
            wrapper.allocates |= is_new_memory(finder, block->operand, 3);
        } else if (block->operand && !outline->graph.blocks[i].loop) {
            wrapper.decisive_parameters |= parameters_in(block->operand, DEEPEST_TERM);
        }
    }
    if (round == 1) {
        wrapper.decisive_parameters |= parameters_in_indexes(outline);
    }
    wrapper.locks &= outline->terms.count <= LARGEST_LOCK_WRAPPER;
    bool changed = wrapper.allocates != known->allocates || wrapper.spawns != known->spawns ||
                   wrapper.locks != known->locks ||
                   wrapper.decisive_parameters != known->decisive_parameters;
    *known = wrapper;
    return changed;
}

static bool has_changed_callee(const Finder *finder, const Outline *outline, int round) {
    vec_each(call, &outline->calls) {
        const Outline *callee = event_callee(finder->outlines, *call);
        if (callee && finder->changed_in[callee->index] >= round - 1) {
            return true;
        }
    }
    return false;
}

static void learn_all(const Finder *finder) {
    bool changed = true;
    for (int round = 1; changed && round <= DEEPEST_WRAPPER; round++) {
        changed = false;
        for (uint32_t i = 0; i < finder->outlines->count; i++) {
            const Outline *outline = finder->outlines->items[i];
            if (outline && (round == 1 || has_changed_callee(finder, outline, round)) &&
                learn(finder, outline, round)) {
                finder->changed_in[i] = round;
                changed = true;
            }
        }
    }
}

static bool is_accessor(const Outline *outline) {
    const Type *result = outline->function->type->target;
    return result && result->kind == TYPE_POINTER && outline->parameters.count > 0 &&
           outline->terms.count <= LARGEST_ACCESSOR;
}

// A function that is still being measured is not yet copied, so recursion is never unfolded.
static void choose_copies(const Finder *finder, const Outline *outline, int depth) {
    Wrapper *wrapper = &finder->wrappers[outline->index];
    uint64_t *size = &finder->sizes[outline->index];
    if (*size || depth == 0 || !(wrapper->allocates || wrapper->spawns || is_accessor(outline))) {
        return;
    }
    *size = outline->terms.count + 1;
    uint64_t total = *size;
    vec_each(event, &outline->calls) {
        const Outline *callee = event_callee(finder->outlines, *event);
        if (callee && (*event)->kind == EVENT_CALL) {
            choose_copies(finder, callee, depth - 1);
            total += finder->wrappers[callee->index].is_copied ? finder->sizes[callee->index] : 0;
        }
    }
    *size = total;
    wrapper->is_copied =
        total <= SMALL_COPY ||
        (total <= LARGEST_COPY && total * finder->call_counts[outline->index] <= MOST_COPIED_TERMS);
}

const Wrapper *wrappers_find(Arena *arena, const Outlines *outlines) {
    Finder finder = {outlines, arena_array(arena, Wrapper, outlines->count),
                     arena_array(arena, uint32_t, outlines->count),
                     arena_array(arena, uint64_t, outlines->count),
                     arena_array(arena, int, outlines->count)};
    learn_all(&finder);
    for (uint32_t i = 0; i < outlines->count; i++) {
        for (uint32_t j = 0; outlines->items[i] && j < outlines->items[i]->calls.count; j++) {
            const Outline *callee = event_callee(outlines, outlines->items[i]->calls.items[j]);
            if (callee) {
                finder.call_counts[callee->index]++;
            }
        }
    }
    for (uint32_t i = 0; i < outlines->count; i++) {
        if (outlines->items[i]) {
            choose_copies(&finder, outlines->items[i], 4 * DEEPEST_WRAPPER);
        }
    }
    return finder.wrappers;
}

void wrappers_dump(const Wrapper *wrappers, const Outlines *outlines, FILE *out) {
    for (uint32_t i = 0; i < outlines->count; i++) {
        const Wrapper *wrapper = &wrappers[i];
        if (wrapper->allocates || wrapper->spawns || wrapper->locks || wrapper->is_copied) {
            fprintf(out, "%s:%s%s%s%s\n", outlines->items[i]->function->name,
                    wrapper->allocates ? " allocates" : "", wrapper->spawns ? " spawns" : "",
                    wrapper->locks ? " locks" : "", wrapper->is_copied ? " copied" : "");
        }
    }
}
