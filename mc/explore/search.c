#include "mc/explore/search.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/strays.h"
#include "mc/explore/listener.h"
#include "mc/explore/sightings.h"
#include "mc/explore/stem.h"
#include "mc/explore/tree_picture.h"

enum {
    LONGEST_ROUND = 2048,
    LONGEST_OBSERVED_ROUND = 64, // Whose journals are all kept.
    STUDIED_ROUNDS = 40,
    FIRST_MOST_TURNS = 100000,
    FEWEST_MOST_TURNS = 5000,
    HEADROOM = 20,           // How many times longer than the longest so far a run may be.
    LEAST_PATIENCE = 10,     // In seconds.
    LONGEST_LANE_RUN = 1000, // In turns. Past that, the portfolio's DPOR would get nowhere.
    MOST_HANGS = 3,
    FAULTY_SHARE = 4, // One run in so many has allocations fail, for candidates on error paths.
};

typedef struct {
    const ExploreOptions *options;
    Prover *prover;
    Arena *arena;
    Orders bounds;
    Knowledge knowledge;
    Crew crew;
    Lane lane;
    uint64_t lane_version;
    RunTally tally;
    uint64_t planned; // Runs, including those that a lane did not need.
    unsigned rounds;
    Sightings sightings;
    bool has_candidates;
    Listener listener;
    Lookout lookout;
    TreePicture picture;
} Search;

static bool is_observed(const Search *search) {
    return search->listener.process.pid || search->lookout.variables.count ||
           search->options->draws;
}

// What a systematic search has seen counts only while runs have the same decisions and answers.
static uint64_t version_of(const Search *search) {
    PeerCache *peers = search->options->peers;
    return pair_key(search->knowledge.version + 1, peers ? peer_cache_revision(peers) : 0);
}

static void renew_lane(Search *search) {
    const ExploreOptions *options = search->options;
    Lane *lane = &search->lane;
    if (!options->strategy &&
        (search->knowledge.longest_run > LONGEST_LANE_RUN ||
         search->tally.unseen & UNSEEN_THREADS || search->tally.by_ending[ENDING_CUT] ||
         search->bounds.hashes_states || options->shard)) {
        *lane = (Lane){0};
    }
    if (!lane->strategy || search->lane_version == version_of(search)) {
        return;
    }
    search->lane_version = version_of(search);
    lane->tree = (Tree){lane->tree.arena,
                        .uses_sleep_sets = lane->strategy->uses_sleep_sets,
                        .bound = options->depth ? UINT32_MAX : 0,
                        .depth = options->depth,
                        .shard = options->shard,
                        .shard_count = options->strategy ? options->shard_count : 1};
    lane->is_open = search->tally.is_lane_whole = true;
    tree_picture_start(&search->picture, &search->crew.stem.steps);
}

static Run plan_run(Search *search) {
    const ExploreOptions *options = search->options;
    uint64_t number = search->planned++;
    const Strategy *strategy =
        options->strategy ? options->strategy : strategy_in_portfolio(number, search->lane.is_open);
    Orders bounds = search->bounds;
    uint64_t seed = hash_combine(hash_combine(options->seed + 1, options->shard), number);
    bounds.allocations |= search->has_candidates && (strategy->go_on || number % FAULTY_SHARE == 1);
    return (Run){strategy_prepare(strategy, &search->knowledge, &bounds, seed),
                 is_observed(search)};
}

static bool has_found_enough(const Search *search) {
    vec_each(finding, &search->prover->report->findings) {
        if (finding->evidence != EVIDENCE_CANDIDATE &&
            search->options->until >> finding->rule & 1) {
            return true;
        }
    }
    return false;
}

static bool show_to_observers(Search *search, const Run *run, bool *is_skipped, Error *error) {
    const Journal *journal = run->journal;
    Atlas *atlas = &search->knowledge.atlas;
    if (search->lookout.variables.count || search->options->draws) {
        Arena *scratch = arena_create();
        Trace trace = transcribe(scratch, atlas, journal, journal->result.entry_count);
        Namer namer = prover_namer(search->prover, scratch, &trace);
        lookout_take(&search->lookout, &namer, &search->knowledge, journal);
        if (search->options->draws) {
            tree_picture_add(&search->picture, &namer, journal);
        }
        arena_destroy(scratch);
    }
    return !search->listener.process.pid ||
           listener_tell_run(&search->listener, journal, search->tally.runs,
                             run->trial.strategy->name, is_skipped, error);
}

static bool take_run(Search *search, const Run *run, bool is_studied, Error *error) {
    Knowledge *knowledge = &search->knowledge;
    if (run->is_barren && run->result.ending != ENDING_TIMED_OUT &&
        (search->tally.most_threads > 1 || search->options->is_for_candidates)) {
        search->tally.end = SEARCH_UNREPEATABLE;
        return true;
    }
    tally_add(&search->tally, run);
    knowledge->has_ended |= run->result.ending == ENDING_EXIT || run->result.has_exited;
    if (run->result.ending != ENDING_CUT && run->result.turn_count > knowledge->longest_run) {
        knowledge->longest_run = run->result.turn_count;
    }
    bool is_skipped = false;
    if (is_observed(search) && !show_to_observers(search, run, &is_skipped, error)) {
        return false;
    }
    vec_each(lesson, &run->lessons) {
        bool is_settled = !is_skipped || !lesson_is_sighting(lesson);
        if (!is_settled || search->tally.end ||
            int_map_get(&knowledge->learnt, lesson->key, NULL)) {
            continue;
        }
        if (!lesson_is_sighting(lesson)) {
            knowledge_learn(knowledge, run->journal, lesson);
            is_studied = true;
        } else if (!sightings_take(&search->sightings, &(Sighting){*run->journal, *lesson},
                                   &is_settled, error)) {
            return false;
        }
        if (search->sightings.needs_shared_state) {
            search->tally.end = SEARCH_NEEDS_SHARED_STATE;
        }
        if (is_settled) {
            int_map_put(search->arena, &knowledge->learnt, lesson->key, 0);
        }
    }
    if (is_studied) {
        knowledge_study(knowledge, run->journal);
    }
    if (!search->tally.end && run->journal && has_found_enough(search)) {
        search->tally.end = SEARCH_FOUND;
    }
    return true;
}

static SearchEnd find_end(const Search *search) {
    const ExploreOptions *options = search->options;
    const RunTally *tally = &search->tally;
    bool is_lane_over = search->lane.strategy && !search->lane.is_open &&
                        search->lane_version == version_of(search);
    if (interrupt_shelve()) {
        return SEARCH_INTERRUPTED;
    }
    if (search->crew.is_gone) {
        return SEARCH_LOST_PROGRAM;
    }
    if (is_lane_over &&
        (options->strategy || tally_proves(tally, &search->lane, &search->knowledge))) {
        return SEARCH_SAW_ALL;
    }
    if (tally->runs >= options->runs) {
        return SEARCH_MADE_ALL_RUNS;
    }
    if (clock_seconds() > search->crew.deadline) {
        return options->is_time_a_budget ? SEARCH_SPENT : SEARCH_TIMED_OUT;
    }
    return tally->by_ending[ENDING_TIMED_OUT] >= MOST_HANGS          ? SEARCH_HUNG
           : options->most_work && tally->work >= options->most_work ? SEARCH_SPENT
                                                                     : SEARCH_GOES_ON;
}

// A program that has never ended likely never does, and is then followed only for a while.
static void adapt_limits(Search *search, double seconds, size_t runs) {
    uint64_t turns = (uint64_t)HEADROOM * search->knowledge.longest_run;
    if (!search->options->bounds.most_turns) {
        search->bounds.most_turns = turns < FEWEST_MOST_TURNS ? FEWEST_MOST_TURNS
                                    : turns > BOARD_TURNS     ? BOARD_TURNS
                                                              : (uint32_t)turns;
    }
    if (search->rounds == 1) {
        search->crew.patience = LEAST_PATIENCE + HEADROOM * seconds / (double)runs;
    }
}

// Copies that run side by side would get in each other's way outside, as at a fixed port.
static unsigned workers_for(const Search *search, size_t runs) {
    const ExploreOptions *options = search->options;
    bool is_alone =
        !search->rounds || options->peers || search->crew.runners.items[0].needs_solitude ||
        search->tally.unseen & UNSEEN_OUTSIDE || (options->strategy && options->strategy->go_on);
    return is_alone ? 1 : runs < search->prover->workers ? (unsigned)runs : search->prover->workers;
}

static bool run_round(Search *search, Error *error) {
    RunTally *tally = &search->tally;
    uint64_t count = 1 + tally->runs / 4;
    uint64_t longest = is_observed(search) ? LONGEST_OBSERVED_ROUND : LONGEST_ROUND;
    count = count < longest ? count : longest;
    count =
        count < search->options->runs - tally->runs ? count : search->options->runs - tally->runs;
    if (!crew_hire(&search->crew, workers_for(search, count), error)) {
        return false;
    }
    renew_lane(search);
    Arena *arena = arena_create();
    Run *runs = arena_array(arena, Run, count);
    for (size_t i = 0; i < count; i++) {
        runs[i] = plan_run(search);
    }
    bool studies_first = search->rounds++ < STUDIED_ROUNDS;
    runs[0].is_studied |= studies_first;
    double start = clock_seconds();
    crew_run_round(&search->crew, arena, runs, count, &search->lane);
    double seconds = clock_seconds() - start;
    interrupt_shelve();
    bool done = !search->options->peers || peer_cache_check(search->options->peers, error);
    for (size_t i = 0; i < count && done && !tally->end; i++) {
        done = !runs[i].is_made || take_run(search, &runs[i], studies_first && i == 0, error);
    }
    arena_destroy(arena);
    tally->unreplayed = search->sightings.unreplayed;
    adapt_limits(search, seconds, count);
    tally->end = tally->end ? tally->end : find_end(search);
    progress_update(search->prover->progress, "explored %s, with %s",
                    counted(search->arena, tally->runs, "schedule"),
                    counted(search->arena, search->prover->report->findings.count, "finding"));
    return done;
}

static void aim_at_candidates(Search *search) {
    vec_each(finding, &search->prover->report->findings) {
        if (finding->evidence == EVIDENCE_CONFIRMED || finding->confidence == CONFIDENCE_LOW) {
            continue;
        }
        search->has_candidates |= finding->evidence == EVIDENCE_CANDIDATE;
        for (uint32_t i = 0; i < finding_place_count(finding); i++) {
            vec_push(search->arena, &search->knowledge.aims.suspects,
                     finding_place(finding, i)->at);
        }
    }
}

static bool begin(Search *search, Error *error) {
    const ExploreOptions *options = search->options;
    if (options->is_for_candidates) {
        aim_at_candidates(search);
    }
    if (!crew_hire(&search->crew, 1, error)) {
        return false;
    }
    if (options->cuts_stem) {
        Launch stem = stem_cut(&search->crew, search->prover, &search->bounds, &search->lookout,
                               &options->suspects);
        crew_dismiss(&search->crew);
        search->crew.stem = stem;
    }
    if (options->listener.count) {
        if (!listener_start(search->prover, &search->knowledge.atlas, &options->listener,
                            &search->listener, error)) {
            return false;
        }
        listener_tell_start(&search->listener,
                            options->strategy ? options->strategy->name : "portfolio",
                            options->seed);
    }
    return true;
}

static void conclude(Search *search, Exploration *result) {
    const ExploreOptions *options = search->options;
    Report *report = search->prover->report;
    const Atlas *atlas = &search->knowledge.atlas;
    search->tally.has_stem = search->crew.stem.steps.count > 0;
    search->tally.untried = search->sightings.untried;
    if (search->lane_version != version_of(search)) {
        search->lane = (Lane){0};
    }
    *result = (Exploration){search->tally,
                            tally_verdict(report->arena, &search->tally, options->strategy,
                                          &search->lane, &search->knowledge, &search->bounds)};
    for (uint32_t site = 1; site < atlas->trace.sites.count; site++) {
        vec_push(report->arena, &result->reached, trace_site_location(&atlas->trace, site));
    }
    if (search->tally.end == SEARCH_NEEDS_SHARED_STATE) {
        return;
    }
    tally_warn(&search->tally, &search->bounds,
               options->is_for_candidates ? NOTICE_WARNING : NOTICE_SKIPPED, report);
    lookout_report(&search->lookout, report);
    if (options->draws) {
        vec_push(report->arena, &report->graphs, tree_picture_finish(&search->picture));
    }
}

bool explore(Prover *prover, const ExploreOptions *options, Exploration *result, Error *error) {
    Arena *arena = prover->report->arena;
    const Strategy *strategy = options->strategy ? options->strategy : &strategies[STRATEGY_DPOR];
    Search search = {options,
                     prover,
                     arena,
                     options->bounds,
                     .knowledge = {{arena, prover->launcher}, .aims.accesses = prover->accesses},
                     .lane = {strategy->go_on ? strategy : NULL, {arena_create()}},
                     .lookout = {options->watched},
                     .picture = {arena, options->depth}};
    Arena *lane_arena = search.lane.tree.arena; // A worker's thread grows the tree.
    search.bounds.most_turns =
        search.bounds.most_turns ? search.bounds.most_turns : FIRST_MOST_TURNS;
    search.crew = (Crew){arena,
                         &search.knowledge,
                         options->stem,
                         options->peers ? peer_cache_variable(options->peers) : NULL,
                         .deadline = clock_seconds() + options->seconds,
                         .patience = options->seconds};
    search.sightings.proving =
        (Proving){&search.crew, prover, options->peers, options->is_for_candidates};
    interrupt_hold();
    IndexVec children = strays_expect(arena);
    bool done = begin(&search, error);
    while (done && !search.tally.end) {
        done = run_round(&search, error);
    }
    vec_each(runner, &search.crew.runners) {
        if (search.tally.end == SEARCH_LOST_PROGRAM && !search.tally.loss) {
            search.tally.loss = runner_describe_loss(prover->report->arena, runner);
        }
    }
    crew_dismiss(&search.crew);
    listener_stop(&search.listener, search.tally.runs);
    if (!options->peers) {
        strays_end(arena, &children);
    }
    interrupt_release();
    if (done) {
        conclude(&search, result);
    }
    arena_destroy(lane_arena);
    return done;
}
