#include "mc/explore/strategy.h"

enum {
    USUAL_DEPTH = 3
};

static void prepare_pct(Knowledge *knowledge, uint64_t *random, Trial *trial) {
    trial->orders.expected_turns = knowledge->longest_run ? knowledge->longest_run : 1;
    if (!trial->orders.depth) {
        trial->orders.depth = 1 + (uint32_t)(board_random(random) % USUAL_DEPTH);
    }
}

static void prepare_surw(Knowledge *knowledge, uint64_t *random, Trial *trial) {
    const FocusVec *all = &knowledge->profile.focuses;
    trial->focus = all->count ? all->items[board_random(random) % all->count] : NULL;
}

static void prepare_directed(Knowledge *knowledge, uint64_t *random, Trial *trial) {
    if (!aims_take(&knowledge->aims, &trial->orders.aim)) {
        trial->strategy = &strategies[STRATEGY_SURW];
        trial->orders.picker = PICKER_SURW;
        prepare_surw(knowledge, random, trial);
    }
}

const Strategy strategies[STRATEGY_COUNT] = {
    [STRATEGY_RANDOM] = {"random", PICKER_WALK},
    [STRATEGY_PCT] = {"pct", PICKER_PCT, prepare_pct},
    [STRATEGY_POS] = {"pos", PICKER_POS},
    [STRATEGY_SURW] = {"surw", PICKER_SURW, prepare_surw},
    [STRATEGY_CHESS] = {"chess", PICKER_IN_ORDER, .go_on = chess_go_on},
    [STRATEGY_DPOR] = {"dpor", PICKER_IN_ORDER, .go_on = dpor_go_on, .uses_sleep_sets = true},
    [STRATEGY_DIRECTED] = {"directed", PICKER_AIMED, prepare_directed},
};

const Strategy *strategy_named(const char *name) {
    for (size_t i = 0; i < STRATEGY_COUNT; i++) {
        if (same_string(strategies[i].name, name)) {
            return &strategies[i];
        }
    }
    return NULL;
}

// The samplers find a bug soonest, so they have the first runs to themselves.
const Strategy *strategy_in_portfolio(uint64_t run, bool is_systematic_open) {
    static const uint8_t sampling[] = {STRATEGY_POS,      STRATEGY_DIRECTED, STRATEGY_DIRECTED,
                                       STRATEGY_SURW,     STRATEGY_DIRECTED, STRATEGY_POS,
                                       STRATEGY_DIRECTED, STRATEGY_SURW,     STRATEGY_PCT,
                                       STRATEGY_SURW,     STRATEGY_RANDOM};
    enum {
        HEAD_START = 32,
        SYSTEMATIC_SHARE = 3
    };
    if (is_systematic_open && run >= HEAD_START && run % SYSTEMATIC_SHARE == 0) {
        return &strategies[STRATEGY_DPOR];
    }
    return &strategies[sampling[run % COUNT_OF(sampling)]];
}

// Most runs have few kinds of fault or none, since each may keep the program from its real work.
static void draw_mood(uint64_t *random, Orders *orders) {
    static const uint32_t odds[] = {2, 5, 20, 1000};
    uint64_t bits = board_random(random);
    orders->odds = odds[bits % COUNT_OF(odds)];
    orders->timeouts = bits >> 8 & 1 ? orders->timeouts : 0;
    orders->wake_ups = bits >> 9 & 1 ? orders->wake_ups : 0;
    orders->defers_exit = bits >> 10 & 7 || orders->defers_exit;
}

Trial strategy_prepare(const Strategy *strategy, Knowledge *knowledge, const Orders *bounds,
                       uint64_t seed) {
    Trial trial = {strategy, *bounds};
    Orders *orders = &trial.orders;
    orders->picker = strategy->picker;
    orders->is_fine = knowledge->is_fine;
    orders->defers_exit = !knowledge->has_exit_handlers;
    orders->must_end = knowledge->must_end;
    if (!strategy->go_on) {
        draw_mood(&seed, orders);
    }
    if (strategy->prepare) {
        strategy->prepare(knowledge, &seed, &trial);
    }
    orders->seed = board_random(&seed);
    return trial;
}
