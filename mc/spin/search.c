// Most searches are over before an optimising compiler would be, so a quick verifier goes first.
// Depth-first search can then lose itself among the last few steps of a large program, so short
// runs in random orders come next, and only then the whole search, compiled for speed.
#include "mc/spin/search.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/pool.h"

enum {
    FIRST_DEPTH = 50000,
    DEPTH_GROWTH = 8,
    BYTES_A_LEVEL = 200, // Of depth, about, beside the state.
    QUICK_STATES = 50000,
    GLANCE_STATES = 10000,
    PATIENCE = 10000,
    FEW_FAULTS = 24,
    MANY_FAULTS = 500,
    PROBES = 16,
    FRUITLESS_PROBES = 64, // In a row, of a program that is known to have faults.
    PROBED_FAULTS = 250,   // Each costs a run of its own, and probes find the same ones again.
    PROBE_STATES = 1000,
    SWARM_RUNS = 8, // For each worker.
    SWARM_STATES = 1000000,
    LARGEST_VECTOR = 1 << 24,
};

typedef struct {
    Arena *arena;
    ModelFolder *folder;
    const SearchOptions *options;
    SearchResult *result;
    bool is_impatient; // It stops soon after a fault.
} Search;

static void add_fault(Search *search, Trail trail, ModelEvent fault) {
    SearchResult *result = search->result;
    if (fault_kind(&fault) >= LIMIT_UNMODELLED) {
        vec_push(search->arena, &result->limits, fault);
        return;
    }
    Counterexample example = {trail, fault};
    example.finding = counterexample_describe(search->arena, search->folder->model, &example,
                                              search->options->formula);
    if (report_suppresses(search->options->report, &example.finding)) {
        result->hidden_faults++;
    } else {
        vec_push(search->arena, &result->faults, example);
    }
}

// The faults that a trail was written for are in its last step.
static void take_trail(Search *search, const Trail *trail) {
    if (trail->cycle_start != NO_CYCLE) {
        add_fault(search, *trail, (ModelEvent){DID_FAULT, .value = MODEL_CYCLE});
        return;
    }
    bool has_fault = false;
    for (uint32_t i = trail->events.count; i-- && trail->events.items[i].did != DID_RESUME;) {
        ModelEvent fault = trail->events.items[i];
        if (fault.did == DID_FAULT) {
            Trail cut = *trail;
            cut.events.count = fault_kind(&fault) == MODEL_INVARIANT ? cut.events.count : i;
            add_fault(search, cut, fault);
            has_fault = true;
        }
    }
    if (!has_fault) {
        add_fault(search, *trail, (ModelEvent){DID_FAULT, .value = LIMIT_GUESS});
    }
}

void search_take_trail(Arena *arena, const Model *model, const SearchOptions *options,
                       const Trail *trail, SearchResult *result) {
    take_trail(&(Search){arena, &(ModelFolder){arena, model}, options, result}, trail);
}

static void take_run(Search *search, const PanResult *run) {
    SearchResult *result = search->result;
    result->runs++;
    result->is_frozen = run->is_frozen;
    result->is_stale |= run->is_stale;
    result->cache_hits += run->cache_hits;
    vec_append(search->arena, &result->traffic, &run->traffic);
    vec_append(search->arena, &result->wrong_guesses, &run->wrong_guesses);
    vec_each(trail, &run->trails) {
        take_trail(search, trail);
    }
    if (run->figures.states >= result->figures.states || run->end == PAN_COMPLETE) {
        result->figures = run->figures;
    }
}

static bool must_start_again(const SearchResult *result) {
    return result->wrong_guesses.count || result->is_stale;
}

static double seconds_left(const Search *search) {
    double left = search->options->deadline - clock_seconds();
    return left > 0.001 ? left : 0.001;
}

static PanSpec spec_for(const Search *search, const char *executable, uint64_t states,
                        unsigned table_bits) {
    return (PanSpec){executable,
                     search->result->depth,
                     table_bits,
                     .most_faults = search->is_impatient ? FEW_FAULTS : MANY_FAULTS,
                     .states = states,
                     .patience = search->is_impatient ? PATIENCE : UINT32_MAX,
                     .megabytes = search->options->megabytes,
                     .seconds = seconds_left(search),
                     .progress = search->options->progress,
                     .peers = search->options->peers};
}

// Leaves `*executable` NULL if the time ran out.
static bool build(Search *search, VerifierKind kind, const char **executable, Error *error) {
    bool is_late = false;
    progress_update(search->options->progress, "compiling the verifier");
    *executable = verifier_build(search->folder, kind, seconds_left(search) + 1, &is_late, error);
    search->result->end = is_late ? PAN_OUT_OF_TIME : search->result->end;
    return *executable || is_late;
}

// Returns whether another run could get further.
static bool adapt(Search *search, const PanResult *run) {
    SearchResult *result = search->result;
    if (run->end == PAN_VECTOR_TOO_SMALL && search->folder->vector_size < LARGEST_VECTOR) {
        search->folder->vector_size *= 8;
        return true;
    }
    if (result->faults.count || must_start_again(result)) {
        return false;
    }
    if (run->end == PAN_OUT_OF_PATIENCE && search->is_impatient) {
        search->is_impatient = false; // What it stopped for was no finding.
        return true;
    }
    bool can_deepen =
        result->depth * DEPTH_GROWTH * BYTES_A_LEVEL >> 20 < search->options->megabytes;
    if (run->end == PAN_TOO_DEEP && can_deepen) {
        result->depth *= DEPTH_GROWTH;
        return true;
    }
    return false;
}

static bool run_adapting(Search *search, VerifierKind kind, uint64_t states, unsigned table_bits,
                         Error *error) {
    PanResult run = {0};
    do {
        const char *executable = NULL;
        if (!build(search, kind, &executable, error) || !executable) {
            return search->result->end == PAN_OUT_OF_TIME;
        }
        PanSpec spec = spec_for(search, executable, states, table_bits);
        spec.skips_trails = search->options->kind == SEARCH_GLANCE;
        bool done = pan_run(search->arena, search->folder, &spec, &run, error);
        interrupt_deliver();
        if (!done) {
            return false;
        }
        take_run(search, &run);
        search->result->end = run.end;
    } while (search->options->kind != SEARCH_GLANCE && adapt(search, &run));
    return true;
}

typedef struct {
    const ModelFolder *folder;
    PanSpec spec;
    Arena *arena;
    PanResult result;
    Error error;
    bool is_done;
} Member;

static void run_member(void *context, size_t index) {
    Member *member = &((Member *)context)[index];
    member->is_done =
        pan_run(member->arena, member->folder, &member->spec, &member->result, &member->error);
}

static uint32_t count_causes(const Search *search) {
    Interner causes = {0};
    vec_each(fault, &search->result->faults) {
        intern_string(
            search->arena, &causes,
            arena_printf(search->arena, "%d %s", fault->finding.rule, fault->finding.subject));
    }
    return causes.count;
}

static uint32_t seed_of_member(const SearchOptions *options, unsigned member) {
    uint32_t shards = options->shard_count ? options->shard_count : 1;
    return options->seed % 1000000 * 1000 + member * shards + options->shard + 1;
}

// Runs are taken in the order of their seeds, so the result does not depend on the workers.
static bool run_swarm(Search *search, VerifierKind kind, unsigned runs, uint64_t states,
                      Error *error) {
    const SearchOptions *options = search->options;
    SearchResult *result = search->result;
    const char *executable = NULL;
    if (!build(search, kind, &executable, error) || !executable) {
        return result->end == PAN_OUT_OF_TIME;
    }
    uint32_t known = 0;
    Member *members = arena_array(search->arena, Member, options->workers);
    bool is_settled = false;
    for (unsigned first = 0; first < runs && !is_settled && clock_seconds() < options->deadline;
         first += options->workers) {
        unsigned count = runs - first < options->workers ? runs - first : options->workers;
        for (unsigned i = 0; i < count; i++) {
            members[i] =
                (Member){search->folder,
                         spec_for(search, executable, states, kind == VERIFIER_SWARM ? 27 : 14),
                         arena_create()};
            members[i].spec.seed = seed_of_member(options, first + i);
            members[i].spec.megabytes = options->megabytes / count + 1;
            arena_adopt(search->arena, members[i].arena);
        }
        pool_run(options->workers, count, run_member, members);
        interrupt_deliver();
        for (unsigned i = 0; i < count && !is_settled; i++) {
            if (!members[i].is_done) {
                *error = members[i].error;
                return false;
            }
            take_run(search, &members[i].result);
            if (count_causes(search) > known) {
                known = count_causes(search);
                runs = first + i + 1 + (kind == VERIFIER_RANDOM ? FRUITLESS_PROBES : 0);
            }
            is_settled = must_start_again(result) || first + i + 1 >= runs ||
                         result->faults.count > PROBED_FAULTS;
        }
    }
    return true;
}

static bool is_open(const SearchResult *result) {
    return result->end != PAN_COMPLETE && result->end != PAN_OUT_OF_TIME &&
           !must_start_again(result);
}

// The bits of a bitstate table that fill half of the memory.
static unsigned bitstate_bits(uint64_t megabytes) {
    unsigned bits = 22;
    for (; bits < 32 && megabytes > 1; megabytes /= 2) {
        bits++;
    }
    return bits;
}

bool search_model(Arena *arena, ModelFolder *folder, const SearchOptions *options,
                  SearchResult *result, Error *error) {
    *result = (SearchResult){.depth = FIRST_DEPTH, .is_exhaustive = true};
    Search search = {arena, folder, options, result, true};
    if (options->kind == SEARCH_BREADTH_FIRST && folder->model->checks_cycles) {
        return fail(error, "--search bfs can't find cycles, so it takes no --liveness, and no "
                           "formula but `[] condition`");
    }
    // The other kinds are slow to compile, so the guesses are tried with the quick verifier first.
    bool is_glance = options->kind != SEARCH_DEPTH_FIRST;
    SearchOptions first = *options;
    first.kind = is_glance ? SEARCH_GLANCE : options->kind;
    search.options = &first;
    bool done =
        run_adapting(&search, VERIFIER_QUICK, is_glance ? GLANCE_STATES : QUICK_STATES, 16, error);
    search.options = options;
    if (!done || must_start_again(result) || options->kind == SEARCH_GLANCE) {
        return done;
    }
    if (is_glance) {
        *result = (SearchResult){.depth = FIRST_DEPTH,
                                 .is_exhaustive = options->kind == SEARCH_BREADTH_FIRST};
    }
    switch (options->kind) {
    case SEARCH_BREADTH_FIRST:
        return run_adapting(&search, VERIFIER_BREADTH_FIRST, 0, 20, error);
    case SEARCH_BITSTATE:
        return run_adapting(&search, VERIFIER_BITSTATE, 0, bitstate_bits(options->megabytes),
                            error);
    case SEARCH_SWARM:
        result->depth *= DEPTH_GROWTH;
        return run_swarm(&search, VERIFIER_SWARM, SWARM_RUNS * options->workers, SWARM_STATES,
                         error);
    default:
        break;
    }
    if (is_open(result) && !run_swarm(&search, VERIFIER_RANDOM, PROBES, PROBE_STATES, error)) {
        return false;
    }
    if (!is_open(result) || result->faults.count) {
        return true;
    }
    result->depth *= result->depth == FIRST_DEPTH ? DEPTH_GROWTH : 1;
    return run_adapting(&search, VERIFIER_FAST, 0, 22, error);
}
