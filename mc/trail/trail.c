#include "mc/trail/trail.h"

#include <string.h>

#include "base/hash.h"
#include "base/text.h"

static bool has_valid_value(const ModelEvent *event) {
    switch (event->did) {
    case DID_CREATE:
    case DID_JOIN:
        return (uint32_t)event->value < MOST_THREADS;
    case DID_FAULT:
        return event->value >= 0;
    case DID_FARE:
        return NET_WAY_KIND((uint32_t)event->value) < WAY_KINDS;
    default:
        return true;
    }
}

bool event_parse(const Model *model, const char *line, ModelEvent *event) {
    long numbers[4] = {0};
    if (!starts_with(line, "@ ")) {
        return false;
    }
    char *next = (char *)line + 1;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        numbers[i] = strtol(next, &next, 10);
    }
    *event =
        (ModelEvent){(int)numbers[0], (uint32_t)numbers[1], (uint32_t)numbers[2], (int)numbers[3]};
    if (event->did == DID_LAUNCH && (uint32_t)event->value >= model->process_names.count) {
        return false;
    }
    event->text = event->did == DID_LAUNCH ? model->process_names.items[event->value] : next + 1;
    return *next == (event->did == DID_NETWORK ? '\t' : '\n') && event->did > 0 &&
           event->did < DID_LIMIT && event->thread < MOST_THREADS && has_valid_value(event) &&
           event->site < (event->did == DID_OBSERVE ? model->observed.count : model->sites.count);
}

const char *event_words(Arena *arena, const ModelEvent *event) {
    size_t length = strcspn(event->text, "\n");
    return length ? arena_strndup(arena, event->text, length) : NULL;
}

Trail trail_parse(Arena *arena, const Model *model, const char *output) {
    Trail trail = {.cycle_start = NO_CYCLE};
    for (const char *line = output; line; line = next_line(line)) {
        ModelEvent event;
        if (event_parse(model, line, &event)) {
            vec_push(arena, &trail.events, event);
        } else if (starts_with(line + strspn(line, " "), "<<<<<START OF CYCLE")) {
            trail.cycle_start = trail.events.count;
        }
    }
    return trail;
}

TrailThread *standing_thread(Standing *standing, uint32_t thread) {
    while (standing->threads.count <= thread) {
        vec_push(standing->arena, &standing->threads, (TrailThread){"main"});
    }
    return &standing->threads.items[thread];
}

static void release(TrailThread *thread, int lock) {
    for (uint32_t i = thread->holds.count; i--;) {
        if (thread->holds.items[i].value == lock) {
            memmove(&thread->holds.items[i], &thread->holds.items[i + 1],
                    (--thread->holds.count - i) * sizeof(ModelEvent));
            return;
        }
    }
}

void standing_take(Standing *standing, const ModelEvent *event, const ModelEvent *before) {
    Arena *arena = standing->arena;
    TrailThread *thread = standing_thread(standing, event->thread);
    switch (event->did) {
    case DID_CREATE: {
        const char *name = arena_printf(arena, "%s.%u", thread->name, ++thread->children);
        TrailThread child = {name, event->site, .process = thread->process};
        *standing_thread(standing, (uint32_t)event->value) = child;
        break;
    }
    case DID_LAUNCH:
        *standing_thread(standing, (uint32_t)event->value) = (TrailThread){
            arena_printf(arena, "%s/main", event->text), .process = (uint32_t)event->value};
        break;
    case DID_EXIT:
        vec_each(other, &standing->threads) {
            other->has_ended |= other->process == thread->process;
        }
        break;
    case DID_IDLE:
        thread->is_idle = true;
        break;
    case DID_START:
        thread->start_site = event->site;
        break;
    case DID_END:
        thread->has_ended = true;
        break;
    case DID_CALL:
        vec_push(arena, &thread->calls, event->site);
        break;
    case DID_RETURN:
        thread->calls.count -= thread->calls.count > 0;
        break;
    case DID_LOCK:
    case DID_READ_LOCK:
        vec_push(arena, &thread->holds, *event);
        break;
    case DID_UNLOCK:
        release(thread, event->value);
        break;
    case DID_FAIL:
        if (before && (before->did == DID_LOCK || before->did == DID_READ_LOCK)) {
            release(thread, before->value);
        }
        break;
    case DID_PAUSE:
    case DID_STAND:
        thread->pause = *event;
        break;
    default:
        break;
    }
}

Standing standing_after(Arena *arena, const Trail *trail, uint32_t count) {
    Standing standing = {arena};
    standing_thread(&standing, 0);
    for (uint32_t i = 0; i < count; i++) {
        standing_take(&standing, &trail->events.items[i], i ? &trail->events.items[i - 1] : NULL);
    }
    return standing;
}

CallPlace standing_place(Standing *standing, const ModelEvent *event) {
    const IndexVec *calls = &standing_thread(standing, event->thread)->calls;
    CallPlace place = {event->site, calls->count > 1 ? vec_last(calls) : event->site};
    vec_each(call, calls) {
        place.path = hash_combine(place.path, *call);
    }
    return place;
}
