// The findings that are whole runs: a livelock, a starved thread, a formula that does not hold.
#include "base/text.h"
#include "core/cycle_wording.h"
#include "mc/trail/counterexample.h"

// What a thread does in the cycle.
typedef struct {
    bool moves, fails, writes, acquires, serves;
    bool is_kept_waiting; // All through it: for a lock, or as `main` for a signal or the like.
    uint32_t site;        // Where it fails, or else where it first stands.
} Doings;

static Doings *find_doings(Arena *arena, const Trail *trail, const Standing *standing) {
    Doings *all = arena_array(arena, Doings, MOST_THREADS);
    for (uint32_t i = trail->cycle_start; i < trail->events.count; i++) {
        const ModelEvent *event = &trail->events.items[i];
        Doings *doings = &all[event->thread];
        bool is_undone = i + 1 < trail->events.count && event[1].did == DID_FAIL;
        if ((event->did == DID_FAIL && !doings->fails) ||
            (event->did == DID_RESUME && !doings->moves)) {
            doings->site = event->site;
        }
        doings->moves = true;
        doings->fails |= event->did == DID_FAIL;
        doings->serves |= event->did == DID_SERVE;
        doings->writes |= !is_undone && (event->did == DID_WRITE || event->did == DID_STORE ||
                                         event->did == DID_UPDATE);
        doings->acquires |= !is_undone && (event->did == DID_LOCK || event->did == DID_READ_LOCK ||
                                           event->did == DID_TAKE);
    }
    for (uint32_t i = 0; i < standing->threads.count; i++) {
        const ModelEvent *pause = &standing->threads.items[i].pause;
        bool is_main_kept = i == 0 && pause->value >= AWAIT_SIGNAL && pause->value <= AWAIT_BARRIER;
        if (!all[i].moves &&
            (pause->value == AWAIT_LOCK || pause->value == AWAIT_READ_LOCK || is_main_kept)) {
            all[i] = (Doings){.is_kept_waiting = true, .site = pause->site};
        }
    }
    return all;
}

// A thread that fails loses to any that gets its locks. One that only looks loses to a writer.
static bool loses_to(const Doings *loser, const Doings *winner) {
    if (loser->serves || !winner->moves || (winner->fails && !winner->serves)) {
        return false;
    }
    return loser->fails || loser->is_kept_waiting
               ? winner->serves || winner->writes || winner->acquires
               : loser->moves && !loser->writes && (winner->serves || winner->writes);
}

static bool describe_starvation(Arena *arena, const Model *model, const Standing *standing,
                                const Doings *doings, Finding *finding) {
    uint32_t count = standing->threads.count;
    for (uint32_t pair = 0; pair < 2 * count * count; pair++) {
        uint32_t loser = pair / count % count;
        uint32_t winner = pair % count;
        bool is_plain = doings[loser].fails || doings[loser].is_kept_waiting;
        if (loser == winner || (!is_plain && pair < count * count) ||
            !loses_to(&doings[loser], &doings[winner])) {
            continue;
        }
        Side starved = side_of_thread(arena, model, standing, loser, doings[loser].site,
                                      doings[loser].moves ? ACTION_RETRY : ACTION_ACQUIRE);
        Side served =
            side_of_thread(arena, model, standing, winner, doings[winner].site, ACTION_RETRY);
        vec_push(arena, &finding->sides, starved);
        vec_push(arena, &finding->sides, served);
        finding->rule = RULE_STARVATION;
        finding_word_cycle(arena, finding);
        return true;
    }
    return false;
}

void describe_cycle(Arena *arena, const Model *model, const Trail *trail, Finding *finding) {
    Standing standing = standing_after(arena, trail, trail->events.count);
    const Doings *doings = find_doings(arena, trail, &standing);
    if (describe_starvation(arena, model, &standing, doings, finding)) {
        return;
    }
    for (uint32_t i = 0; i < standing.threads.count; i++) {
        if (doings[i].moves || (i + 1 == standing.threads.count && !finding->sides.count)) {
            Side side = side_of_thread(arena, model, &standing, i, doings[i].site, ACTION_RETRY);
            vec_push(arena, &finding->sides, side);
        }
    }
    finding->rule = RULE_LIVELOCK;
    finding_word_cycle(arena, finding);
}

// It is shown at the last step that changed one of the formula's variables.
void describe_broken_formula(Arena *arena, const Model *model, const Trail *trail,
                             const char *formula, Finding *finding) {
    int *values = arena_array(arena, int, model->observed.count);
    bool *is_known = arena_array(arena, bool, model->observed.count);
    uint32_t step_start = 0;
    uint32_t last_change = 0;
    bool has_changed = false;
    for (uint32_t i = 0; i < trail->events.count; i++) {
        const ModelEvent *event = &trail->events.items[i];
        step_start = event->did == DID_RESUME ? i : step_start;
        if (event->did == DID_OBSERVE) {
            bool changes = is_known[event->site] && values[event->site] != event->value;
            last_change = changes ? step_start : last_change;
            has_changed |= changes;
            values[event->site] = event->value;
            is_known[event->site] = true;
        }
    }
    StringVec holdings = {0};
    for (uint32_t i = 0; i < model->observed.count; i++) {
        vec_push(arena, &holdings,
                 arena_printf(arena, "`%s` is %d%s", model->observed.items[i].name, values[i],
                              values[i] == INT32_MAX   ? " or more"
                              : values[i] == INT32_MIN ? " or less"
                                                       : ""));
    }
    Standing standing = standing_after(arena, trail, last_change + (trail->events.count > 0));
    ModelEvent change = trail->events.count ? trail->events.items[last_change] : (ModelEvent){0};
    for (uint32_t i = last_change;
         !model->sites.items[change.site].at.file && i < trail->events.count; i++) {
        change.site = trail->events.items[i].did == DID_OBSERVE ? 0 : trail->events.items[i].site;
    }
    vec_push(arena, &finding->sides,
             side_of_thread(arena, model, &standing, change.thread, change.site,
                            has_changed ? ACTION_WRITE : ACTION_FAIL));
    finding->sides.items[0].object = has_changed ? finding->sides.items[0].object : NULL;
    const char *when = trail->cycle_start == NO_CYCLE ? "at a moment when"
                       : trail->cycle_start < trail->events.count
                           ? "on a run that goes round for ever, where"
                           : "on a run that ends when";
    finding->rule = RULE_LTL;
    finding->subject = formula;
    finding->message =
        arena_printf(arena, "`%s` does not hold%s%s %s", formula, holdings.count ? " " : "",
                     holdings.count ? when : "", strings_join(arena, &holdings, " and "));
}
