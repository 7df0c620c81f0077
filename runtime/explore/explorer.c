#include "runtime/explore/explorer.h"

#include "runtime/explore/journal.h"
#include "runtime/explore/pickers/picker.h"
#include "runtime/explore/states.h"
#include "runtime/record/filter.h"
#include "runtime/sched/misuse.h"
#include "runtime/sched/plan.h"
#include "runtime/sched/spin.h"
#include "runtime/sched/watch.h"

enum {
    MOST_FOLLOWED = 30000, // Accesses of one site.
    DRAWN_TURNS = 32,      // In which a race is noted each time, for a picture to mark.
    MOST_RACES = 64,       // Pairs of sites, in one run.
};

static const Picker *const pickers[] = {
    [PICKER_IN_ORDER] = &in_order_picker, [PICKER_WALK] = &walk_picker,
    [PICKER_PCT] = &pct_picker,           [PICKER_POS] = &pos_picker,
    [PICKER_SURW] = &surw_picker,         [PICKER_AIMED] = &aimed_picker,
};

static struct {
    const Picker *picker;
    uint64_t random;
    uint32_t scripted; // How many of those turns are past.
    uint64_t asleep;
    uint64_t races[MOST_RACES];
    uint32_t race_count;
} explorer;

void explorer_start(void) {
    explorer.picker = pickers[board->orders.picker];
    explorer.random = board->orders.seed;
    if (explorer.picker->start) {
        explorer.picker->start();
    }
}

uint64_t explorer_random(void) {
    return board_random(&explorer.random);
}

bool explorer_is_past_script(void) {
    return explorer.scripted == board->orders.turn_count;
}

static bool is_point_site(Site *site) {
    if (site->role == SITE_UNKNOWN) {
        SiteKey key = site_key(site);
        bool is_point = *board_point_slot(board, key);
        for (int stage = 0; stage < AIM_STAGES; stage++) {
            is_point |= key && board->orders.aim.gates[stage] == key;
        }
        site->role = is_point ? SITE_POINT : SITE_PLAIN;
    }
    return site->role == SITE_POINT;
}

// From one synchronisation operation of the thread to its next.
static uint32_t stretch_of(const Thread *self) {
    return (uint32_t)(wire_child_name(self->name, self->sync_count) >> 32);
}

// Once a site has made many accesses, only its first in each stretch is followed.
static bool is_followed(const Thread *self, const Site *site) {
    return site->recorded < FULLY_RECORDED ||
           (site->recorded < MOST_FOLLOWED && site->stretch != stretch_of(self));
}

bool explorer_passes_over(const Thread *self, const Site *site, uintptr_t address) {
    return (!run.newest->number || !is_followed(self, site)) && spin_next_probe() > run.tick &&
           !misuse_may_be_freed(address) && !plan_is_following() && !board->orders.hashes_states;
}

// What is no point commutes with all that another thread could do in the meantime.
static bool is_point(const Thread *self, Site *site) {
    switch (self->operation.kind) {
    case EVENT_READ:
    case EVENT_WRITE:
        return site && is_point_site(site);
    case EVENT_CREATE:
    case EVENT_END:
    case EVENT_JOIN:
    case EVENT_UNLOCK:
    case EVENT_WAKE:
    case EVENT_BARRIER_LEAVE:
        return board->orders.is_fine;
    case EVENT_SLEEP:
    case EVENT_YIELD:
        return false; // They give up the turn by themselves.
    default:
        return true;
    }
}

static void note_race(const Thread *self, const Thread *other) {
    uint64_t pair =
        wire_child_name(self->operation.pc, 0) + wire_child_name(other->operation.pc, 0);
    bool is_known = false;
    for (uint32_t i = 0; i < explorer.race_count; i++) {
        is_known |= explorer.races[i] == pair;
    }
    if (!is_known) {
        explorer.races[explorer.race_count++] = pair;
    } else if (board->result.turn_count > DRAWN_TURNS) {
        return;
    }
    Entry *race = journal_add(journal_stop(self));
    race->type = ENTRY_RACE;
    race->other_site = site_key(site_find(other->operation.pc));
    race->address = self->operation.object;
}

static void look_for_races(const Thread *self) {
    each_live(other) {
        if (other != self && other->state == THREAD_RUNNABLE && explorer.race_count < MOST_RACES &&
            thread_may_race(other) && watch_operations_race(&self->operation, &other->operation)) {
            note_race(self, other);
        }
    }
}

bool explorer_arrives(Thread *self, Site *site) {
    const Operation *next = &self->operation;
    if (!run.newest->number || (site && !is_followed(self, site)) || !is_point(self, site)) {
        return false;
    }
    if (thread_may_race(self)) {
        look_for_races(self);
    }
    // If it must wait, the decision comes when it blocks.
    return next->flags & FLAG_MAY_FAIL || !next->must_wait || !next->must_wait(self);
}

// A script is finite, so it may be unfair.
static Thread *take_scripted(void) {
    while (!explorer_is_past_script()) {
        uint32_t number = board->turns[explorer.scripted++];
        explorer.asleep = explorer_is_past_script() ? board->orders.asleep : 0;
        each_live(thread) {
            if (thread->number == number && thread->explored.is_ready) {
                return thread;
            }
        }
        journal_note_unseen(UNSEEN_SCRIPT);
    }
    return NULL;
}

static void drop_sleepers(Candidates *candidates) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < candidates->count; i++) {
        if (!(explorer.asleep & thread_bit(candidates->threads[i]->number))) {
            candidates->threads[count++] = candidates->threads[i];
        }
    }
    if (count) {
        candidates->count = count;
    } else if (board->must_finish) {
        explorer.asleep = 0;
    } else {
        server_end_run(ENDING_REDUNDANT);
    }
}

Thread *explorer_choose(Thread *from, bool yields) {
    Candidates candidates = candidates_gather(from, yields);
    if (!candidates.count) {
        return NULL;
    }
    if (board->result.turn_count >= board->orders.most_turns) {
        server_end_run(ENDING_CUT);
    }
    Entry turn = {ENTRY_TURN, .marks = candidates.running ? MARK_CONTINUES : 0,
                  .enabled = candidates.enabled};
    for (uint32_t i = 0; i < candidates.count; i++) {
        turn.candidates |= thread_bit(candidates.threads[i]->number);
    }
    if (board->orders.hashes_states) {
        turn.state = states_hash(from);
        journal_add(journal_stop(from));
    }
    Thread *next = take_scripted();
    if (!next) {
        drop_sleepers(&candidates);
        next = explorer.picker->pick(&candidates);
    }
    turn.asleep = explorer.asleep;
    turn.thread = next->number;
    turn.kind = next->operation.kind;
    turn.site = site_key(site_find(next->operation.pc));
    journal_add(turn);
    board->result.turn_count++;
    candidates_grant(next);
    return next;
}

static void wake_sleepers(const Entry *done) {
    each_live(thread) {
        if (explorer.asleep & thread_bit(thread->number)) {
            Entry next = journal_pending(thread);
            explorer.asleep &= entries_conflict(done, &next) ? ~thread_bit(thread->number) : ~0ULL;
        }
    }
}

void explorer_note_operation(Thread *self, Site *site, uint64_t value) {
    if (board->orders.hashes_states) {
        states_note(self, value);
    }
    if (site && !run.newest->number) {
        return; // It comes before all that other threads do.
    }
    if (site && !is_followed(self, site)) {
        journal_note_unseen(UNSEEN_ACCESSES);
        return;
    }
    Entry done = journal_pending(self);
    done.type = ENTRY_OPERATION;
    done.marks |= !site || is_point(self, site) ? MARK_POINT : 0;
    done.marks |= states_is_on_own_stack(self, done.object) ? MARK_OWN_STACK : 0;
    done.value = value;
    if (site) {
        site->recorded++;
        site->stretch = stretch_of(self);
        done.cause = self->operation.kind == EVENT_USE ? self->uses : run.tick - self->ordinal_base;
    } else {
        done.cause = self->explored.cause;
        self->explored.cause = 0;
    }
    journal_add(done);
    if (explorer.asleep && done.marks & MARK_POINT) {
        wake_sleepers(&done);
    }
    if (explorer.picker->observe) {
        explorer.picker->observe(&done);
    }
}
