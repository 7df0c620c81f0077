#include "sarif/flows.h"

#include "base/utf8.h"

// GitHub keeps 1,000 steps of a result, and each is in two flows.
enum {
    MOST_STEPS = 500,
    OPENING_STEPS = 100
};

typedef Vec(Step) StepVec;

// A static candidate has no interleaving: its story is the way to each side in turn.
static void add_way_to_side(Arena *arena, StepVec *steps, const Side *side, const char *thread) {
    for (uint32_t i = side->path.count; i > 1; i--) {
        const char *text = arena_printf(arena, "calls `%s`", side->path.items[i - 2].function);
        vec_push(arena, steps, (Step){thread, side->path.items[i - 1].at, text});
    }
    vec_push(arena, steps, (Step){thread, side->at, side_describe(arena, side), .at_fault = true});
}

static StepVec story_of(Arena *arena, const Finding *finding) {
    StepVec steps = {0};
    vec_append(arena, &steps, &finding->steps);
    StringVec threads = {0};
    for (uint32_t i = 0; finding->steps.count == 0 && i < finding->sides.count; i++) {
        const Side *side = &finding->sides.items[i];
        const char *thread = side->thread ? side->thread : "unknown";
        if (strings_contain(&threads, thread)) {
            thread = arena_printf(arena, "%s (%u)", thread, i + 1);
        }
        vec_push(arena, &threads, thread);
        add_way_to_side(arena, &steps, side, thread);
    }
    StepVec placed = {0};
    vec_each(step, &steps) {
        if (step->at.file) {
            vec_push(arena, &placed, *step);
        }
    }
    return placed;
}

// With a NULL `thread`, takes every step.
static void add_thread_flow(SarifPlaces *places, json_object *flows, const StepVec *steps,
                            const char *thread) {
    json_object *flow = json_append_object(flows);
    json_set_string(flow, "id", thread ? utf8_printable(places->arena, thread) : NULL);
    json_object *locations = json_set_array(flow, "locations");
    for (uint32_t i = 0; i < steps->count; i++) {
        const Step *step = &steps->items[i];
        if (thread && !same_string(thread, step->thread)) {
            continue;
        }
        json_object *entry = json_append_object(locations);
        sarif_fill_location(places, json_set_object(entry, "location"), &step->at,
                            arena_printf(places->arena, "Thread %s %s.", step->thread, step->text));
        json_set_number(entry, "executionOrder", i + 1);
        json_set_string(entry, "importance", step->at_fault ? "essential" : "important");
        const char *kind = step->at_fault                       ? "danger"
                           : starts_with(step->text, "locks")   ? "acquire"
                           : starts_with(step->text, "unlocks") ? "release"
                                                                : "call";
        json_set_strings(entry, "kinds", &(StringVec){.items = &kind, .count = 1});
    }
}

// The opening starts the threads, and the fault is at the end.
static uint32_t cut_middle(StepVec *steps) {
    uint32_t excess = steps->count > MOST_STEPS ? steps->count - MOST_STEPS : 0;
    for (uint32_t i = OPENING_STEPS; excess && i < MOST_STEPS; i++) {
        steps->items[i] = steps->items[i + excess];
    }
    steps->count -= excess;
    return excess;
}

bool sarif_add_code_flows(SarifPlaces *places, json_object *result, const Finding *finding) {
    StepVec steps = story_of(places->arena, finding);
    if (steps.count == 0) {
        return true;
    }
    uint32_t cut = cut_middle(&steps);
    json_object *code_flows = json_set_array(result, "codeFlows");
    json_object *story = json_append_object(code_flows);
    const char *title =
        finding->steps.count ? "The interleaving, step by step." : "How each thread gets there.";
    if (cut) {
        title = arena_printf(places->arena, "%s Left out after step %d: %s.", title, OPENING_STEPS,
                             counted(places->arena, cut, "step"));
    }
    sarif_set_message(story, "message", title);
    add_thread_flow(places, json_set_array(story, "threadFlows"), &steps, NULL);

    json_object *by_thread = json_append_object(code_flows);
    sarif_set_message(by_thread, "message", "The same steps, thread by thread.");
    json_object *flows = json_set_array(by_thread, "threadFlows");
    StringVec threads = {0};
    vec_each(step, &steps) {
        if (!strings_contain(&threads, step->thread)) {
            vec_push(places->arena, &threads, step->thread);
            add_thread_flow(places, flows, &steps, step->thread);
        }
    }
    return cut == 0;
}

void sarif_add_stacks(SarifPlaces *places, json_object *result, const Finding *finding) {
    json_object *stacks = NULL;
    for (uint32_t i = 0; i < finding->sides.count; i++) {
        const Side *side = &finding->sides.items[i];
        if (side->path.count == 0) {
            continue;
        }
        stacks = stacks ? stacks : json_set_array(result, "stacks");
        json_object *stack = json_append_object(stacks);
        const char *title = arena_printf(places->arena, "Side %u: thread %s.", i + 1,
                                         side->thread ? side->thread : "unknown");
        sarif_set_message(stack, "message", sarif_inert(places->arena, title));
        json_object *frames = json_set_array(stack, "frames");
        vec_each(frame, &side->path) {
            if (frame->at.file) {
                json_object *location = json_set_object(json_append_object(frames), "location");
                sarif_fill_location(places, location, &frame->at,
                                    arena_printf(places->arena, "In `%s`.", frame->function));
            }
        }
    }
}
