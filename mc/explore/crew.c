#include "mc/explore/crew.h"

#include <sched.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/pool.h"

typedef struct {
    Crew *crew;
    Run *runs;
    size_t count;
    Lane *lane;
    Arena **arenas; // For each worker.
    atomic_size_t next;
    atomic_bool is_over, is_gone;
} Round;

bool crew_hire(Crew *crew, unsigned count, Error *error) {
    while (crew->runners.count < count) {
        vec_push(crew->arena, &crew->runners, (Runner){0});
        crew->posted_points = 0;
        if (!runner_open(crew->arena, crew->knowledge->atlas.launcher, &crew->stem, crew->peers,
                         &vec_last(&crew->runners), error)) {
            return false;
        }
    }
    return true;
}

void crew_dismiss(Crew *crew) {
    while (crew->runners.count) {
        runner_close(&vec_pop(&crew->runners));
    }
}

// The program runs on the caller's processor, since the two only ever take turns.
static bool carry_out(const Crew *crew, Runner *runner, Journal *journal) {
    int processor = sched_getcpu();
    double limit = clock_seconds() + crew->patience;
    runner->board->orders.processor = processor < 0 ? 0 : (uint32_t)processor;
    bool is_alive = runner_run(runner, limit < crew->deadline ? limit : crew->deadline);
    *journal = journal_view(runner, crew->knowledge->atlas.launcher);
    return is_alive;
}

Journal crew_run(Crew *crew, const Orders *orders, const Script *script) {
    Runner *runner = &crew->runners.items[0];
    Journal journal;
    runner->board->orders = *orders;
    script_post(script, runner->board);
    crew->is_gone |= !carry_out(crew, runner, &journal);
    atlas_learn_modules(&crew->knowledge->atlas, runner->board);
    return journal;
}

Journal crew_run_lane(Crew *crew, const Orders *orders, Lane *lane, Arena *scratch) {
    Runner *runner = &crew->runners.items[0];
    Journal journal;
    runner->board->orders = *orders;
    tree_post(&lane->tree, scratch, runner->board);
    crew->is_gone |= !carry_out(crew, runner, &journal);
    lane->is_open = lane->strategy->go_on(&lane->tree, &journal, scratch);
    return journal;
}

// A worker's runs come in rising order, so the first to teach a lesson is among those kept.
static void keep_if_new(const Round *round, Arena *arena, Arena *scratch, IntMap *taught,
                        const Journal *journal, Run *run) {
    const Knowledge *knowledge = round->crew->knowledge;
    LessonVec lessons = lessons_list(scratch, knowledge, journal);
    vec_each(lesson, &lessons) {
        if (!int_map_get(&knowledge->learnt, lesson->key, NULL) &&
            (run->is_studied || !int_map_get(taught, lesson->key, NULL))) {
            int_map_put(arena, taught, lesson->key, 0);
            vec_push(arena, &run->lessons, *lesson);
        }
    }
    if (run->lessons.count || run->is_studied) {
        Journal copy = journal_copy(arena, journal);
        run->journal = arena_copy(arena, &copy, sizeof copy);
    }
    run->is_made = true;
    run->is_barren = journal->thread_count == journal->first_threads;
    for (uint32_t i = 0; run->is_barren && i < journal->result.entry_count; i++) {
        run->is_barren =
            journal->entries[i].type != ENTRY_CHOICE && journal->entries[i].type != ENTRY_TURN;
    }
    run->result = journal->result;
    run->thread_count = journal->thread_count;
}

static void make_run(Round *round, size_t worker, IntMap *taught, Run *run) {
    Crew *crew = round->crew;
    Runner *runner = &crew->runners.items[worker];
    Arena *scratch = arena_create();
    Journal journal;
    if (run->trial.strategy->go_on) {
        journal = crew_run_lane(crew, &run->trial.orders, round->lane, scratch);
        round->is_gone |= crew->is_gone;
    } else {
        runner->board->orders = run->trial.orders;
        if (run->trial.focus) {
            focus_post(run->trial.focus, runner->board);
        }
        round->is_gone |= !carry_out(crew, runner, &journal);
    }
    if (!round->is_gone) {
        keep_if_new(round, round->arenas[worker], scratch, taught, &journal, run);
    }
    if (round->is_gone || journal.result.ending == ENDING_TIMED_OUT || interrupt_pending() ||
        clock_seconds() > crew->deadline) {
        round->is_over = true;
    }
    arena_destroy(scratch);
}

// With fewer workers than processors, the kernel knows best which are free.
static void settle_on_processor(size_t worker, size_t workers) {
    cpu_set_t allowed;
    int processor = sched_getcpu();
    if (processor < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return;
    }
    if (workers >= (size_t)CPU_COUNT(&allowed)) {
        size_t place = worker % (size_t)CPU_COUNT(&allowed);
        for (processor = 0; !CPU_ISSET(processor, &allowed) || place--; processor++) {
        }
    }
    CPU_ZERO(&allowed);
    CPU_SET(processor, &allowed);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

static void work(void *context, size_t worker) {
    Round *round = context;
    settle_on_processor(worker, round->crew->runners.count);
    IntMap taught = {0};
    for (size_t i = 0; worker == 0 && i < round->count && !round->is_over; i++) {
        if (round->runs[i].trial.strategy->go_on && round->lane->is_open) {
            make_run(round, worker, &taught, &round->runs[i]);
        }
    }
    taught = (IntMap){0};
    for (size_t i; !round->is_over && (i = round->next++) < round->count;) {
        if (!round->runs[i].trial.strategy->go_on) {
            make_run(round, worker, &taught, &round->runs[i]);
        }
    }
}

void crew_run_round(Crew *crew, Arena *arena, Run *runs, size_t count, Lane *lane) {
    unsigned workers = count < crew->runners.count ? (unsigned)count : crew->runners.count;
    Round round = {crew, runs, count, lane, arena_array(arena, Arena *, workers)};
    for (uint32_t i = 0; i < crew->runners.count; i++) {
        if (crew->posted_points < crew->knowledge->points.count) {
            knowledge_post_points(crew->knowledge, crew->runners.items[i].board);
        }
    }
    crew->posted_points = crew->knowledge->points.count;
    for (unsigned i = 0; i < workers; i++) {
        round.arenas[i] = arena_create();
        arena_adopt(arena, round.arenas[i]);
    }
    pool_run(workers, workers, work, &round);
    crew->is_gone |= round.is_gone;
    vec_each(runner, &crew->runners) {
        atlas_learn_modules(&crew->knowledge->atlas, runner->board);
    }
}
