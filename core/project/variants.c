#include "core/project/variants.h"

#include "base/map.h"
#include "base/text.h"

typedef struct {
    Unit unit;
    uint32_t flags; // The number of its set of flags.
    bool has_rival;
} Choice;

size_t variants_choose(Arena *arena, UnitVec *units) {
    Arena *scratch = arena_create();
    Interner files = {0};
    Interner flag_sets = {0};
    IntMap pairs = {0};
    uint32_t *flags_of = arena_array(scratch, uint32_t, units->count);
    uint32_t *users = arena_array(scratch, uint32_t, units->count);
    for (uint32_t i = 0; i < units->count; i++) {
        const Unit *unit = &units->items[i];
        flags_of[i] = intern_string(scratch, &flag_sets, strings_join(scratch, &unit->flags, "\n"));
        uint64_t pair = pair_key(intern_string(scratch, &files, unit->path), flags_of[i]);
        users[flags_of[i]] += int_map_get_or_put(scratch, &pairs, pair, i) == i;
    }
    Choice *choices = arena_array(scratch, Choice, files.count);
    size_t rivalled = 0;
    for (uint32_t i = 0; i < units->count; i++) {
        Choice *choice = &choices[intern_string(scratch, &files, units->items[i].path)];
        uint32_t flags = flags_of[i];
        bool is_rival = choice->unit.path && flags != choice->flags;
        rivalled += is_rival && !choice->has_rival;
        if (!choice->unit.path || users[flags] > users[choice->flags] ||
            (users[flags] == users[choice->flags] && flags < choice->flags)) {
            choice->unit = units->items[i];
            choice->flags = flags;
        }
        choice->has_rival |= is_rival;
    }
    units->count = 0;
    for (uint32_t i = 0; i < files.count; i++) {
        vec_push(arena, units, choices[i].unit);
    }
    arena_destroy(scratch);
    return rivalled;
}
