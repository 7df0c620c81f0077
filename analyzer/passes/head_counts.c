#include "analyzer/passes/head_counts.h"

typedef struct {
    int64_t rise, fall; // The constant steps, or 0 if there is none.
    const Outline *raiser, *lowerer;
    bool is_irregular;  // Has several kinds of rise or of fall.
    bool is_awaited;    // Until it is zero,
    bool has_roll_call; // and until it has some other value.
    bool starts_negative;
    bool is_gated; // Rises only after a test of something else, in the same critical section.
} Counter;

struct HeadCounts {
    Arena *arena;
    const Program *program;
    Memo counters; // By place.
};

// The condition under which a loop goes on, if the value that the event reads decides it.
static bool polls(const Outline *outline, const Event *event, Test *test) {
    const FlowBlock *block = &outline->graph.blocks[event->block];
    Term *condition = outline->blocks[event->block].operand;
    if (event->kind != EVENT_READ || !event->result || !event->result->is_decisive ||
        event->result->pointee || !block->loop || !condition || block->successors.count != 2) {
        return false;
    }
    bool stays[2];
    for (int i = 0; i < 2; i++) {
        stays[i] =
            loop_contains(block->loop, &outline->graph.blocks[block->successors.items[i].target]);
    }
    *test = stays[0] ? term_as_test(condition) : test_negated(term_as_test(condition));
    const Term *subject = test->subject;
    return stays[0] != stays[1] &&
           (subject == event->result ||
            (subject->kind == TERM_OPERATION &&
             (subject->left == event->result || subject->right == event->result)));
}

static bool polls_for_zero(const Outline *outline, const Event *event) {
    Test test;
    return polls(outline, event, &test) && test.subject == event->result && test.constant == 0 &&
           (test.operation == OPERATOR_NOT_EQUAL || test.operation == OPERATOR_GREATER);
}

static bool starts_negative(const Program *program, const Target *target) {
    if (target->object->kind == OBJECT_GLOBAL) {
        vec_each(initial, &program->globals.items[target->object->number].initial) {
            if (initial->offset == target->offset && initial->value.kind == VALUE_INTEGER) {
                return initial->value.integer < 0;
            }
        }
    }
    return false;
}

static bool follows_test(const Outline *outline, const Event *step) {
    for (uint32_t i = step->index; i-- && outline->events.items[i]->kind != EVENT_ACQUIRE;) {
        const Event *read = outline->events.items[i];
        if (read->kind == EVENT_READ && read->result && read->result->is_decisive &&
            read->block != step->block && read->address->symbol != step->address->symbol) {
            return outline_has_role(outline, ROLE_LOCK);
        }
    }
    return false;
}

static void note_step(Counter *counter, const Outline *outline, int64_t step) {
    int64_t *known = step > 0 ? &counter->rise : &counter->fall;
    counter->is_irregular |= *known && *known != step;
    *known = step;
    *(step > 0 ? &counter->raiser : &counter->lowerer) = outline;
}

static void note_event(HeadCounts *counts, Point point) {
    const Outline *outline = point.context->outline;
    int64_t step = event_step(point.event);
    Test test;
    if (!step && !polls(outline, point.event, &test)) {
        return;
    }
    const Target *target = pointers_exact(context_value(point.context, point.event->address));
    if (!target) {
        return;
    }
    void **slot = memo_slot(counts->arena, &counts->counters, KEY(target));
    if (!*slot) {
        Counter first = {.starts_negative = starts_negative(counts->program, target)};
        *slot = arena_copy(counts->arena, &first, sizeof first);
    }
    Counter *counter = *slot;
    if (step) {
        note_step(counter, outline, step);
        counter->is_gated |= step > 0 && follows_test(outline, point.event);
    } else if (polls_for_zero(outline, point.event)) {
        counter->is_awaited = true;
    } else {
        counter->has_roll_call = true;
    }
}

HeadCounts *head_counts_find(Arena *arena, const Contexts *contexts, const Program *program) {
    HeadCounts *counts = arena_new(arena, HeadCounts);
    *counts = (HeadCounts){arena, program};
    vec_each(context, &contexts->items) {
        vec_each(event, &(*context)->outline->events) {
            note_event(counts, (Point){*context, *event});
        }
    }
    return counts;
}

HeadCount head_count_at(const HeadCounts *counts, Point point) {
    if (event_step(point.event) >= 0 && !polls_for_zero(point.context->outline, point.event)) {
        return HEAD_COUNT_NONE;
    }
    const Target *target = pointers_exact(context_value(point.context, point.event->address));
    const Counter *counter = memo_find(&counts->counters, KEY(target));
    if (!counter || !counter->is_awaited || !counter->fall || counter->is_irregular) {
        return HEAD_COUNT_NONE;
    }
    if (counter->starts_negative || (counter->rise && counter->rise + counter->fall < 0)) {
        return HEAD_COUNT_BROKEN;
    }
    // Threads that count themselves in may not have begun, unless someone waits until they have.
    return counter->raiser != counter->lowerer || counter->is_gated || counter->has_roll_call
               ? HEAD_COUNT_SOUND
               : HEAD_COUNT_NONE;
}

bool head_count_is_raised(const HeadCounts *counts, Point point) {
    if (event_step(point.event) <= 0) {
        return false;
    }
    const Target *target = pointers_exact(context_value(point.context, point.event->address));
    const Counter *counter = memo_find(&counts->counters, KEY(target));
    return counter && counter->is_gated && counter->is_awaited && counter->fall &&
           !counter->has_roll_call;
}
