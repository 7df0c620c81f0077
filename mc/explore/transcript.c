#include "mc/explore/transcript.h"

#include <string.h>

#include "witness/replay/steps.h"
#include "witness/run/encode.h"

void atlas_learn_modules(Atlas *atlas, const Board *board) {
    if (!atlas->trace.sites.count) {
        vec_push(atlas->arena, &atlas->trace.sites, (TraceSite){.module = NONE});
    }
    for (uint32_t i = atlas->trace.modules.count; i < board->module_count && i < BOARD_MODULES;
         i++) {
        const char *path = arena_strndup(atlas->arena, board->modules[i].path,
                                         strnlen(board->modules[i].path, BOARD_PATH));
        vec_push(atlas->arena, &atlas->trace.modules, (TraceModule){path, board->modules[i].base});
        launcher_learn_binary(atlas->launcher, path);
    }
}

uint32_t atlas_site(Atlas *atlas, SiteKey site) {
    Trace *trace = &atlas->trace;
    uint32_t module = (uint32_t)(site >> SITE_MODULE_SHIFT) - 1;
    if (module >= trace->modules.count) {
        return 0;
    }
    uint32_t number = int_map_get_or_put(atlas->arena, &atlas->numbers, site, trace->sites.count);
    if (number == trace->sites.count) {
        uint64_t offset = site - site_key_of(module, 0);
        vec_push(atlas->arena, &trace->sites,
                 (TraceSite){module, offset,
                             symbols_frames(atlas->launcher->symbols,
                                            trace->modules.items[module].path, offset)});
    }
    return number;
}

Location atlas_location(Atlas *atlas, SiteKey site) {
    uint32_t number = atlas_site(atlas, site);
    return trace_site_location(&atlas->trace, number);
}

Event atlas_event(Atlas *atlas, const Entry *entry) {
    bool has_value = entry->size <= sizeof entry->value && !(entry->flags & FLAG_FREE);
    return (Event){entry->object,
                   entry->size,
                   entry->value,
                   .thread = entry->thread,
                   .site = atlas_site(atlas, entry->site),
                   .kind = entry->kind,
                   .flags = entry->flags | (has_value ? 0 : FLAG_NO_VALUE)};
}

static Event stop_of(Atlas *atlas, const Entry *entry) {
    return (Event){entry->kind,    .value = entry->kind == EVENT_USE ? entry->ordinal : 0,
                   entry->ordinal, (uint32_t)entry->sync,
                   entry->thread,  atlas_site(atlas, entry->site),
                   NOTE_STOP};
}

Trace transcribe(Arena *arena, Atlas *atlas, const Journal *journal, uint32_t end) {
    Trace trace = {0};
    StringVec names = journal_thread_names(arena, journal, &atlas->launcher->target);
    vec_reserve(arena, &trace.threads, names.count);
    vec_each(name, &names) {
        vec_push(arena, &trace.threads, (TraceThread){*name});
    }
    for (uint32_t i = 0; i < end; i++) {
        const Entry *entry = &journal->entries[i];
        TraceThread *thread = &trace.threads.items[entry->thread];
        Event event = {.kind = NOTE_TURN};
        if (entry->type == ENTRY_OPERATION) {
            event = atlas_event(atlas, entry);
            event.sync = thread->sync_count;
            thread->sync_count += wire_is_sync(entry->kind);
        } else if (entry->type == ENTRY_STOP || (entry->type == ENTRY_RACE && i + 1 == end)) {
            event = stop_of(atlas, entry);
        }
        if (entry->type == ENTRY_STOP && entry->other_thread < names.count) {
            trace.last_thread = (uint32_t)entry->other_thread;
        }
        vec_push(arena, &trace.events, event);
    }
    trace.modules = atlas->trace.modules;
    trace.sites = atlas->trace.sites;
    return trace;
}

ChoiceVec transcribe_choices(Arena *arena, const Trace *transcript, const Journal *journal) {
    ChoiceVec choices = {0};
    for (uint32_t i = 0; i < transcript->events.count; i++) {
        const Entry *entry = &journal->entries[i];
        if (entry->type != ENTRY_CHOICE || entry->kind == CHOICE_WAITER ||
            (!entry->outcome && entry->kind != CHOICE_CHOOSE && entry->kind != CHOICE_RANDOM)) {
            continue;
        }
        Choice choice = {transcript->threads.items[entry->thread].name, (ChoiceKind)entry->kind,
                         entry->occurrence, entry->outcome};
        if (entry->kind == CHOICE_NETWORK) {
            choice = decode_way(choice.thread, choice.occurrence, (uint32_t)entry->outcome);
        }
        vec_push(arena, &choices, choice);
    }
    return choices;
}

Launch transcribe_launch(Arena *arena, Atlas *atlas, const Journal *journal, uint32_t end) {
    Trace trace = transcribe(arena, atlas, journal, end);
    const Entry *last = end ? &journal->entries[end - 1] : &(Entry){0};
    bool is_whole = end == journal->result.entry_count;
    trace.fault.kind = is_whole && journal->result.fault ? (WireFault)journal->result.fault
                       : last->type == ENTRY_RACE        ? FAULT_RACE
                       : last->type == ENTRY_MISUSE      ? FAULT_LOCK_MISUSE
                                                         : 0;
    Launch launch = {steps_taken(arena, &trace),
                     .choices = transcribe_choices(arena, &trace, journal),
                     .expected = trace.fault.kind};
    if (trace.fault.kind == FAULT_RACE) {
        launch.watched[0] = atlas_location(atlas, last->site);
        launch.watched[1] = atlas_location(atlas, last->other_site);
    }
    return launch;
}
