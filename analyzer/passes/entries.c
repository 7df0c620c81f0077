#include "analyzer/passes/entries.h"

#include <string.h>

#include "analyzer/annotations.h"

static bool is_exported(const Outline *outline) {
    const Function *function = outline ? outline->function : NULL;
    return function && function->is_defined && function->linkage == LINKAGE_EXTERNAL &&
           !function->is_system && !function->is_inline_only;
}

static void add_uncalled(Arena *arena, const Outlines *outlines, bool has_main, EntryVec *entries) {
    bool is_annotated = program_is_annotated(outlines->program);
    bool *is_called = arena_array(arena, bool, outlines->count);
    for (uint32_t i = 0; i < outlines->count; i++) {
        for (uint32_t j = 0; outlines->items[i] && j < outlines->items[i]->events.count; j++) {
            const Outline *callee = event_callee(outlines, outlines->items[i]->events.items[j]);
            if (callee && callee->index != i) {
                is_called[callee->index] = true;
            }
        }
    }
    for (uint32_t i = 0; i < outlines->count; i++) {
        const Outline *outline = is_called[i] ? NULL : outlines->items[i];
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
