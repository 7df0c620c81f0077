#include "runtime/sched/spin.h"

#include "runtime/explore/journal.h"
#include "runtime/explore/states.h"
#include "runtime/record/filter.h"
#include "runtime/sched/clock.h"

enum {
    REPEATS_OF_A_SPIN = 6,
    EXPLORED_REPEATS = 200,
    PROBE_PERIOD = 16384, // Of every so many accesses, the first PROBE_LENGTH are looked at.
    PROBE_LENGTH = 24,
    ACCESS_QUANTUM = 4 << 20,
    SYNC_QUANTUM = 200,
    SPIN_TIME = 50 * MICROSECOND,
    LONGEST_STREAK = 200,
};

static struct { uint64_t tick, serial; } turn_start;

void spin_begin_turn(void) {
    turn_start.tick = run.tick;
    turn_start.serial = run.serial;
}

void spin_made_progress(Thread *self) {
    self->spin.repeats = 0;
    self->spin.streak = 0;
    for (unsigned i = 0; run.is_explored && i < SPIN_MEMORY; i++) {
        self->spin.stacks[i] = 0;
    }
}

static bool has_run_long(void) {
    journal_note_unseen(run.live_count > 1 ? UNSEEN_LOOPS : 0);
    return true;
}

// Virtual time passes while a thread spins, ever faster, so that a sleeper can end the spin.
static bool give_way(Thread *self) {
    self->spin.repeats = 0;
    self->spin.streak += self->spin.streak < LONGEST_STREAK;
    clock_pass((uint64_t)self->spin.streak * SPIN_TIME);
    spin_begin_turn();
    return true;
}

// Giving way rules out orders, so an explored run looks closer: a loop that counts is no spin.
static bool stands_still(Thread *self, unsigned slot) {
    if (!run.newest->number) {
        return false;
    }
    uint64_t before = self->spin.stacks[slot];
    self->spin.stacks[slot] = states_hash_stack(self);
    if (self->spin.stacks[slot] == before) {
        return true;
    }
    return ++self->spin.repeats >= EXPLORED_REPEATS && has_run_long();
}

static bool repeats_itself(Thread *self, unsigned times) {
    uintptr_t mark = self->operation.pc * 31 + self->operation.object;
    for (unsigned i = 0; i < SPIN_MEMORY; i++) {
        if (self->spin.seen[i] == mark) {
            return run.is_explored ? stands_still(self, i) : ++self->spin.repeats >= times;
        }
    }
    self->spin.stacks[self->spin.next % SPIN_MEMORY] = 0;
    self->spin.seen[self->spin.next++ % SPIN_MEMORY] = mark;
    spin_made_progress(self);
    return false;
}

bool spin_at_access(Thread *self, const Site *site) {
    if (site->recorded >= FULLY_RECORDED && run.tick % PROBE_PERIOD >= PROBE_LENGTH) {
        return false;
    }
    if (run.tick - turn_start.tick >= ACCESS_QUANTUM) {
        clock_pass(10 * MILLISECOND);
        return has_run_long() && give_way(self);
    }
    if (self->operation.kind == EVENT_WRITE) {
        spin_made_progress(self);
        return false;
    }
    return repeats_itself(self, REPEATS_OF_A_SPIN) && give_way(self);
}

// Once its sites are hot, a thread's writes go unseen here, and a loop that works under a lock
// looks like one that polls. So a thread that has synchronised often is given longer turns.
bool spin_at_sync(Thread *self) {
    unsigned times = self->sync_count < FULLY_RECORDED ? REPEATS_OF_A_SPIN : SYNC_QUANTUM;
    return ((run.serial - turn_start.serial >= SYNC_QUANTUM && has_run_long()) ||
            repeats_itself(self, times)) &&
           give_way(self);
}

uint64_t spin_next_probe(void) {
    uint64_t into_period = run.tick % PROBE_PERIOD;
    return into_period < PROBE_LENGTH ? run.tick : run.tick - into_period + PROBE_PERIOD;
}
