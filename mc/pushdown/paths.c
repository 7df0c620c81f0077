#include "mc/pushdown/paths.h"

#include <assert.h>

static bool meets(const Saturation *saturation, Weight left, Weight right) {
    const Weights *weights = saturation->weights;
    Weight both = weights->meet(weights->context, left, right);
    weights->release(weights->context, both);
    return both != 0;
}

// The first, so that what it came from is older still. NULL if the transition never had any of it.
static const Gain *gain_of(const Saturation *saturation, uint32_t transition, Weight wanted) {
    const GainVec *gains = &saturation->history.items[transition];
    uint32_t low = 0;
    for (uint32_t high = gains->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (meets(saturation, gains->items[middle].total, wanted)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low < gains->count ? &gains->items[low] : NULL;
}

static const Gain *gain_of_top(const Saturation *saturation, const Stack *stack) {
    const Transition *top = &vec_last(stack);
    const Gain *gain = gain_of(saturation, saturation_find(saturation, top), top->weight);
    assert(gain);
    return gain;
}

static void push(const Saturation *saturation, Arena *arena, Stack *stack, uint32_t transition,
                 Weight instance) {
    vec_push(arena, stack, saturation->automaton.transitions.items[transition]);
    vec_last(stack).weight = instance;
}

// Takes off the top, which a call has just begun, and the frame of its caller.
static const Gain *find_caller(const Saturation *saturation, Stack *stack, Weight *wanted) {
    Transition entry = vec_pop(stack);
    const Gain *first = stack->count ? gain_of_top(saturation, stack) : NULL;
    if (first) {
        *wanted = vec_pop(stack).weight;
        return first;
    }
    *wanted = saturation->weights->beneath(saturation->weights->context, entry.weight);
    vec_each(lower, &saturation->leaving.items[entry.to]) {
        const Gain *gain = gain_of(saturation, *lower, *wanted);
        first = gain && (!first || gain->time < first->time) ? gain : first;
    }
    assert(first);
    return first;
}

void path_back(const Saturation *saturation, Arena *arena, Stack *stack, Path *path) {
    const Weights *weights = saturation->weights;
    for (const Gain *gain; (gain = gain_of_top(saturation, stack))->extension.how != GIVEN;) {
        Weight result = 0;
        if (gain->extension.how == BY_ENTRY) {
            gain = find_caller(saturation, stack, &result);
        } else {
            result = vec_pop(stack).weight;
        }
        Extension cause = gain->extension;
        Weight part = weights->meet(weights->context, result, gain->added);
        weights->explain(weights->context, &cause, part);
        weights->release(weights->context, part);
        if (cause.how == BY_RETURN) {
            push(saturation, arena, stack, gain->sources[1], cause.second);
        } else {
            vec_push(arena, path, (PathStep){cause.rule, cause.first, result});
        }
        push(saturation, arena, stack, gain->sources[0], cause.first);
    }
}

void path_forth(const Saturation *saturation, Arena *arena, Stack *stack, Path *path) {
    for (const Gain *gain;
         stack->count && (gain = gain_of_top(saturation, stack))->extension.how != GIVEN;) {
        const Extension *cause = &gain->extension;
        vec_push(arena, path, (PathStep){cause->rule, vec_pop(stack).weight});
        for (uint32_t i = cause->rule->length; i--;) {
            push(saturation, arena, stack, gain->sources[i], i ? cause->second : cause->first);
        }
    }
}

static bool accepts(const Saturation *saturation, Arena *arena, uint32_t state, IndexVec rest,
                    Stack *stack) {
    if (!rest.count) {
        return state == saturation->pushdown->control_count;
    }
    vec_each(index, &saturation->leaving.items[state]) {
        const Transition *transition = &saturation->automaton.transitions.items[*index];
        if (transition->symbol == rest.items[0] &&
            accepts(saturation, arena, transition->to, (IndexVec){rest.items + 1, rest.count - 1},
                    stack)) {
            vec_push(arena, stack, *transition);
            return true;
        }
    }
    return false;
}

bool stack_find(const Saturation *saturation, Arena *arena, uint32_t control, const IndexVec *word,
                Stack *stack) {
    *stack = (Stack){0};
    return accepts(saturation, arena, control, *word, stack);
}
