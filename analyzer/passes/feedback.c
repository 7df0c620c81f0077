#include "analyzer/passes/feedback.h"

#include "base/text.h"

static bool is_call(const Event *event) {
    return (event->kind == EVENT_CALL || event->kind == EVENT_SPAWN) && event->address;
}

static bool is_pointer_call(const Event *event) {
    return is_call(event) && event->address->kind != TERM_FUNCTION && event->source &&
           !event->is_guess && (event->kind == EVENT_SPAWN || !event->library);
}

static void attach(Arena *arena, const Outlines *outlines, Event *call, const PointerCall *seen) {
    if (!location_same_line(&call->source->at, &seen->at)) {
        return;
    }
    for (uint32_t i = 0; i < outlines->count; i++) {
        if (outlines->items[i] && same_string(outlines->items[i]->function->name, seen->callee)) {
            vec_push(arena, &call->seen_callees, i);
        }
    }
}

void feedback_attach_calls(Arena *arena, const Outlines *outlines, const PointerCallVec *seen) {
    for (uint32_t i = 0; seen->count && i < outlines->count; i++) {
        for (uint32_t j = 0; outlines->items[i] && j < outlines->items[i]->events.count; j++) {
            Event *event = outlines->items[i]->events.items[j];
            for (uint32_t k = 0; is_pointer_call(event) && k < seen->count; k++) {
                attach(arena, outlines, event, &seen->items[k]);
            }
        }
    }
}

typedef struct {
    Arena *arena, *scratch;
    const Analysis *analysis;
    Feedback *feedback;
    bool *is_exposed; // By object.
    Interner lines, calls;
    LocationVec places; // By line.
    Vec(bool) is_shared;
} Lister;

static Location keep(const Lister *lister, const Location *at) {
    return (Location){arena_strdup(lister->arena, at->file), at->line};
}

static void expose(Lister *lister, const Pointers *pointers) {
    for (uint32_t i = 0; i < pointers->count; i++) {
        const Object *object = pointers->targets[i]->object;
        lister->is_exposed[(object->storage ? object->storage : object)->index] = true;
    }
}

static void add_known_call(Lister *lister, const Event *call, const char *callee) {
    const Location *at = &call->source->at;
    uint32_t count = lister->calls.count;
    if (at->file && intern_string(lister->scratch, &lister->calls,
                                  arena_printf(lister->scratch, "%u %s %s", at->line,
                                               callee ? callee : "", at->file)) == count) {
        vec_push(
            lister->arena, &lister->feedback->known_calls,
            (PointerCall){keep(lister, at), callee ? arena_strdup(lister->arena, callee) : NULL});
    }
}

static void look_at_call(Lister *lister, const Instance *instance, const Event *call) {
    const PointsTo *points_to = lister->analysis->points_to;
    const Pointers *functions = points_to_value(points_to, instance, call->address);
    uint32_t followed = pointers_are_vague(functions) ? 0 : UINT32_MAX;
    for (uint32_t i = 0; i < functions->count; i++) {
        const Object *function = functions->targets[i]->object;
        const Outline *callee = function->kind == OBJECT_FUNCTION
                                    ? lister->analysis->outlines->items[function->number]
                                    : NULL;
        uint32_t taken = callee ? callee->parameters.count : 0;
        followed = taken < followed ? taken : followed;
        if (is_pointer_call(call)) {
            add_known_call(lister, call, function->name);
        }
    }
    if (is_pointer_call(call)) {
        add_known_call(lister, call, NULL);
    }
    for (uint32_t i = followed; i < call->arguments.count; i++) {
        if (call->arguments.items[i]) {
            expose(lister, points_to_value(points_to, instance, call->arguments.items[i]));
        }
    }
}

static void find_exposed(Lister *lister) {
    const PointsTo *points_to = lister->analysis->points_to;
    vec_each(instance, &points_to->instances) {
        vec_each(item, &(*instance)->outline->events) {
            const Event *event = *item;
            if (is_call(event)) {
                look_at_call(lister, *instance, event);
            } else if (event->is_guess && event->address) {
                expose(lister, points_to_value(points_to, *instance, event->address));
            } else if (event->value) {
                expose(lister, points_to_value(points_to, *instance, event->value));
            }
        }
    }
}

static bool is_local(const Lister *lister, const Pointers *pointers) {
    for (uint32_t i = 0; i < pointers->count; i++) {
        const Object *object = pointers->targets[i]->object;
        object = object->storage ? object->storage : object;
        if ((object->kind != OBJECT_LOCAL && object->kind != OBJECT_HEAP) ||
            lister->analysis->escapes[object->index] || lister->is_exposed[object->index]) {
            return false;
        }
    }
    return !pointers_are_vague(pointers);
}

// Anyone may call a function whose address is taken, with anything.
static void look_at_accesses(Lister *lister, const Instance *instance) {
    vec_each(item, &instance->outline->events) {
        const Event *event = *item;
        if (!event_is_access(event) || !event->source || !event->source->at.file ||
            !event->address) {
            continue;
        }
        const Location *at = &event->source->at;
        bool is_shared =
            (instance->outline->function->is_address_taken && event->address->uses_parameter) ||
            !is_local(lister,
                      points_to_value(lister->analysis->points_to, instance, event->address));
        for (uint32_t line = at->line; line == at->line || line <= at->end_line; line++) {
            uint32_t id = intern_string(lister->scratch, &lister->lines,
                                        arena_printf(lister->scratch, "%u %s", line, at->file));
            if (id == lister->places.count) {
                vec_push(lister->scratch, &lister->places, (Location){at->file, line});
                vec_push(lister->scratch, &lister->is_shared, false);
            }
            lister->is_shared.items[id] |= is_shared;
        }
    }
}

void feedback_list(Arena *arena, const Analysis *analysis, Feedback *feedback) {
    Arena *scratch = arena_create();
    const PointsTo *points_to = analysis->points_to;
    Lister lister = {arena, scratch, analysis, feedback,
                     arena_array(scratch, bool, points_to->memory->objects.count)};
    vec_reserve(scratch, &lister.is_shared, 1);
    find_exposed(&lister);
    for (uint32_t i = 0; !points_to->unresolved_calls.count && i < points_to->instances.count;
         i++) {
        look_at_accesses(&lister, points_to->instances.items[i]);
    }
    for (uint32_t i = 0; i < lister.places.count; i++) {
        if (!lister.is_shared.items[i]) {
            vec_push(arena, &feedback->local_lines, keep(&lister, &lister.places.items[i]));
        }
    }
    arena_destroy(scratch);
}
