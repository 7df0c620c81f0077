#include "analyzer/passes/entries.h"

#include <string.h>

#include "analyzer/annotations.h"

static bool is_exported(const Outline *outline) {
    const Function *function = outline ? outline->function : NULL;
    return function && function->is_defined && function->linkage == LINKAGE_EXTERNAL &&
           !function->is_system && !function->is_inline_only;
}

static bool is_marked_public(const Outline *outline) {
    const Attribute *mark =
        outline ? attribute_find(&outline->function->attributes, "visibility") : NULL;
    return mark && mark->arguments.count && strstr(mark->arguments.items[0], "default");
}

static void add_uncalled(Arena *arena, const Outlines *outlines, bool has_main, EntryVec *entries) {
    bool is_annotated = program_is_annotated(outlines->program);
    bool *is_called = arena_array(arena, bool, outlines->count);
    for (uint32_t i = 0; i < outlines->count; i++) {
        for (uint32_t j = 0; outlines->items[i] && j < outlines->items[i]->calls.count; j++) {
            const Outline *callee = event_callee(outlines, outlines->items[i]->calls.items[j]);
            if (callee && callee->index != i) {
                is_called[callee->index] = true;
            }
        }
    }
    for (uint32_t i = 0; i < outlines->count; i++) {
        const Outline *outline = is_called[i] && (has_main || !is_marked_public(outlines->items[i]))
                                     ? NULL
                                     : outlines->items[i];
        if (is_exported(outline) && !has_main) {
            vec_push(arena, entries, (Entry){ENTRY_EXPORTED, outline});
        } else if (is_annotated && outline && outline->function->is_defined &&
                   !outline->function->is_system && strcmp(outline->function->name, "main") != 0) {
            vec_push(arena, entries, (Entry){ENTRY_UNCALLED, outline});
        }
    }
}

EntryVec entries_find(Arena *arena, const Outlines *outlines) {
    EntryVec entries = {0};
    bool has_main = false;
    for (uint32_t i = 0; i < outlines->count; i++) {
        const Outline *outline = outlines->items[i];
        if (is_exported(outline) && strcmp(outline->function->name, "main") == 0) {
            has_main = true;
            vec_push(arena, &entries, (Entry){ENTRY_MAIN, outline});
        } else if (outline && attribute_find(&outline->function->attributes, "constructor")) {
            vec_push(arena, &entries, (Entry){ENTRY_CONSTRUCTOR, outline});
        }
    }
    add_uncalled(arena, outlines, has_main, &entries);
    return entries;
}

// Whether the function has the role itself, or through small wrappers.
static bool plays_role(const Outlines *outlines, const Outline *outline, LibraryRole role,
                       int depth) {
    enum {
        DEEPEST_WRAPPER = 2,
        SMALL_WRAPPER = 12 // In events.
    };
    vec_each(event, &outline->events) {
        const Outline *callee = event_callee(outlines, *event);
        if (event_has_role(*event, role) ||
            (callee && depth < DEEPEST_WRAPPER && callee->events.count <= SMALL_WRAPPER &&
             plays_role(outlines, callee, role, depth + 1))) {
            return true;
        }
    }
    return false;
}

EntryVec entries_find_unreached(Arena *arena, const Outlines *outlines, const bool *is_reached) {
    EntryVec entries = {0};
    for (uint32_t i = 0; i < outlines->count; i++) {
        const Outline *outline = is_reached[i] ? NULL : outlines->items[i];
        if (outline && outline->function->is_defined && !outline->function->is_system &&
            (outlines->program->units.count > 1 || outline->function->is_address_taken) &&
            plays_role(outlines, outline, ROLE_LOCK, 0) &&
            plays_role(outlines, outline, ROLE_UNLOCK, 0)) {
            vec_push(arena, &entries, (Entry){ENTRY_EXPORTED, outline});
        }
    }
    return entries;
}
