#include "mc/pushdown/diagrams.h"

#include <assert.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"

enum {
    FIRST_NODES = 1 << 15,
    NODES_FOR_A_CACHE_ENTRY = 8,
    BYTES_OF_A_NODE = 56, // With its share of the caches, and of the old table while that grows.
    LEAST_FREE_PERCENT = 60,
    MOST_NODES = 1 << 30,
    MOST_VARIABLES = 1 << 20,
    CHECKS_FOR_A_LOOK = 64,
};

typedef Vec(double) ShareVec;

// BuDDy collects what this stack points to, slots that it has not yet written included.
extern int *bddrefstack; // NOLINT(readability-identifier-naming)

// BuDDy's hooks have no context.
static struct {
    jmp_buf escape;
    double deadline;
    Arena *arena;
    Vec(BDD) held;
    unsigned checks;
    volatile sig_atomic_t may_escape; // BuDDy is at work, and will not allocate.
} session;

static void on_error(int code) {
    assert(code == BDD_NODENUM || code == BDD_MEMORY);
    longjmp(session.escape, DD_OUT_OF_NODES);
}

static void on_collection(int is_before, bddGbcStat *figures) {
    (void)figures;
    if (!is_before && clock_seconds() > session.deadline) {
        longjmp(session.escape, DD_OUT_OF_TIME);
    }
}

static void on_resize(int old_size, int new_size) {
    (void)old_size, (void)new_size;
    session.may_escape = false;
}

// One operation may run for very long without ever collecting.
static void on_alarm(int number) {
    (void)number;
    if (session.may_escape) {
        longjmp(session.escape, DD_OUT_OF_TIME); // NOLINT(bugprone-signal-handler,cert-sig30-c)
    }
}

static bool set_alarm(timer_t *timer) {
    static const long interval = 20000000;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};
    event._sigev_un._tid = gettid();
    sigaction(SIGALRM,
              &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_NODEFER | SA_RESTART},
              NULL);
    bool is_set = timer_create(CLOCK_MONOTONIC, &event, timer) == 0;
    if (is_set) {
        struct itimerspec times = {{0, interval}, {(time_t)session.deadline + 1}};
        timer_settime(*timer, TIMER_ABSTIME, &times, NULL);
    }
    return is_set;
}

void dd_check_time(void) {
    if (++session.checks % CHECKS_FOR_A_LOOK == 0) {
        on_collection(false, NULL);
    }
}

static void start(uint32_t variable_count, uint64_t megabytes) {
    uint64_t most = (megabytes << 20) / BYTES_OF_A_NODE;
    most = most < MOST_NODES ? most : MOST_NODES;
    bdd_error_hook(on_error);
    bdd_gbc_hook(on_collection);
    bdd_resize_hook(on_resize);
    bdd_setvarnum((int)variable_count + 1);
    memset(bddrefstack, 0, (2 * (size_t)variable_count + 6) * sizeof *bddrefstack);
    bdd_setcacheratio(NODES_FOR_A_CACHE_ENTRY);
    bdd_setminfreenodes(LEAST_FREE_PERCENT);
    bdd_setmaxincrease(MOST_NODES);
    bdd_setmaxnodenum(most > (uint64_t)bdd_getallocnum() ? (int)most : bdd_getallocnum() + 1);
}

DiagramsEnd dd_run(uint32_t variable_count, DiagramsBudget budget, void (*work)(void *context),
                   void *context, uint64_t *peak) {
    if (variable_count > MOST_VARIABLES || bdd_init(FIRST_NODES + 4 * (int)variable_count,
                                                    FIRST_NODES / NODES_FOR_A_CACHE_ENTRY) < 0) {
        return DD_OUT_OF_NODES;
    }
    memset(&session, 0, sizeof session);
    session.deadline = budget.deadline;
    session.arena = arena_create();
    timer_t timer;
    volatile bool has_alarm = set_alarm(&timer);
    volatile DiagramsEnd end = DD_FINISHED;
    switch (setjmp(session.escape)) {
    case DD_FINISHED:
        start(variable_count, budget.megabytes);
        work(context);
        break;
    case DD_OUT_OF_NODES:
        end = DD_OUT_OF_NODES;
        break;
    default:
        end = DD_OUT_OF_TIME;
    }
    session.may_escape = false;
    if (has_alarm) {
        timer_delete(timer);
    }
    *peak = (uint64_t)bdd_getallocnum();
    bdd_done();
    arena_destroy(session.arena);
    return end;
}

#define OPERATE(call) (session.may_escape = true, hold(call))

static BDD hold(BDD diagram) {
    session.may_escape = false;
    if (diagram > DD_TRUE) {
        vec_push(session.arena, &session.held, bdd_addref(diagram));
    }
    return diagram;
}

uint32_t dd_enter(void) {
    return session.held.count;
}

void dd_leave(uint32_t scope) {
    while (session.held.count > scope) {
        bdd_delref(vec_pop(&session.held));
    }
}

BDD dd_leave_with(uint32_t scope, BDD result) {
    dd_leave(scope);
    return hold(result);
}

BDD dd_keep(BDD diagram) {
    return bdd_addref(diagram);
}

void dd_release(BDD diagram) {
    bdd_delref(diagram);
}

BDD dd_not(BDD diagram) {
    return OPERATE(bdd_not(diagram));
}

BDD dd_and(BDD left, BDD right) {
    return OPERATE(bdd_apply(left, right, bddop_and));
}

BDD dd_or(BDD left, BDD right) {
    return OPERATE(bdd_apply(left, right, bddop_or));
}

BDD dd_xor(BDD left, BDD right) {
    return OPERATE(bdd_apply(left, right, bddop_xor));
}

BDD dd_same(BDD left, BDD right) {
    return left == right ? DD_TRUE : OPERATE(bdd_apply(left, right, bddop_biimp));
}

// BuDDy's own difference has none of the short cuts of its `ite`.
BDD dd_without(BDD left, BDD right) {
    return !left || left == right ? DD_FALSE : dd_choose(right, DD_FALSE, left);
}

BDD dd_choose(BDD condition, BDD then, BDD other) {
    return OPERATE(bdd_ite(condition, then, other));
}

BDD dd_exists(BDD diagram, BDD variables) {
    return OPERATE(bdd_exist(diagram, variables));
}

BDD dd_exists_and(BDD left, BDD right, BDD variables) {
    return OPERATE(bdd_appex(left, right, bddop_and, variables));
}

BDD dd_rename(BDD diagram, bddPair *names) {
    return OPERATE(bdd_replace(diagram, names));
}

BDD dd_pick(BDD diagram, BDD variables) {
    return OPERATE(bdd_satoneset(diagram, variables, DD_FALSE));
}

// BuDDy's own count goes through 2 to the power of all variables, which overflows.
static double share_of(BDD diagram, Arena *arena, IntMap *known, ShareVec *shares) {
    uint32_t index = 0;
    if (diagram <= DD_TRUE || int_map_get(known, (uint64_t)diagram, &index)) {
        return diagram <= DD_TRUE ? diagram : shares->items[index];
    }
    double share = (share_of(bdd_low(diagram), arena, known, shares) +
                    share_of(bdd_high(diagram), arena, known, shares)) /
                   2;
    int_map_put(arena, known, (uint64_t)diagram, shares->count);
    vec_push(arena, shares, share);
    return share;
}

double dd_count(BDD diagram, BDD variables) {
    Arena *arena = arena_create();
    ShareVec shares = {0};
    vec_reserve(arena, &shares, 1);
    double share = share_of(diagram, arena, &(IntMap){0}, &shares);
    arena_destroy(arena);
    return ldexp(share, bdd_nodecount(variables));
}

BDD dd_set(IndexVec *variables) {
    uint32_t scope = dd_enter();
    BDD set = DD_TRUE;
    vec_sort(variables, compare_indexes);
    for (uint32_t i = variables->count; i--;) {
        set = dd_and(bdd_ithvar((int)variables->items[i]), set);
    }
    return dd_leave_with(scope, set);
}
