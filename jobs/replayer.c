#include "jobs/replayer.h"

#include <string.h>

#include "core/causes.h"
#include "witness/attempt.h"

enum {
    REPLAY_TIMEOUT = 10,
    MOST_MISSES = 3,  // Trails of one cause that may fail to replay.
    CONFIRMED = 1000, // Added to the misses of a cause once a trail of it has replayed.
};

// The user's models are built in only if the program does not link without them.
static void open_launcher(Replayer *replayer, const Model *model) {
    Arena *arena = replayer->report->arena;
    RunOptions run = replayer->options->run;
    run.timeout = REPLAY_TIMEOUT;
    Target own = replayer->networking->target;
    Target modelled = replayer->modelling->target;
    own.network.is_modelled = modelled.network.is_modelled = model->uses_network;
    Error error;
    replayer->is_launcher_open =
        dynamic_open(arena, &own, &run, 0, &replayer->launcher, &error) ||
        (replayer->options->request.model_files.count &&
         dynamic_open(arena, &modelled, &run, 0, &replayer->launcher, &error));
    replayer->unbuilt = replayer->is_launcher_open ? NULL : arena_strdup(arena, error.message);
    replayer->launcher.start_time = CLOCK_START;
    replayer->prover =
        dynamic_prover(replayer->report, &replayer->launcher, &replayer->modelling->accesses, &run);
}

static uint32_t *misses_of(Replayer *replayer, const Finding *finding) {
    const char *key =
        arena_printf(replayer->report->arena, "%d %s", finding->rule, finding->subject);
    return tally_of(replayer->report->arena, &replayer->misses, key, strlen(key));
}

// The story of a real run does not show these.
static void note_clock_jumps(Report *report, const Launch *launch, const Finding *finding) {
    vec_each(choice, &launch->choices) {
        if (choice->kind == CHOOSES_CLOCK) {
            report_notice(report, NOTICE_NOTE, &finding->sides.items[0].at,
                          "on the way to this fault, %s finds that a long time has passed",
                          choice->thread);
        }
    }
}

static bool stops_as_exact(Arena *arena, const Model *model, const Counterexample *example,
                           const Launch *launch) {
    Launch exact = counterexample_launch(arena, model, example, STOPS_EXACT);
    for (uint32_t i = 0; i < exact.steps.count; i++) {
        if (exact.steps.items[i].occurrence != launch->steps.items[i].occurrence) {
            return false;
        }
    }
    return true;
}

static bool replay(Replayer *replayer, const Model *model, const Counterexample *example,
                   const char **miss, Error *error) {
    const Finding *finding = &example->finding;
    if (!replayer->is_launcher_open && !replayer->unbuilt) {
        open_launcher(replayer, model);
    }
    replayer->launcher.target.network.cache = replayer->peer_cache;
    replayer->launcher.target.network.is_shared = replayer->networking->settings.is_shared;
    replayer->launcher.target.network.must_end = model->must_end;
    *miss = replayer->unbuilt;
    uint64_t timeouts = replayer->launcher.timeout_count;
    for (StopStyle style = 0; replayer->is_launcher_open && style < STOP_STYLES &&
                              timeouts == replayer->launcher.timeout_count;
         style++) {
        progress_update(replayer->options->run.progress, "replaying a %s",
                        rule_info(finding->rule)->id);
        Launch launch = counterexample_launch(replayer->report->arena, model, example, style);
        const char *own_miss = NULL;
        if (style == STOPS_PAST_TEMPORARY &&
            stops_as_exact(replayer->report->arena, model, example, &launch)) {
            continue;
        }
        if (!(rule_is_temporal(finding->rule)
                  ? attempt_cycle(&replayer->prover, &launch, finding, &own_miss, error)
                  : attempt_fault(&replayer->prover, &launch, finding->rule, &own_miss, error))) {
            return false;
        }
        *miss = own_miss && *miss ? *miss : own_miss;
        if (!own_miss) {
            note_clock_jumps(replayer->report, &launch, finding);
            break;
        }
    }
    return true;
}

static int compare_lengths(const void *left_item, const void *right_item) {
    const Counterexample *left = left_item;
    const Counterexample *right = right_item;
    int order = COMPARE(left->trail.events.count, right->trail.events.count);
    return order ? order
                 : location_compare(&left->finding.sides.items[0].at,
                                    &right->finding.sides.items[0].at);
}

static bool has_stopped_clock(const Trail *trail) {
    vec_each(event, &trail->events) {
        if (event->did == DID_FREEZE) {
            return true;
        }
    }
    return false;
}

bool replayer_take(Replayer *replayer, const Model *model, CounterexampleVec *faults,
                   Error *error) {
    Report *report = replayer->report;
    vec_sort(faults, compare_lengths);
    const char **reasons = arena_array(report->arena, const char *, faults->count);
    for (uint32_t i = 0; i < faults->count && replayer->options->replays; i++) {
        if (*misses_of(replayer, &faults->items[i].finding) >= MOST_MISSES) {
            continue;
        }
        if (!replay(replayer, model, &faults->items[i], &reasons[i], error)) {
            return false;
        }
        *misses_of(replayer, &faults->items[i].finding) += reasons[i] ? 1 : CONFIRMED;
    }
    for (uint32_t i = 0; i < faults->count; i++) {
        Finding *finding = &faults->items[i].finding;
        if (*misses_of(replayer, finding) >= CONFIRMED || causes_find(&report->findings, finding)) {
            continue;
        }
        if (reasons[i] && has_stopped_clock(&faults->items[i].trail)) {
            report_notice(report, NOTICE_SKIPPED, &finding->sides.items[0].at,
                          "the model has a fault here (%s), but only after its clock has stopped, "
                          "and the binary does not show it",
                          finding->message);
            continue;
        }
        finding->attempt = reasons[i] ? ATTEMPT_NOT_REPRODUCED : ATTEMPT_NONE;
        causes_add(report->arena, &report->findings, finding);
        if (reasons[i]) {
            report_notice(report, NOTICE_WARNING, &finding->sides.items[0].at,
                          "this %s is only modelled: %s", rule_info(finding->rule)->id, reasons[i]);
        }
    }
    return true;
}

void replayer_close(Replayer *replayer) {
    if (replayer->is_launcher_open) {
        report_count(replayer->report, "schedules", replayer->launcher.run_count);
        launcher_report_kills(&replayer->launcher, replayer->report);
        launcher_close(&replayer->launcher);
    }
}
