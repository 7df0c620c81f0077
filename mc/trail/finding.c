// The finding that a trail shows, for when no replay describes it.
#include "base/text.h"
#include "mc/trail/counterexample.h"

typedef struct {
    Arena *arena;
    const Model *model;
    const Counterexample *example;
    Standing standing;
    Finding finding;
} Describer;

Side side_of_thread(Arena *arena, const Model *model, const Standing *standing, uint32_t number,
                    uint32_t site_number, Action action) {
    const TrailThread *thread = &standing->threads.items[number];
    const ModelSite *sites = model->sites.items;
    const ModelSite *site = &sites[site_number];
    Side side = {site->at, action, site->object, thread->name, sites[thread->spawn_site].at};
    vec_push(arena, &side.path, (Frame){site_function(site), site->at});
    for (uint32_t i = thread->calls.count; i > 1; i--) {
        const ModelSite *call = &sites[thread->calls.items[i - 1]];
        vec_push(arena, &side.path, (Frame){site_function(call), call->at});
    }
    vec_each(hold, &thread->holds) {
        const ModelSite *taken = &sites[hold->site];
        const char *name = taken->mutex ? taken->mutex : taken->object;
        vec_push(arena, &side.held,
                 (HeldLock){name ? name : "(a lock)", taken->at, hold->did == DID_READ_LOCK});
    }
    return side;
}

static Side *add_side(Describer *describer, uint32_t thread, uint32_t site, Action action) {
    standing_thread(&describer->standing, thread);
    vec_push(describer->arena, &describer->finding.sides,
             side_of_thread(describer->arena, describer->model, &describer->standing, thread, site,
                            action));
    return &vec_last(&describer->finding.sides);
}

static const char *object_of(const Side *side) {
    return side->object ? side->object : "memory";
}

static void describe_race(Describer *describer) {
    const ModelEvent *fault = &describer->example->fault;
    Finding *finding = &describer->finding;
    uint32_t threads[] = {fault->thread, (uint32_t)fault->value / FAULT_THREAD % MOST_THREADS};
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        ModelEvent pause = standing_thread(&describer->standing, threads[i])->pause;
        bool writes = pause.value >= AWAIT_ACCESS ? pause.value & MODE_WRITE : true;
        add_side(describer, threads[i], pause.site, writes ? ACTION_WRITE : ACTION_READ);
    }
    // The writer comes first, so that a race has one name whichever thread got to it last.
    Side *sides = finding->sides.items;
    if (sides[0].action == sides[1].action ? location_compare(&sides[0].at, &sides[1].at) > 0
                                           : sides[1].action == ACTION_WRITE) {
        Side second = sides[0];
        sides[0] = sides[1];
        sides[1] = second;
    }
    finding->rule = RULE_DATA_RACE;
    finding->subject = object_of(&sides[0]);
    finding->message = arena_printf(
        describer->arena, "`%s` is %s in `%s` while it is %s in `%s`", finding->subject,
        sides[0].action == ACTION_WRITE ? "written" : "read", side_function_name(&sides[0]),
        sides[1].action == ACTION_WRITE ? "written" : "read", side_function_name(&sides[1]));
}

static void add_waiter(Describer *describer, uint32_t thread, uint32_t site, int awaited) {
    bool wants_lock = awaited == AWAIT_LOCK || awaited == AWAIT_READ_LOCK;
    Side *side = add_side(describer, thread, site,
                          wants_lock                 ? ACTION_ACQUIRE
                          : awaited == AWAIT_NETWORK ? ACTION_RECEIVE
                                                     : ACTION_WAIT);
    const char *mutex = describer->model->sites.items[site].mutex;
    side->object = wants_lock && mutex ? mutex : side->object;
    describer->finding.rule = awaited == AWAIT_SIGNAL ? describer->finding.rule : RULE_DEADLOCK;
}

// Those that only join the stuck threads are left out, if there are others. A fault with a site is
// a cycle that closes there, beside which other threads may still run.
static void add_stuck_sides(Describer *describer, bool takes_joins) {
    const ModelEvent *fault = &describer->example->fault;
    for (uint32_t i = 0; i < describer->standing.threads.count; i++) {
        const TrailThread *thread = &describer->standing.threads.items[i];
        int awaited = thread->pause.value;
        bool is_stuck =
            fault->site ? awaited == AWAIT_LOCK || awaited == AWAIT_READ_LOCK || thread->holds.count
                        : takes_joins || awaited != AWAIT_JOIN;
        if (fault->site && i == fault->thread) {
            add_waiter(describer, i, fault->site, AWAIT_LOCK);
        } else if (is_stuck && !thread->has_ended && !thread->is_idle) {
            add_waiter(describer, i, thread->pause.site, awaited);
        }
    }
}

static void describe_deadlock(Describer *describer) {
    Arena *arena = describer->arena;
    Finding *finding = &describer->finding;
    finding->rule = RULE_LOST_WAKEUP;
    add_stuck_sides(describer, false);
    if (!finding->sides.count) {
        add_stuck_sides(describer, true);
    }
    if (!finding->sides.count) {
        add_side(describer, 0, 0, ACTION_WAIT);
    }
    StringVec objects = {0};
    StringVec waits = {0};
    vec_each(side, &finding->sides) {
        if (!strings_contain(&objects, object_of(side))) {
            vec_push(arena, &objects, object_of(side));
        }
        vec_push(arena, &waits,
                 arena_printf(arena, "%s waits for `%s`", side->thread, object_of(side)));
    }
    vec_sort(&objects, compare_strings);
    finding->subject = strings_join(arena, &objects, ", ");
    finding->message = finding->rule == RULE_DEADLOCK
                           ? arena_printf(arena, "deadlock: %s", strings_join(arena, &waits, "; "))
                           : arena_printf(arena, "%s, and no thread is left to signal it",
                                          strings_join(arena, &waits, "; "));
}

// The object stands between `before` and `after`, if there is an `after`. The function comes last.
static const struct {
    Rule rule;
    Action action;
    const char *before, *after;
} faults[] = {
    [MODEL_ASSERTION] = {RULE_ASSERTION, ACTION_FAIL, "the assertion ", " fails"},
    [MODEL_ABORT] = {RULE_CRASH, ACTION_FAIL, "the program aborts"},
    [MODEL_NULL_POINTER] = {RULE_CRASH, ACTION_USE, "", " is reached through a null pointer"},
    [MODEL_WILD_POINTER] = {RULE_CRASH, ACTION_USE, "", " is reached through a pointer to nothing"},
    [MODEL_OUT_OF_BOUNDS] = {RULE_CRASH, ACTION_FAIL, "an access is out of bounds"},
    [MODEL_READ_ONLY] = {RULE_CRASH, ACTION_WRITE, "", " is constant, but is written"},
    [MODEL_DIVISION] = {RULE_CRASH, ACTION_FAIL, "a division is by zero, or overflows,"},
    [MODEL_UNREACHABLE] = {RULE_CRASH, ACTION_FAIL, "code that is said to be unreachable runs"},
    [MODEL_BAD_THREAD] = {RULE_CRASH, ACTION_USE, "",
                          " is no thread, or has been joined or detached,"},
    [MODEL_BAD_FREE] = {RULE_CRASH, ACTION_FREE, "", " is freed, but is no block of the heap,"},
    [MODEL_FREED] = {RULE_USE_AFTER_FREE, ACTION_USE, "", " is used after it was freed,"},
    [MODEL_DEAD_FRAME] = {RULE_USE_AFTER_FREE, ACTION_USE, "",
                          " is used after its function has returned,"},
    [MODEL_NOT_HELD] = {RULE_LOCK_MISUSE, ACTION_RELEASE, "",
                        " is released by a thread that does not hold it,"},
    [MODEL_STILL_HELD] = {RULE_LOCK_MISUSE, ACTION_END, "a thread still holds ", " when it ends,"},
    [MODEL_IN_USE] = {RULE_LOCK_MISUSE, ACTION_USE, "",
                      " is initialised or destroyed while another thread holds it,"},
    [MODEL_NOT_SET_UP] = {RULE_CRASH, ACTION_USE, "", " has not been initialised,"},
    [MODEL_CLOSED] = {RULE_TYPESTATE, ACTION_USE, "", " is used after it was closed,"},
    [MODEL_BROKEN_PIPE] = {RULE_CRASH, ACTION_USE, "SIGPIPE ends the program, as ",
                           " is written to after its other end has gone,"},
};

static void describe_own_fault(Describer *describer) {
    const ModelEvent *fault = &describer->example->fault;
    Finding *finding = &describer->finding;
    int kind = fault_kind(fault);
    kind = kind < (int)COUNT_OF(faults) && faults[kind].before ? kind : MODEL_UNREACHABLE;
    Side *side = add_side(describer, fault->thread, fault->site, faults[kind].action);
    const char *mutex = describer->model->sites.items[fault->site].mutex;
    const char *object = kind == MODEL_NOT_HELD && mutex ? mutex : object_of(side);
    if (kind == MODEL_STILL_HELD && side->held.count) {
        object = side->held.items[0].name;
        side->at = side->held.items[0].taken_at;
    }
    side->object = faults[kind].after && kind != MODEL_STILL_HELD ? object : NULL;
    finding->rule = faults[kind].rule;
    finding->subject = finding->rule == RULE_CRASH ? side_function_name(side) : object;
    finding->message = faults[kind].after
                           ? arena_printf(describer->arena, "%s`%s`%s in `%s`", faults[kind].before,
                                          object, faults[kind].after, side_function_name(side))
                           : arena_printf(describer->arena, "%s in `%s`", faults[kind].before,
                                          side_function_name(side));
}

Finding counterexample_describe(Arena *arena, const Model *model, const Counterexample *example,
                                const char *formula) {
    const Trail *trail = &example->trail;
    Describer describer = {arena,
                           model,
                           example,
                           standing_after(arena, trail, trail->events.count),
                           {.evidence = EVIDENCE_MODELLED, .confidence = CONFIDENCE_HIGH}};
    int kind = fault_kind(&example->fault);
    if (kind == MODEL_RACE) {
        describe_race(&describer);
    } else if (kind == MODEL_DEADLOCK) {
        describe_deadlock(&describer);
    } else if (formula && (kind == MODEL_INVARIANT || kind == MODEL_CYCLE)) {
        describe_broken_formula(arena, model, trail, formula, &describer.finding);
    } else if (kind == MODEL_CYCLE) {
        describe_cycle(arena, model, trail, &describer.finding);
    } else {
        describe_own_fault(&describer);
    }
    tell_story(arena, model, trail, &describer.finding);
    return describer.finding;
}
