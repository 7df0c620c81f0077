#include "analyzer/front/link/programs.h"

#include <string.h>

#include "analyzer/front/link/exports.h"
#include "base/text.h"

typedef struct {
    Import import;
    uint32_t user;
} Need;

typedef Vec(Need) NeedVec;

typedef struct {
    Arena *arena;
    const UnitVec *units;
    Exports exports;
    uint32_t main_count;
    bool *is_only_in_mains; // For each name: units define it, and each of them has a `main`.
    bool *is_placed;        // For each unit: some program has it.
    // Of the program that is being gathered.
    ProgramPlan *plan;
    Strength *strengths; // For each name.
    NeedVec needs, choices;
} Planner;

// What speaks for a unit as the one that defines a name, weightiest first.
enum {
    MERIT_CAN_LINK,
    MERIT_NO_CLASH,
    MERIT_STRENGTH,
    MERIT_NEAR_MAIN,
    MERIT_NEAR_USER,
    MERIT_SAME_FLAGS,
    MERIT_LISTED_NEAR,
    MERIT_COUNT
};

typedef struct {
    int64_t of[MERIT_COUNT];
} Merits;

static bool has_more_merit(const Merits *left, const Merits *right) {
    for (int i = 0; i < MERIT_COUNT; i++) {
        if (left->of[i] != right->of[i]) {
            return left->of[i] > right->of[i];
        }
    }
    return false;
}

static int64_t shared_folders(const Unit *left, const Unit *right) {
    int64_t count = 0;
    for (size_t i = 0; left->path[i] && left->path[i] == right->path[i]; i++) {
        count += left->path[i] == '/';
    }
    return count;
}

static bool has_same_flags(const Unit *left, const Unit *right) {
    bool is_same = left->flags.count == right->flags.count;
    for (uint32_t i = 0; is_same && i < left->flags.count; i++) {
        is_same = same_string(left->flags.items[i], right->flags.items[i]);
    }
    return is_same;
}

static Merits nearness(const Planner *planner, uint32_t unit, uint32_t main_unit, uint32_t user) {
    const Unit *units = planner->units->items;
    return (Merits){{
        [MERIT_NEAR_MAIN] = shared_folders(&units[unit], &units[main_unit]),
        [MERIT_NEAR_USER] = shared_folders(&units[unit], &units[user]),
        [MERIT_SAME_FLAGS] = has_same_flags(&units[unit], &units[main_unit]),
        [MERIT_LISTED_NEAR] = -llabs((int64_t)unit - main_unit),
    }};
}

static Merits merits_of(const Planner *planner, const Export *export, uint32_t user) {
    const UnitNames *names = &planner->exports.units[export->unit];
    Merits merits = nearness(planner, export->unit, planner->plan->main_unit, user);
    merits.of[MERIT_CAN_LINK] = merits.of[MERIT_NO_CLASH] = true;
    merits.of[MERIT_STRENGTH] = export->strength;
    vec_each(import, &names->imports) {
        if (!import->is_system && planner->is_only_in_mains[import->name] &&
            !planner->strengths[import->name]) {
            merits.of[MERIT_CAN_LINK] = false;
        }
    }
    vec_each(other, &names->exports) {
        if (other->strength == STRENGTH_STRONG &&
            planner->strengths[other->name] == STRENGTH_STRONG) {
            merits.of[MERIT_NO_CLASH] = false;
        }
    }
    return merits;
}

static void add_member(Planner *planner, uint32_t unit) {
    const UnitNames *names = &planner->exports.units[unit];
    planner->is_placed[unit] = true;
    vec_push(planner->arena, &planner->plan->units, unit);
    vec_each(export, &names->exports) {
        Strength *strength = &planner->strengths[export->name];
        *strength = export->strength > *strength ? export->strength : *strength;
    }
    vec_each(import, &names->imports) {
        // Beside other programs, a definition of a system's function is most likely a test's mock.
        if (!import->is_system || planner->main_count == 1) {
            vec_push(planner->arena, &planner->needs, (Need){*import, unit});
        }
    }
}

// The best unit to meet the need, or NULL. `rivals` counts all that could.
static const Export *find_definer(const Planner *planner, Need need, uint32_t *rivals) {
    Strength present = planner->strengths[need.import.name];
    const Export *best = NULL;
    Merits most = {0};
    vec_each(export, &planner->exports.by_name.items[need.import.name]) {
        if (export->strength <= present || planner->exports.units[export->unit].has_main) {
            continue;
        }
        Merits merits = merits_of(planner, export, need.user);
        // A weak or tentative definition gives way only to a unit that fits the program.
        if (present && !(merits.of[MERIT_CAN_LINK] && merits.of[MERIT_NO_CLASH])) {
            continue;
        }
        ++*rivals;
        if (!best || has_more_merit(&merits, &most)) {
            best = export;
            most = merits;
        }
    }
    return best;
}

// A need that several units could meet waits until the others are met, which often settles it.
static void meet_needs(Planner *planner) {
    while (planner->needs.count || planner->choices.count) {
        bool must_choose = planner->needs.count == 0;
        Need need = must_choose ? vec_pop(&planner->choices) : vec_pop(&planner->needs);
        uint32_t rivals = 0;
        const Export *definer = find_definer(planner, need, &rivals);
        if (rivals > 1 && !must_choose) {
            vec_push(planner->arena, &planner->choices, need);
        } else if (definer) {
            add_member(planner, definer->unit);
        }
    }
}

// Adds to the plan's units all that they need.
static void gather(Planner *planner, ProgramPlan *plan) {
    IndexVec roots = plan->units;
    plan->units = (IndexVec){0};
    planner->plan = plan;
    memset(planner->strengths, 0, planner->exports.by_name.count * sizeof *planner->strengths);
    vec_each(root, &roots) {
        add_member(planner, *root);
    }
    meet_needs(planner);
    vec_sort(&plan->units, compare_indexes);
}

static void find_names_only_in_mains(Planner *planner) {
    for (uint32_t name = 0; name < planner->exports.by_name.count; name++) {
        const ExportVec *exports = &planner->exports.by_name.items[name];
        planner->is_only_in_mains[name] = exports->count > 0;
        vec_each(export, exports) {
            planner->is_only_in_mains[name] &= planner->exports.units[export->unit].has_main;
        }
    }
}

// Nothing need refer to a unit that registers itself, so it goes with the nearest `main`.
static void place_constructors(Planner *planner, ProgramPlanVec *plans) {
    for (uint32_t unit = 0; unit < planner->units->count; unit++) {
        if (planner->is_placed[unit] || !planner->exports.units[unit].has_constructor) {
            continue;
        }
        ProgramPlan *nearest = plans->items;
        vec_each(plan, plans) {
            Merits merits = nearness(planner, unit, plan->main_unit, unit);
            Merits most = nearness(planner, unit, nearest->main_unit, unit);
            nearest = has_more_merit(&merits, &most) ? plan : nearest;
        }
        vec_push(planner->arena, &nearest->units, unit);
        gather(planner, nearest);
    }
}

// Units with no function to enter, such as those that could not be read, join the first program.
static void place_the_rest(Planner *planner, ProgramPlanVec *plans) {
    ProgramPlan library = {.is_library = true};
    bool has_code = false;
    for (uint32_t unit = 0; unit < planner->units->count; unit++) {
        if (!planner->is_placed[unit]) {
            vec_push(planner->arena, &library.units, unit);
            has_code |= planner->exports.units[unit].has_code;
        }
    }
    if (library.units.count && (has_code || plans->count == 0)) {
        library.main_unit = library.units.items[0];
        vec_push(planner->arena, plans, library);
        gather(planner, &vec_last(plans));
    } else if (plans->count) {
        vec_append(planner->arena, &plans->items[0].units, &library.units);
        vec_sort(&plans->items[0].units, compare_indexes);
    }
}

ProgramPlanVec programs_plan(Arena *arena, const UnitVec *units, const Module *modules) {
    Exports exports = exports_list(arena, modules, units->count);
    Planner planner = {
        .arena = arena,
        .units = units,
        .exports = exports,
        .is_only_in_mains = arena_array(arena, bool, exports.by_name.count),
        .is_placed = arena_array(arena, bool, units->count),
        .strengths = arena_array(arena, Strength, exports.by_name.count),
    };
    find_names_only_in_mains(&planner);
    ProgramPlanVec plans = {0};
    for (uint32_t unit = 0; unit < units->count; unit++) {
        if (exports.units[unit].has_main) {
            vec_push(arena, &plans, (ProgramPlan){.main_unit = unit});
            vec_push(arena, &vec_last(&plans).units, unit);
        }
    }
    planner.main_count = plans.count;
    vec_each(plan, &plans) {
        gather(&planner, plan);
    }
    if (plans.count) {
        place_constructors(&planner, &plans);
    }
    place_the_rest(&planner, &plans);
    return plans;
}
