#include "mc/explore/faults.h"

#include "core/causes.h"
#include "mc/explore/cycles.h"
#include "mc/explore/diagnosis.h"
#include "witness/attempt.h"

enum {
    LONGEST_SHRUNK = 60000 // In turns or their like. A longer run is saved as it is.
};

static bool prove_cycle(Crew *crew, Prover *prover, Arena *arena, const Sighting *sighting,
                        ProofEnd *end, Error *error) {
    Atlas *atlas = &crew->knowledge->atlas;
    Cycle cycle = {sighting->lesson.first, sighting->lesson.end - 1};
    Trace trace = transcribe(arena, atlas, &sighting->journal, cycle.last);
    Namer namer = prover_namer(prover, prover->report->arena, &trace);
    Finding finding = cycle_describe(&namer, &sighting->journal, &cycle);
    const Finding *known = causes_find(&prover->report->findings, &finding);
    if ((known && known->evidence == EVIDENCE_CONFIRMED) ||
        report_suppresses(prover->report, &finding)) {
        return true;
    }
    Script script = cycle_script(arena, &sighting->journal, &cycle);
    Orders orders = sighting_orders(sighting);
    orders.most_turns = script.turns.count;
    Journal pumped = crew_run(crew, &orders, &script);
    Launch launch;
    if (!cycle_launch(arena, atlas, &pumped, &cycle, &launch)) {
        *end = PROOF_UNWANTED; // It only looked like a cycle.
        return true;
    }
    const char *miss = NULL;
    bool done = attempt_cycle(prover, &launch, &finding, &miss, error);
    *end = miss ? PROOF_MISSED : PROOF_CONFIRMED;
    return done;
}

static bool shares_a_side(const Finding *finding, const Finding *other) {
    vec_each(side, &other->sides) {
        if (finding_touches_line(finding, &side->at)) {
            return true;
        }
    }
    return false;
}

// Most programs crash or give up without memory, which no candidate claims.
static bool proves_candidate(const Report *report, const Finding *seen) {
    vec_each(known, &report->findings) {
        if (known->evidence == EVIDENCE_CANDIDATE && known->confidence != CONFIDENCE_LOW &&
            known->rule == seen->rule && shares_a_side(known, seen)) {
            return true;
        }
    }
    return false;
}

// Static analysis may have suspected the cause of what a run has now shown.
static void absorb_candidates(Report *report, const Finding proved) {
    uint32_t kept = 0;
    vec_each(known, &report->findings) {
        bool is_cause = known->rule == RULE_ATOMICITY_VIOLATION ||
                        known->rule == RULE_ORDER_VIOLATION ||
                        (known->rule == proved.rule && proved.rule != RULE_DATA_RACE &&
                         proved.rule != RULE_DEADLOCK);
        if (known->evidence != EVIDENCE_CANDIDATE || !is_cause || proved.rule == RULE_DATA_RACE ||
            !shares_a_side(&proved, known)) {
            report->findings.items[kept++] = *known;
        }
    }
    report->findings.count = kept;
}

static bool has_diagnosis(Rule rule) {
    return rule != RULE_DATA_RACE && rule != RULE_DEADLOCK && rule != RULE_LOCK_MISUSE;
}

// A replay has only the answers that the peers have given so far.
static void save_answers(Launcher *launcher, PeerCache *peers) {
    if (peers) {
        launcher->target.network.cache = peer_cache_save(peers, launcher->arena);
    }
}

static Launch launch_of(Crew *crew, Arena *arena, const Sighting *sighting) {
    return transcribe_launch(arena, &crew->knowledge->atlas, &sighting->journal,
                             sighting->lesson.end);
}

static bool prove_fault(const Proving *proving, Arena *arena, const Sighting *sighting,
                        ProofEnd *end, Error *error) {
    Crew *crew = proving->crew;
    Prover *prover = proving->prover;
    Report *report = prover->report;
    Launch launch = launch_of(crew, arena, sighting);
    Trace trace;
    if (!launch_run(prover->launcher, &launch, arena, &trace, error)) {
        return false;
    }
    // A run that was halted may have left a file, over which the next fails at its start.
    if (!trace.fault.kind || (trace.threads.count < 2 && sighting->journal.thread_count > 1)) {
        *end = PROOF_MISSED;
        return true;
    }
    Finding seen = prover_describe(prover, arena, &trace);
    if (proving->is_for_candidates && sighting_fails_allocation(sighting) &&
        !proves_candidate(report, &seen)) {
        *end = PROOF_UNWANTED;
        return true;
    }
    const Finding *known = causes_find(&report->findings, &seen);
    bool is_known = known && known->evidence == EVIDENCE_CONFIRMED;
    if ((is_known && (known->cause.patterns.count || !has_diagnosis(seen.rule))) ||
        run_work(&sighting->journal.result, sighting->journal.thread_count) > LONGEST_SHRUNK) {
        return prover_take_fault(prover, &launch, &trace, error);
    }
    Sighting simplest = shrink(crew, arena, *sighting);
    Launch simple_launch = launch_of(crew, arena, &simplest);
    const char *miss = NULL;
    save_answers(prover->launcher, proving->peers);
    if (!attempt_fault(prover, &simple_launch, seen.rule, &miss, error) ||
        (!prover_has_confirmed(prover, &trace) &&
         !prover_take_fault(prover, &launch, &trace, error))) {
        return false;
    }
    Finding *proved = causes_find(&report->findings, &seen);
    if (proved && proved->evidence == EVIDENCE_CONFIRMED) {
        if (has_diagnosis(proved->rule) && !proved->cause.patterns.count) {
            diagnose(crew, prover, &simplest, proved);
        }
        absorb_candidates(report, *proved);
    }
    return true;
}

bool faults_prove(const Proving *proving, const Sighting *sighting, ProofEnd *end, Error *error) {
    Arena *arena = arena_create();
    Prover *prover = proving->prover;
    progress_update(prover->progress, "replaying a fault");
    *end = PROOF_CONFIRMED;
    prover->launcher->target.network.must_end = sighting->journal.orders.must_end;
    save_answers(prover->launcher, proving->peers);
    bool done = sighting->lesson.kind == LESSON_CYCLE
                    ? prove_cycle(proving->crew, prover, arena, sighting, end, error)
                    : prove_fault(proving, arena, sighting, end, error);
    arena_destroy(arena);
    return done;
}
