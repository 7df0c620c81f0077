#include "runtime/sched/plan.h"

#include "runtime/hooks/network.h"
#include "runtime/record/fault.h"
#include "runtime/record/log.h"
#include "runtime/sched/choices.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/idle.h"
#include "runtime/sched/lasso.h"
#include "runtime/sched/misuse.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/steer.h"
#include "runtime/sched/watch.h"
#include "runtime/settings.h"

enum {
    MOST_SPINS = 20000,       // In one step, while another thread could run.
    MOST_ACCESSES = 64 << 20, // Likewise.
    OUTSIDE_PATIENCE = 3000,  // Milliseconds to wait for input, or for a call to return.
};

typedef struct {
    const WireStep *first, *step, *end;
    uint64_t count, finished_count;
    uint64_t spins, start_tick, waited, most_accesses;
} Plan;

static Plan plan;

uint64_t plan_word_count(unsigned process) {
    const WireStep *step = settings_first();
    while (step < plan.first && (step->stop != STOP_PROCESS || step->kind != process)) {
        step++;
    }
    return step < plan.first ? step->count : 0;
}

void plan_start(bool is_planned) {
    const WireStep *start = settings_first();
    plan = (Plan){.end = start + run.header->step_count, .most_accesses = MOST_ACCESSES};
    for (plan.step = start; settings_include(plan.step); plan.step++) {
        if (plan.step->stop == STOP_NETWORK) {
            network_start(plan.step);
        }
        if (plan.step->stop == STOP_DEBUGGER) {
            fault_trap_to_debugger();
        }
        if (plan.step->stop == STOP_EXPECT) {
            misuse_expect((WireFault)plan.step->kind);
            plan.most_accesses = plan.step->count ? plan.step->count : MOST_ACCESSES;
        }
    }
    plan.first = plan.step;
    plan.end = is_planned ? plan.end : plan.first;
    choices_start(start, is_planned ? plan.first : start);
    steer_start();
    if (!plan_is_following()) {
        watch_start();
    }
}

bool plan_is_following(void) {
    return plan.step != plan.end;
}

static void diverge(WireDivergence reason) {
    log_note(NOTE_DIVERGED, 0, (uint64_t)(plan.step - plan.first), 0, reason);
    plan.step = plan.end;
    watch_start();
}

void plan_abandon(WireDivergence reason) {
    plan.step -= !plan_is_following() && plan.step > plan.first;
    diverge(reason);
}

static void pass_marks(void) {
    for (; plan_is_following() && plan.step->stop >= STOP_LAP; plan.step++) {
        const WireStep *mark = plan.step;
        bool is_last_lap = mark->stop == STOP_LAP && mark + 1 == plan.end;
        bool agrees = mark->stop == STOP_LAP
                          ? lasso_lap() || !is_last_lap
                          : mark->count && memory_value(sites_first_base() + mark->count,
                                                        mark->kind) == mark->sync;
        if (!agrees) {
            diverge(DIVERGED_STATE);
            return;
        }
        if (is_last_lap) {
            Thread *holder = run.holder;
            fault_halt(FAULT_CYCLE, &holder, 1);
        }
    }
}

static void finish_step(void) {
    plan.finished_count = plan.count;
    plan.count = plan.spins = plan.waited = 0;
    plan.start_tick = run.tick;
    plan.step++;
    pass_marks();
    if (!plan_is_following()) {
        watch_start();
    }
}

uint64_t plan_take_count(void) {
    uint64_t count = plan.finished_count;
    plan.finished_count = 0;
    return count;
}

static bool is_stop(const Thread *self, const Site *site) {
    const WireStep *step = plan.step;
    if (!site || step->stop == STOP_AT_SYNC) {
        return !site && step->stop == STOP_AT_SYNC;
    }
    if (self->operation.kind == EVENT_USE || step->kind == EVENT_USE) {
        return self->operation.kind == step->kind && self->uses >= step->count;
    }
    bool is_on_line = self->operation.kind == step->kind &&
                      site_is_within(site, step->first_range, step->range_count);
    plan.count += is_on_line;
    if (step->stop == STOP_AT_LINE) {
        return is_on_line && plan.count >= step->count;
    }
    return (is_on_line || !step->range_count) && scheduler_ordinal(self) >= step->count;
}

static bool another_could_run(const Thread *self) {
    each_live(thread) {
        if (thread != self &&
            (thread->state == THREAD_RUNNABLE || thread->operation.deadline != NEVER)) {
            return true;
        }
    }
    return false;
}

bool plan_step_ends(Thread *self, const Site *site, bool is_stuck) {
    if (self->name != plan.step->thread) {
        return true;
    }
    if (self->sync_count >= plan.step->sync) {
        if (is_stop(self, site)) {
            finish_step();
            return true;
        }
        if (!site) {
            diverge(DIVERGED_PASSED);
            return false;
        }
    }
    if (is_stuck && another_could_run(self) &&
        (++plan.spins > MOST_SPINS || run.tick - plan.start_tick > plan.most_accesses)) {
        diverge(DIVERGED_SPINNING);
    }
    return false;
}

void plan_thread_left(const Thread *thread) {
    if (plan_is_following() && thread->name == plan.step->thread &&
        thread->sync_count >= plan.step->sync && plan.step->stop == STOP_AT_SYNC) {
        finish_step();
    }
}

Thread *plan_choose(void) {
    Thread *chosen = NULL;
    each_live(thread) {
        chosen = thread->name == plan.step->thread ? thread : chosen;
    }
    if (!chosen) {
        diverge(DIVERGED_NO_THREAD);
        return NULL;
    }
    if (chosen->state == THREAD_RUNNABLE) {
        return chosen;
    }
    if (chosen->sync_count >= plan.step->sync && plan.step->stop == STOP_AT_SYNC &&
        chosen->state == THREAD_BLOCKED) {
        finish_step(); // It only ran a signal handler, and is back at the same operation.
        return NULL;
    }
    bool is_timed = chosen->state == THREAD_BLOCKED && chosen->operation.deadline != NEVER;
    bool awaits_outside =
        chosen->state == THREAD_OUTSIDE ||
        (chosen->operation.descriptor_count && (!is_timed || run.touched_outside)) ||
        (chosen->operation.kind == EVENT_SLEEP && run.touched_outside);
    if (awaits_outside && plan.waited++ < OUTSIDE_PATIENCE) {
        idle_wait_really(MILLISECOND);
    } else if (is_timed) {
        idle_end_wait(chosen);
        return chosen;
    } else {
        diverge(DIVERGED_BLOCKED);
    }
    return NULL;
}
