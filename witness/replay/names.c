#include "witness/replay/names.h"

#include <string.h>

#include "base/text.h"

static Location keep_location(const Namer *namer, Location at) {
    at.file = at.file ? arena_strdup(namer->arena, at.file) : NULL;
    return at;
}

Location name_site(const Namer *namer, uint32_t site) {
    return keep_location(namer, trace_site_location(namer->trace, site));
}

const char *name_thread(const Namer *namer, uint64_t thread) {
    const Trace *trace = namer->trace;
    return thread < trace->threads.count
               ? arena_strdup(namer->arena, trace->threads.items[thread].name)
               : "a thread";
}

void name_frames(const Namer *namer, uint32_t site, FrameVec *path) {
    vec_each(frame, &namer->trace->sites.items[site].frames) {
        vec_push(
            namer->arena, path,
            (Frame){arena_strdup(namer->arena, frame->function), keep_location(namer, frame->at)});
    }
}

static const char *static_name(const Namer *namer, uint64_t address, uint64_t size) {
    const TraceModule *owner = NULL;
    vec_each(module, &namer->trace->modules) {
        if (module->base <= address && (!owner || module->base > owner->base)) {
            owner = module;
        }
    }
    return owner && namer->symbols
               ? symbols_data_name(namer->symbols, owner->path, address - owner->base, size)
               : NULL;
}

// All the elements of an array are one cause.
static const char *without_indexes(Arena *arena, const char *name) {
    Text text = {.arena = arena};
    while (*name) {
        if (*name == '[' && strchr(name, ']')) {
            name = strchr(name, ']') + 1;
        } else {
            text_add_char(&text, *name++);
        }
    }
    return text_string(&text);
}

static const SourceUse *find_use(const Namer *namer, const Event *event, const Location *at,
                                 const char *variable) {
    if (!at->file) {
        return NULL;
    }
    if (!wire_touches_memory(event->kind)) {
        return access_index_find(namer->accesses, at, USE_LOCK, 0, variable);
    }
    UseKind kind = event->flags & FLAG_HIDDEN_STATE ? USE_STATE
                   : wire_writes(event->kind)       ? USE_WRITE
                                                    : USE_READ;
    return access_index_find(namer->accesses, at, kind,
                             event->flags & FLAG_NO_VALUE ? 0 : (uint32_t)event->size, variable);
}

Named name_event(const Namer *namer, const Event *event) {
    Named named = {name_site(namer, event->site)};
    bool is_access = wire_touches_memory(event->kind);
    const char *variable = static_name(namer, event->object, is_access ? event->size : 0);
    const SourceUse *use = find_use(namer, event, &named.at, variable);
    if (use) {
        named = (Named){use->at, use->spelling, use->subject};
    }
    // Sources that were found through a binary are read without its macros.
    if (use && variable && same_string(use->spelling, use->subject) &&
        !strstr(variable, use->spelling)) {
        named = (Named){use->at};
    }
    // "*counter" says less than the variable that it leads to.
    bool is_obscure = !named.spelling || (named.spelling[0] == '*' && !named.subject);
    // One spelling, such as `account->lock`, may stand for several locks that a report must tell
    // apart; an access has its line beside it.
    if (variable && (!is_access || is_obscure)) {
        named.spelling = variable;
    }
    if (variable && !named.subject) {
        named.subject = without_indexes(namer->arena, variable);
    }
    return named;
}

bool name_is_critical(const AccessIndex *accesses, const Trace *trace, const Event *event) {
    Location at = trace_site_location(trace, event->site);
    const SourceUse *use = find_use(&(Namer){.accesses = accesses}, event, &at, NULL);
    return use && use->is_critical;
}
