// A route of the system as a trail, from which the finding and the schedule come as they do for
// SPIN.
#include "base/hash.h"
#include "extract/pushdown/slice.h"
#include "mc/pushdown/search.h"

typedef struct {
    Search *search;
    System *system;
    PushdownFault fault;
    int64_t *before, *after; // Of each variable.
    int64_t *observed;
    uint32_t numbers[MOST_STRANDS], thread_count; // Threads are numbered as they are started.
    uint32_t thread;
    uint32_t *stamps, stamp;
    IndexVec variables;
    bool is_within_step;
} Teller;

static void tell(Teller *teller, int did, uint32_t site, int value) {
    vec_push(teller->search->arena, &teller->fault.example.trail.events,
             (ModelEvent){did, teller->thread, site, value});
}

static bool is_known(Teller *teller, const Expr *expr, uint32_t point) {
    teller->variables.count = 0;
    expr_list_variables(teller->search->arena, expr, teller->stamps, ++teller->stamp,
                        &teller->variables);
    vec_each(variable, &teller->variables) {
        const Variable *own = &teller->system->variables.items[*variable];
        if (own->scope == SCOPE_SLICED || ((own->scope == SCOPE_FRAME || own->was_in_frame) &&
                                           !system_is_live(teller->system, point, *variable))) {
            return false;
        }
    }
    return expr && !expr->unknown;
}

static void tell_act(Teller *teller, const Move *move, const Act *act) {
    bool is_choice = act->did == DID_CHOOSE || act->did == DID_DRAW || act->did == DID_ASK;
    bool has_value = is_known(teller, act->value, is_choice ? move->to : move->from);
    int64_t value = has_value ? system_evaluate(teller->system, act->value,
                                                is_choice ? teller->after : teller->before)
                              : 0;
    if (act->did == DID_ASK) {
        vec_push(teller->search->arena, &teller->fault.inputs, value);
        return;
    }
    if (act->did == DID_CREATE) {
        teller->numbers[value] = teller->thread_count++;
    }
    if (act->did == DID_CREATE || act->did == DID_JOIN) {
        value = teller->numbers[value];
    } else if (act->did >= DID_LOCK && act->did <= DID_UNLOCK) {
        value = (int64_t)(hash_combine(1, (uint64_t)value) >> 33);
    } else if (!is_choice && (!has_value || value != (int)value)) {
        value = act->did == DID_EXIT ? 0 : INT32_MIN;
    }
    tell(teller, act->did, act->site, (int)value);
}

static bool wraps(Teller *teller, const Expr *expr) {
    if (!expr || teller->stamps[expr->id] == teller->stamp) {
        return false;
    }
    teller->stamps[expr->id] = teller->stamp;
    if (expr->kind == EXPR_CAST && expr->number &&
        system_evaluate(teller->system, expr, teller->before) !=
            system_evaluate(teller->system, expr->operands[0], teller->before)) {
        return true;
    }
    return wraps(teller, expr->operands[0]) || wraps(teller, expr->operands[1]) ||
           wraps(teller, expr->operands[2]);
}

static void pause_at(Teller *teller, uint32_t index, const int64_t *values) {
    const Point *point = &teller->system->points.items[index];
    for (uint32_t i = 0; i < teller->system->atoms.count; i++) {
        int64_t value = system_evaluate(teller->system, teller->system->atoms.items[i], values);
        if (value != teller->observed[i]) {
            teller->observed[i] = value;
            tell(teller, DID_OBSERVE, i,
                 value > INT32_MAX   ? INT32_MAX
                 : value < INT32_MIN ? INT32_MIN
                                     : (int)value);
        }
    }
    tell(teller, DID_PAUSE, point->site, point->awaits ? point->awaits : AWAIT_LOOP);
    teller->is_within_step = false;
}

static const Move *move_of(const Teller *teller, const PathStep *step) {
    uint32_t move = teller->search->relations.meanings.items[step->rule->meaning].move;
    return move == NOWHERE ? NULL : &teller->system->moves.items[move];
}

static void tell_step(Teller *teller, const PathStep *step) {
    const Move *move = move_of(teller, step);
    encoding_decode(&teller->search->encoding, step->before, teller->before);
    encoding_decode(&teller->search->encoding, step->after, teller->after);
    if (!move) {
        pause_at(teller, step->rule->symbol, teller->before);
        return;
    }
    const Point *point = &teller->system->points.items[move->from];
    if (point->is_stop && teller->is_within_step) {
        pause_at(teller, move->from, teller->before);
    }
    if (!teller->is_within_step) {
        tell(teller, DID_RESUME, point->site, 0);
        teller->is_within_step = true;
    }
    vec_each(act, &move->acts) {
        tell_act(teller, move, act);
    }
    teller->stamp++;
    teller->fault.has_wrapped |= teller->search->options->system.bits && wraps(teller, move->guard);
    vec_each(assignment, &move->assignments) {
        teller->fault.has_wrapped |=
            teller->search->options->system.bits && wraps(teller, assignment->value);
    }
    if (move->kind == MOVE_FAULT) {
        teller->fault.example.fault =
            (ModelEvent){DID_FAULT, teller->thread, move->site,
                         (int)system_evaluate(teller->system, move->fault, teller->before)};
    }
}

static void tell_context(Teller *teller, const Context *context, bool ends_at_stop) {
    teller->thread = teller->numbers[context->strand];
    for (uint32_t i = context->path.count; i--;) {
        tell_step(teller, &context->path.items[i]);
    }
    const Move *last = context->path.count ? move_of(teller, context->path.items) : NULL;
    if (last && last->kind == MOVE_STEP && ends_at_stop) {
        pause_at(teller, last->to, teller->after);
    }
}

// A replay can only tell that a lap is over where the thread stands before something.
static void tell_cycle(Teller *teller, const Context *cycle) {
    Trail *trail = &teller->fault.example.trail;
    const PathStep *steps = cycle->path.items;
    uint32_t count = cycle->path.count;
    uint32_t stop = 0;
    while (stop < count &&
           !teller->system->points.items[move_of(teller, &steps[count - 1 - stop])->from].is_stop) {
        stop++;
    }
    bool has_ended = move_of(teller, steps)->from == teller->system->exit;
    for (uint32_t i = 0; count && i <= stop + count; i++) {
        const PathStep *step = &steps[count - 1 - i % count];
        if (i == stop || i == stop + count) {
            encoding_decode(&teller->search->encoding, step->before, teller->before);
            pause_at(teller, move_of(teller, step)->from, teller->before);
            trail->cycle_start = i == stop ? trail->events.count : trail->cycle_start;
        }
        if (i == stop + count || (has_ended && i == stop)) {
            return;
        }
        tell_step(teller, step);
    }
}

void retell(Search *search, const Route *route) {
    Arena *arena = search->arena;
    System *system = search->system;
    Teller teller = {search,
                     system,
                     {{{.cycle_start = NO_CYCLE}, route->ending},
                      &system->model,
                      .contexts = route->contexts.count - route->loops},
                     arena_array(arena, int64_t, system->variables.count),
                     arena_array(arena, int64_t, system->variables.count),
                     arena_array(arena, int64_t, system->atoms.count),
                     .thread_count = 1,
                     .stamps = arena_array(arena, uint32_t, system->exprs.all.count)};
    for (uint32_t i = 0; i < system->atoms.count; i++) {
        teller.observed[i] = INT64_MIN;
    }
    bool breaks_formula =
        route->ending.value == MODEL_INVARIANT || route->ending.value == MODEL_CYCLE;
    for (uint32_t i = route->contexts.count; i-- > route->loops;) {
        tell_context(&teller, &route->contexts.items[i], !breaks_formula);
    }
    if (route->loops) {
        tell_cycle(&teller, route->contexts.items);
    }
    Counterexample *example = &teller.fault.example;
    example->fault.thread =
        route->ending.did ? teller.numbers[route->ending.thread] : example->fault.thread;
    example->finding =
        counterexample_describe(arena, &system->model, example, search->options->formula);
    if (report_suppresses(search->options->report, &example->finding)) {
        search->result->has_hidden_faults = true;
    } else {
        vec_push(arena, &search->result->faults, teller.fault);
    }
}
