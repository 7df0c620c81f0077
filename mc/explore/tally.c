#include "mc/explore/tally.h"

#include <inttypes.h>
#include <math.h>
#include <sys/wait.h>

void tally_add(RunTally *tally, const Run *run) {
    const RunResult *result = &run->result;
    tally->runs++;
    tally->restored += result->is_restored;
    tally->turns += result->turn_count;
    tally->work += run_work(result, run->thread_count);
    tally->by_strategy[run->trial.strategy - strategies]++;
    tally->by_ending[result->ending]++;
    tally->unseen |= result->unseen;
    tally->has_succeeded |=
        (result->has_exited && !result->status) || result->ending == ENDING_IDLE;
    if (run->thread_count > tally->most_threads) {
        tally->most_threads = run->thread_count;
    }
    if (result->ending == ENDING_UNSEEN && WIFSIGNALED(result->status)) {
        tally->killing_signal = WTERMSIG(result->status);
    }
    if (run->trial.strategy->go_on &&
        (result->ending == ENDING_UNSEEN || result->ending == ENDING_CUT ||
         result->ending >= ENDING_UNANSWERED)) {
        tally->is_lane_whole = false;
    }
}

static const char *find_gap(const RunTally *tally, const Lane *lane, const Knowledge *knowledge) {
    static const struct {
        uint32_t unseen;
        const char *reason;
    } gaps[] = {
        {UNSEEN_SCRIPT, "the program does not run the same way twice"},
        {UNSEEN_OUTSIDE, "the program deals with what heddle does not schedule"},
        {UNSEEN_CALLS, "calls on files, the environment and the like are not reordered"},
        {UNSEEN_THREADS, "only the first 64 threads are reordered"},
        {UNSEEN_ACCESSES, "some lines made too many accesses to follow"},
        {UNSEEN_LOOPS, "threads in long loops had to give way"},
        {UNSEEN_RANDOM, "`rand` gave only its own numbers"},
        {UNSEEN_CLOCK, "the clock was not varied"},
    };
    if (!tally->is_lane_whole) {
        return "some runs were cut short";
    }
    uint32_t unseen = tally->unseen |
                      (lane->tree.is_erratic || tally->unreplayed ? UNSEEN_SCRIPT : 0) |
                      (knowledge->lacks_points ? UNSEEN_ACCESSES : 0);
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        if (unseen & gaps[i].unseen) {
            return gaps[i].reason;
        }
    }
    return NULL;
}

bool tally_proves(const RunTally *tally, const Lane *lane, const Knowledge *knowledge) {
    return !find_gap(tally, lane, knowledge);
}

static void warn_of_early_end(const RunTally *tally, NoticeLevel gap, Report *report) {
    if (tally->end == SEARCH_HUNG || (tally->by_ending[ENDING_TIMED_OUT] && tally->runs == 1)) {
        report_notice(
            report, gap, NULL,
            "the program was stopped at the time limit without ending; give it less work, or "
            "raise --timeout");
    } else if (tally->end == SEARCH_TIMED_OUT || tally->end == SEARCH_INTERRUPTED ||
               tally->end == SEARCH_LOST_PROGRAM) {
        report_notice(report, gap, NULL, "the search %s after %s%s%s",
                      tally->end == SEARCH_TIMED_OUT     ? "reached --timeout"
                      : tally->end == SEARCH_INTERRUPTED ? "was interrupted"
                                                         : "could no longer start the program",
                      counted(report->arena, tally->runs, "schedule"), tally->loss ? ": it " : "",
                      tally->loss ? tally->loss : "");
    }
}

void tally_warn(const RunTally *tally, const Orders *bounds, NoticeLevel gap, Report *report) {
    Arena *arena = report->arena;
    if (tally->by_ending[ENDING_CUT]) {
        report_notice(report, NOTICE_NOTE, NULL, "%s did not end, and %s stopped after %s",
                      counted(arena, tally->by_ending[ENDING_CUT], "run"),
                      tally->by_ending[ENDING_CUT] > 1 ? "were" : "was",
                      counted(arena, bounds->most_turns, "turn"));
    }
    if (tally->unseen & UNSEEN_ACCESSES && gap == NOTICE_SKIPPED) {
        report_notice(
            report, NOTICE_NOTE, NULL,
            "some lines made so many accesses that only part of them were watched for races");
    }
    if (tally->by_ending[ENDING_UNANSWERED]) {
        report_notice(
            report, gap, NULL,
            "%s made a call to which the modelled network or the peer cache has no answer",
            counted(arena, tally->by_ending[ENDING_UNANSWERED], "run"));
    }
    if (tally->by_ending[ENDING_STALLED]) {
        report_notice(report, tally->by_ending[ENDING_EXIT] ? gap : NOTICE_WARNING, NULL,
                      "in %s all threads came to wait, for a signal or input that nobody sent; "
                      "unless it is meant to come from outside, that is a deadlock",
                      counted(arena, tally->by_ending[ENDING_STALLED], "run"));
    }
    if (tally->end == SEARCH_UNREPEATABLE) {
        report_notice(report, gap, NULL,
                      "run again, the program ended without starting a thread; give it a job that "
                      "can be repeated, and remove what a stopped run has left");
    }
    if (tally->killing_signal) {
        report_notice(report, gap, NULL,
                      "in some runs the program %s, at no fault that heddle could see",
                      process_describe_end(arena, PROCESS_SIGNALLED, tally->killing_signal));
    }
    if (tally->unreplayed) {
        report_notice(
            report, gap, NULL,
            "%s showed in explored runs but not when replayed; the program may not run the "
            "same way twice",
            counted(arena, tally->unreplayed, "fault"));
    }
    if (tally->untried) {
        report_notice(report, NOTICE_WARNING, NULL,
                      "%s went without a replay, as there were so many",
                      counted(arena, tally->untried, "further sighting"));
    }
    warn_of_early_end(tally, gap, report);
}

static void add_shares(Text *verdict, const RunTally *tally) {
    StringVec shares = {0};
    for (size_t i = 0; i < STRATEGY_COUNT; i++) {
        if (tally->by_strategy[i]) {
            vec_push(verdict->arena, &shares,
                     arena_printf(verdict->arena, "%s %" PRIu64, strategies[i].name,
                                  tally->by_strategy[i]));
        }
    }
    if (shares.count) {
        text_printf(verdict, " (%s)", strings_join(verdict->arena, &shares, ", "));
    }
}

// One run finds a given bug of depth d with a probability of at least 1 / (n k^(d-1)).
static void add_pct_bound(Text *verdict, const RunTally *tally, uint32_t turns, uint32_t depth) {
    double each = 1 / (tally->most_threads * pow(turns ? turns : 1, depth - 1));
    double all = -expm1((double)tally->runs * log1p(-each));
    text_printf(
        verdict,
        " With %s and %s, they find any one bug of depth %u with a probability of at least %.3g%%.",
        counted(verdict->arena, tally->most_threads, "thread"),
        counted(verdict->arena, turns, "turn"), depth, fmin(floor(1e7 * all) / 1e5, 99.9));
}

static void add_reach(Text *verdict, const RunTally *tally, const Lane *lane,
                      const Knowledge *knowledge, const Orders *bounds) {
    const char *gap = find_gap(tally, lane, knowledge);
    if (lane->is_open) {
        if (lane->strategy == &strategies[STRATEGY_CHESS] && lane->tree.bound && !gap &&
            !lane->tree.depth && lane->tree.shard_count < 2) {
            text_printf(verdict, " They include all with at most %s.",
                        counted(verdict->arena, lane->tree.bound - 1, "preemption"));
        }
    } else if (gap) {
        text_printf(verdict, " No other order was left to try, but that proves nothing, since %s.",
                    gap);
    } else if (lane->tree.shard_count > 1) {
        text_add(verdict, " That is all of this shard's part.");
    } else if (lane->tree.depth) {
        text_printf(verdict, " That is every way to take the next %s.",
                    counted(verdict->arena, lane->tree.depth, "turn"));
    } else {
        text_printf(verdict, " All schedules%s were seen: every fair one, with %s%s in a thread.",
                    tally->has_stem ? " from that state" : "",
                    bounds->timeouts
                        ? arena_printf(verdict->arena, "at most %s and ",
                                       counted(verdict->arena, bounds->timeouts, "early timeout"))
                        : "no early timeout, and at most ",
                    counted(verdict->arena, bounds->wake_ups, "spurious wake-up"));
    }
}

const char *tally_verdict(Arena *arena, const RunTally *tally, const Strategy *strategy,
                          const Lane *lane, const Knowledge *knowledge, const Orders *bounds) {
    Text verdict = {.arena = arena};
    text_printf(&verdict, "Explored %s", counted(arena, tally->runs, "schedule"));
    if (strategy) {
        text_printf(&verdict, " by %s", strategy->name);
    } else {
        add_shares(&verdict, tally);
    }
    text_add(&verdict, tally->end == SEARCH_SPENT ? ", as many as there was time for." : ".");
    size_t plain = verdict.length;
    if (strategy == &strategies[STRATEGY_PCT] && tally->runs) {
        add_pct_bound(&verdict, tally, knowledge->longest_run, bounds->depth);
    } else if (lane->strategy && tally->end != SEARCH_FOUND) {
        add_reach(&verdict, tally, lane, knowledge, bounds);
    }
    if (verdict.length == plain) {
        text_add(&verdict, " Others may hold more.");
    }
    return text_string(&verdict);
}
