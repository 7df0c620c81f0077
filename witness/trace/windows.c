#include "witness/trace/windows.h"

#include <string.h>

enum {
    WINDOW = 200000
};

typedef struct ThreadPast {
    EventVec open; // Its acquires that are not yet released, and an arrival that has to wait.
    bool is_created, has_started, has_ended;
} ThreadPast;

Windows windows_open(const Trace *trace) {
    Arena *arena = arena_create();
    return (Windows){arena, trace, events_open(trace),
                     .pasts = arena_array(arena, ThreadPast, trace->threads.count)};
}

void windows_close(Windows *windows) {
    events_close(&windows->cursor);
    arena_destroy(windows->arena);
}

static bool close_last(ThreadPast *past, uint64_t object) {
    EventVec *open = &past->open;
    for (uint32_t i = open->count; i--;) {
        if (open->items[i].object == object) {
            memmove(open->items + i, open->items + i + 1, (--open->count - i) * sizeof(Event));
            return true;
        }
    }
    return false;
}

static void retire_arrival(Windows *windows, const Event *arrival) {
    uint64_t waiting = 0;
    for (uint32_t i = 0; i < windows->trace->threads.count; i++) {
        const EventVec *open = &windows->pasts[i].open;
        waiting += open->count && vec_last(open).object == arrival->object;
    }
    for (uint32_t i = 0; waiting >= arrival->value && i < windows->trace->threads.count; i++) {
        close_last(&windows->pasts[i], arrival->object);
    }
}

static void retire(Windows *windows, const Event *event) {
    ThreadPast *past = &windows->pasts[event->thread];
    windows->past_serials += wire_is_sync(event->kind);
    if (!wire_is_sync(event->kind) || event->flags & FLAG_FAILED) {
        return;
    }
    past->has_started = true;
    past->has_ended = event->kind == EVENT_END;
    if (wire_is_acquire(event->kind) || event->kind == EVENT_BARRIER_ARRIVE) {
        vec_push(windows->arena, &past->open, *event);
    }
    if (event->kind == EVENT_CREATE) {
        windows->pasts[event->object].is_created = true;
    } else if (event->kind == EVENT_BARRIER_ARRIVE) {
        retire_arrival(windows, event);
    } else if (event->kind == EVENT_UNLOCK && !close_last(past, event->object)) {
        for (uint32_t i = 0;
             i < windows->trace->threads.count && !close_last(&windows->pasts[i], event->object);
             i++) {
        }
    }
}

static void move_on(Windows *windows) {
    EventVec *recent = &windows->recent;
    uint32_t retired = recent->count > WINDOW_OVERLAP ? recent->count - WINDOW_OVERLAP : 0;
    for (uint32_t i = 0; i < retired; i++) {
        retire(windows, &recent->items[i]);
    }
    vec_reserve(windows->arena, recent, WINDOW);
    recent->count -= retired;
    memmove(recent->items, recent->items + retired, recent->count * sizeof(Event));
    while (recent->count < WINDOW && !windows->is_finished) {
        windows->is_finished = !events_next(&windows->cursor, &recent->items[recent->count]);
        recent->count += !windows->is_finished;
    }
}

static void add_preamble(const Windows *windows, Arena *arena, Trace *window) {
    const Trace *trace = windows->trace;
    window->threads.items =
        arena_copy(arena, trace->threads.items, trace->threads.count * sizeof(TraceThread));
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        const ThreadPast *past = &windows->pasts[i];
        window->threads.items[i].was_created = past->is_created;
        window->threads.items[i].had_ended = past->has_ended;
        if (past->has_started && !past->has_ended) {
            vec_push(arena, &window->events, (Event){.thread = i, .kind = EVENT_START});
            vec_append(arena, &window->events, &past->open);
        }
    }
    window->preamble_count = window->events.count;
}

bool windows_next(Windows *windows, Arena *arena, Trace *window) {
    *window = *windows->trace;
    if (!trace_is_long(windows->trace) || windows->is_finished) {
        return windows->count++ == 0;
    }
    move_on(windows);
    window->events = (EventVec){0};
    add_preamble(windows, arena, window);
    vec_reserve(arena, &window->events, (size_t)window->events.count + windows->recent.count);
    vec_each(recent, &windows->recent) {
        Event *event = &window->events.items[window->events.count++];
        *event = *recent;
        if (event->kind == EVENT_WAKE || event->kind == NOTE_HANDLER) {
            event->value = event->value > windows->past_serials
                               ? event->value - windows->past_serials + window->preamble_count
                               : 0;
        }
    }
    windows->count++;
    return true;
}
