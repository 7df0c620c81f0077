#include "analyzer/passes/threads.h"

static Thread *add_thread(Arena *arena, Threads *threads, ThreadKind kind) {
    Thread *thread = arena_new(arena, Thread);
    *thread = (Thread){kind, threads->items.count};
    vec_push(arena, &threads->items, thread);
    return thread;
}

static ThreadVec *threads_of(const Threads *threads, Point spawn) {
    const Pointers *handle = context_value(spawn.context, spawn.event->value);
    return &threads->of_handle[handle->targets[0]->object->index];
}

const Thread *threads_started(const Threads *threads, Point spawn, const Context *callee) {
    const ThreadVec *started = threads_of(threads, spawn);
    vec_each(thread, started) {
        if ((*thread)->entries.items[0] == callee) {
            return *thread;
        }
    }
    return NULL;
}

static bool is_lazy(const Instance *instance, const Event *spawn) {
    for (; instance && !event_loop(instance->outline, spawn); instance = instance->caller) {
        if (instance->outline->is_first_use[spawn->block]) {
            return true;
        }
        spawn = instance->call;
    }
    return false;
}

static void add_spawned(Arena *arena, Threads *threads, Point spawn) {
    ContextVec callees = context_callees(spawn.context, spawn.event);
    vec_each(callee, &callees) {
        if (!threads_started(threads, spawn, *callee)) {
            bool is_handler = event_has_role(spawn.event, ROLE_SIGNAL);
            Thread *thread =
                add_thread(arena, threads, is_handler ? THREAD_HANDLER : THREAD_SPAWNED);
            ThreadVec *siblings = threads_of(threads, spawn);
            thread->spawn = spawn;
            thread->is_lazy = is_lazy(spawn.context->instance, spawn.event);
            vec_push(arena, &thread->entries, *callee);
            vec_push(arena, siblings, thread);
        }
    }
}

Threads *threads_find(Arena *arena, const EntryVec *entries, const Memory *memory,
                      const Contexts *contexts) {
    Threads *threads = arena_new(arena, Threads);
    threads->of_handle = arena_array(arena, ThreadVec, memory->objects.count);
    Thread *callers = NULL;
    for (uint32_t i = 0; i < entries->count; i++) {
        if (entries->items[i].kind == ENTRY_UNCALLED) {
            continue;
        }
        bool is_exported = entries->items[i].kind == ENTRY_EXPORTED;
        if (is_exported && !callers) {
            callers = add_thread(arena, threads, THREAD_CALLERS);
        }
        Thread *thread = is_exported ? callers : add_thread(arena, threads, THREAD_MAIN);
        vec_push(arena, &thread->entries, contexts->of_entry[i]);
    }
    for (uint32_t i = contexts->items.count; i-- > 0;) {
        const Context *context = contexts->items.items[i];
        vec_each(event, &context->outline->calls) {
            if ((*event)->kind == EVENT_SPAWN) {
                add_spawned(arena, threads, (Point){context, *event});
            }
        }
    }
    return threads;
}

// A wrapper is handed what to run: as a function, or as data for a trampoline.
static bool passes_function(const Event *call) {
    vec_each(argument, &call->arguments) {
        if ((*argument)->kind == TERM_FUNCTION ||
            ((*argument)->pointee && (*argument)->pointee->kind == TYPE_FUNCTION)) {
            return true;
        }
    }
    return false;
}

const char *thread_name(const Thread *thread) {
    if (thread->kind == THREAD_CALLERS) {
        return "caller";
    }
    const Context *entry = thread->entries.items[0];
    const Event *wrapper_call = thread->spawn.event ? thread->spawn.context->instance->call : NULL;
    if (wrapper_call && passes_function(wrapper_call) &&
        thread->spawn.event->address->kind == TERM_FUNCTION) {
        vec_each(event, &entry->outline->calls) {
            ContextVec callees = context_callees(entry, *event);
            if (callees.count == 1 && (*event)->address->kind == TERM_LOAD &&
                !event_loop(entry->outline, *event)) {
                return callees.items[0]->outline->function->name;
            }
        }
    }
    return entry->outline->function->name;
}

Location thread_origin(const Thread *thread) {
    const Event *event = thread->spawn.event;
    if (!event) {
        return (Location){0};
    }
    for (const Instance *instance = thread->spawn.context->instance;
         instance->caller && (passes_function(instance->call) || !event->source);
         instance = instance->caller) {
        event = instance->call;
    }
    return event->source ? event->source->at : (Location){0};
}
