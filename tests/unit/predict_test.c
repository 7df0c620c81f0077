// Prediction against brute force, on seeded random traces: a witness is found exactly where some
// reordering has the race.
#include "witness/predict/predict.h"

#include "base/hash.h"
#include "tests/support/support.h"
#include "witness/predict/checker.h"
#include "witness/predict/closure.h"

enum {
    THREADS = 3,
    OPERATIONS = 6,
    VARIABLES = 2,
    LOCKS = 2,
    LONGEST_THREAD = OPERATIONS + LOCKS,
#ifdef __SANITIZE_ADDRESS__
    ROUNDS = 40, // Z3 is several times slower on the sanitizer's allocator.
#else
    ROUNDS = 150,
#endif
};

typedef struct {
    WireKind kind;
    unsigned object;
    uint64_t value; // Written, or seen in the recorded run.
    uint32_t site;
} Operation;

typedef struct {
    unsigned next[THREADS];
    uint64_t memory[VARIABLES];
    bool is_held[LOCKS];
} State;

typedef struct {
    uint64_t random;
    Operation code[THREADS][LONGEST_THREAD];
    unsigned length[THREADS];
    Trace trace;
    IntMap visited, races;
} Sample;

static unsigned pick(Sample *sample, unsigned count) {
    sample->random = hash_combine(sample->random, 1);
    return (unsigned)(sample->random % count);
}

// Locks nest in rising order, so no run deadlocks.
static void write_thread(Sample *sample, unsigned thread, bool repeats_values) {
    Operation *next = sample->code[thread];
    unsigned held[LOCKS];
    unsigned depth = 0;
    for (unsigned i = 0; i < OPERATIONS || depth; i++, next++) {
        unsigned choice = i < OPERATIONS ? pick(sample, 6) : 0;
        unsigned lock = pick(sample, LOCKS);
        if (choice == 0 && depth) {
            *next = (Operation){EVENT_UNLOCK, held[--depth]};
        } else if (choice <= 2 && (!depth || held[depth - 1] < lock)) {
            *next = (Operation){EVENT_LOCK, held[depth++] = lock};
        } else {
            *next = (Operation){pick(sample, 2) ? EVENT_READ : EVENT_WRITE, pick(sample, VARIABLES),
                                repeats_values ? pick(sample, 2) : sample->trace.sites.count};
        }
        next->site = sample->trace.sites.count;
        vec_push(test_arena(), &sample->trace.sites, (TraceSite){0});
    }
    sample->length[thread] = (unsigned)(next - sample->code[thread]);
}

static Operation *next_of(Sample *sample, const State *state, unsigned thread) {
    return state->next[thread] < sample->length[thread] ? &sample->code[thread][state->next[thread]]
                                                        : NULL;
}

static void apply(State *state, unsigned thread, const Operation *operation) {
    state->next[thread]++;
    if (operation->kind == EVENT_WRITE) {
        state->memory[operation->object] = operation->value;
    } else if (operation->kind != EVENT_READ) {
        state->is_held[operation->object] = operation->kind == EVENT_LOCK;
    }
}

static void add_event(Sample *sample, Event event) {
    vec_push(test_arena(), &sample->trace.events, event);
}

static void record_run(Sample *sample) {
    static const char *const names[THREADS] = {"main", "main.1", "main.2"};
    unsigned left = 0;
    for (unsigned thread = 0; thread < THREADS; thread++) {
        vec_push(test_arena(), &sample->trace.threads, (TraceThread){names[thread]});
        if (thread) {
            add_event(sample, (Event){.object = thread, .kind = EVENT_CREATE});
        }
        add_event(sample, (Event){.thread = thread, .kind = EVENT_START});
        left += sample->length[thread];
    }
    State state = {0};
    for (unsigned thread = 0; left; thread = pick(sample, 3) ? thread : pick(sample, THREADS)) {
        Operation *operation = next_of(sample, &state, thread);
        if (!operation || (operation->kind == EVENT_LOCK && state.is_held[operation->object])) {
            continue;
        }
        bool is_access = wire_is_access(operation->kind);
        uint64_t before = is_access ? state.memory[operation->object] : 0;
        operation->value = operation->kind == EVENT_READ ? before : operation->value;
        add_event(sample, (Event){(is_access ? 0x100 : 0x200) + 8 * operation->object,
                                  is_access ? 4 : 0, before, .thread = thread,
                                  .site = operation->site, .kind = (uint8_t)operation->kind});
        apply(&state, thread, operation);
        left--;
    }
}

static uint64_t race_key(uint32_t site, uint32_t other) {
    return site < other ? pair_key(site, other) : pair_key(other, site);
}

static void explore(Sample *sample, const State *state) {
    uint64_t key = hash_bytes(state->next, sizeof state->next,
                              hash_bytes(state->memory, sizeof state->memory, 0));
    if (int_map_get(&sample->visited, key, NULL)) {
        return;
    }
    int_map_put(test_arena(), &sample->visited, key, true);
    for (unsigned thread = 0; thread < THREADS; thread++) {
        const Operation *own = next_of(sample, state, thread);
        for (unsigned other = 0; own && other < thread; other++) {
            const Operation *theirs = next_of(sample, state, other);
            if (theirs && wire_is_access(own->kind) && wire_is_access(theirs->kind) &&
                own->object == theirs->object && wire_kinds_race(own->kind, theirs->kind)) {
                int_map_put(test_arena(), &sample->races, race_key(own->site, theirs->site), true);
            }
        }
        if (own && (own->kind == EVENT_READ   ? state->memory[own->object] == own->value
                    : own->kind == EVENT_LOCK ? !state->is_held[own->object]
                                              : true)) {
            State after = *state;
            apply(&after, thread, own);
            explore(sample, &after);
        }
    }
}

typedef struct {
    unsigned real, predicted, closed, refused;
} Counts;

static void compare(uint64_t seed, bool repeats_values, Counts *counts) {
    Sample sample = {seed};
    vec_push(test_arena(), &sample.trace.sites, (TraceSite){0});
    for (unsigned thread = 0; thread < THREADS; thread++) {
        write_thread(&sample, thread, repeats_values);
    }
    record_run(&sample);
    explore(&sample, &(State){0});
    counts->real += sample.races.count;

    const Model *model = model_build(test_arena(), &sample.trace);
    Suspects suspects = suspects_find(test_arena(), model);
    vec_each(suspect, &suspects.list) {
        const Goal *goal = &suspect->goals[0];
        bool is_real = int_map_get(&sample.races,
                                   race_key(model->nodes.items[goal->targets[0]].event->site,
                                            model->nodes.items[goal->targets[1]].event->site),
                                   NULL);
        Prediction prediction = {suspect, EFFORT_AIMED};
        predict(test_arena(), model, &prediction);
        Slice slice;
        bool is_closed = closure_find(test_arena(), model, goal, &slice);
        cr_assert_eq(prediction.rejected_count, 0, "seed %llu", (unsigned long long)seed);
        cr_assert(is_real || (prediction.verdict != VERDICT_FOUND && !is_closed),
                  "seed %llu: a false witness", (unsigned long long)seed);
        cr_assert(!is_closed || !witness_check(model, RULE_DATA_RACE, goal, &slice.open));
        if (prediction.verdict == VERDICT_FOUND) {
            IndexVec cut_short = prediction.witness.order;
            cut_short.count--;
            cr_assert(witness_check(model, RULE_DATA_RACE, goal, &cut_short));
        }
        counts->predicted += prediction.verdict == VERDICT_FOUND;
        counts->refused += prediction.verdict == VERDICT_IMPOSSIBLE;
        counts->closed += is_closed;
    }
}

static Counts compare_many(bool repeats_values) {
    Counts counts = {0};
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        compare(seed, repeats_values, &counts);
    }
    cr_assert_gt(counts.refused, 0);
    cr_assert_gt(counts.predicted, counts.closed);
    return counts;
}

Test(predict, finds_every_race_when_each_write_has_its_own_value) {
    Counts counts = compare_many(false);
    cr_assert_eq(counts.predicted, counts.real, "%u of %u", counts.predicted, counts.real);
}

// The value of a write that nothing touches afterwards is not in the trace.
Test(predict, finds_nearly_every_race_when_values_repeat) {
    Counts counts = compare_many(true);
    cr_assert_geq(counts.predicted * 100, counts.real * 95, "%u of %u", counts.predicted,
                  counts.real);
}
