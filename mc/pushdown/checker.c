#include "mc/pushdown/checker.h"

#include "base/clock.h"
#include "base/pool.h"
#include "mc/pushdown/search.h"

typedef struct {
    Arena *arena;
    const Program *program;
    const PushdownOptions *options;
    const Claim *claim;
    Experience experience;
    PushdownResult *result;
} Checker;

static void run_search(void *context) {
    Search *search = context;
    search->weights = relations_open(&search->relations);
    search_add_rules(search);
    search_contexts(search);
    if (search->claim && !search->result->faults.count && !search_is_too_small(search)) {
        search_formula(search);
    }
}

static void measure(const System *system, const Coding *codings, PushdownResult *result) {
    for (uint32_t i = 0; i < system->variables.count; i++) {
        result->variables += codings[i].bits > 0;
        result->bits += codings[i].bits;
        result->widest = codings[i].bits > result->widest ? codings[i].bits : result->widest;
    }
}

// Returns whether the search has shown that its system was too small.
static bool search_once(Checker *checker, Arena *arena, PushdownResult *result) {
    const PushdownOptions *options = checker->options;
    System *system =
        system_extract(arena, checker->program, &options->system, &checker->experience);
    uint32_t slots = 0;
    Search *search = arena_new(arena, Search);
    *search = (Search){arena,
                       system,
                       options,
                       checker->claim,
                       result,
                       {arena, system, order_variables(arena, system, &slots)},
                       {&search->encoding, &checker->experience}};
    *result = (PushdownResult){.system = system};
    measure(system, search->encoding.codings, result);
    DiagramsEnd end =
        dd_run(slots * COPY_COUNT, (DiagramsBudget){options->megabytes, options->deadline},
               run_search, search, &result->nodes);
    arena_destroy(search->relations.scratch);
    vec_each(scratch, &search->scratches) {
        arena_destroy(*scratch);
    }
    bool is_small = search_is_too_small(search);
    bool stops =
        result->faults.count && (is_small ? !options->finds_all : system->strands.count > 1);
    result->was_made = search->relations.was_made;
    result->end =
        end == DD_OUT_OF_NODES ? PUSHDOWN_OUT_OF_NODES
        : end == DD_OUT_OF_TIME || (is_small && !stops && clock_seconds() > options->deadline)
            ? PUSHDOWN_OUT_OF_TIME
        : stops ? PUSHDOWN_STOPPED
                : result->end;
    return is_small && result->end <= PUSHDOWN_BOUNDED;
}

// A search that is abandoned may have found less than the one before.
static void check(void *context, size_t index) {
    (void)index;
    Checker *checker = context;
    PushdownResult *result = checker->result;
    Arena *kept = NULL;
    for (bool goes_on = true; goes_on;) {
        Arena *arena = arena_create();
        PushdownResult own;
        goes_on = search_once(checker, arena, &own);
        own.rounds = result->rounds + 1;
        if (kept && own.end >= PUSHDOWN_OUT_OF_NODES && own.faults.count < result->faults.count) {
            result->end = own.end;
            arena_destroy(arena);
        } else {
            arena_destroy(kept);
            kept = arena;
            *result = own;
        }
    }
    arena_adopt(checker->arena, kept);
}

bool pushdown_check(Arena *arena, const Program *program, const PushdownOptions *options,
                    PushdownResult *result, Error *error) {
    Claim claim;
    const Formula *formula = options->system.formula;
    if (formula && !claim_translate(arena, formula, &claim, error)) {
        return false;
    }
    Checker checker = {arena, program, options, formula ? &claim : NULL, {arena}, result};
    *result = (PushdownResult){0};
    pool_run(1, 1, check, &checker); // For the pool's large stack.
    return true;
}
