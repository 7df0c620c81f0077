#include "analyzer/passes/visits.h"

#include <string.h>

#include "base/map.h"

enum {
    MOST_VISITS = 24,
    MOST_LEAF_VISITS = 512, // To a context that is cheap to visit.
    HUGE_PROGRAM = 200000,  // In events, over all contexts.
    THREAD_SHARE = 40000    // The events that a thread of such a program may visit freely.
};

typedef struct {
    uint32_t count;
    Visit *widened;
} Crowd;

typedef struct {
    Arena *arena;
    Visits *visits;
    Memo known, crowds, starts;
    Vec(Visit *) queue;
    uint64_t *spent; // By thread.
    bool is_huge;
} Explorer;

static void enqueue(Explorer *explorer, Visit *visit) {
    if (!visit->is_queued) {
        visit->is_queued = true;
        vec_push(explorer->arena, &explorer->queue, visit);
    }
}

static void merge_into(Explorer *explorer, Visit *visit, const Visit *other) {
    const Visits *visits = explorer->visits;
    Visit before = *visit;
    visit->handshake = handshake_common(visit->handshake, other->handshake);
    visit->is_guess &= other->is_guess;
    visit->takes_part &= other->takes_part;
    visit->has_other_callers |= visit->call != other->call;
    visit->is_first_use &= other->is_first_use;
    visit->is_life_cycle &= other->is_life_cycle;
    visit->is_event_driven &= other->is_event_driven;
    if (visit->is_widened) {
        visit->held = holdings_merge(locksets_table(visits->locksets), visit->held, other->held);
        visit->phase = phases_merge(visits->phases, visit->phase, other->phase);
        visit->tenures = tenures_common(visit->tenures, other->tenures);
    }
    if (memcmp(&before.handshake, &visit->handshake, sizeof(Handshake)) != 0 ||
        before.is_guess != visit->is_guess || before.is_life_cycle != visit->is_life_cycle ||
        before.is_first_use != visit->is_first_use || before.takes_part != visit->takes_part ||
        before.is_event_driven != visit->is_event_driven || before.held != visit->held ||
        before.phase != visit->phase || before.tenures != visit->tenures) {
        enqueue(explorer, visit);
    }
}

static uint32_t most_visits(const Outline *outline) {
    return outline->events.count <= 4 ? MOST_LEAF_VISITS : MOST_VISITS;
}

// Visits are made nearest to the entry first, so those that a huge program can't afford are the
// deepest. The main thread still enters each context once, so that all threads are found.
static bool is_left_out(const Explorer *explorer, const Visit *wanted, const Crowd *crowd) {
    ThreadKind kind = wanted->thread->kind;
    uint64_t share = kind == THREAD_HANDLER ? THREAD_SHARE / 16 : THREAD_SHARE;
    return explorer->is_huge && explorer->spent[wanted->thread->index] > share &&
           (crowd || kind == THREAD_HANDLER || kind == THREAD_SPAWNED);
}

static void enter(Explorer *explorer, Visit wanted) {
    Arena *arena = explorer->arena;
    uint64_t place = pair_key(wanted.thread->index, wanted.context->index);
    // Recursion must not count barriers for ever.
    uint64_t barriers = wanted.handshake.barriers % 16;
    uint64_t key[] = {place, KEY(wanted.held->shape), KEY(wanted.phase), wanted.tenures,
                      barriers * 2 + wanted.is_event_driven};
    Visit *visit = memo_find_of(&explorer->known, key, COUNT_OF(key));
    Crowd *crowd = visit ? NULL : memo_find(&explorer->crowds, place);
    visit = crowd ? crowd->widened : visit;
    if (visit) {
        merge_into(explorer, visit, &wanted);
        return;
    }
    uint64_t *spent = &explorer->spent[wanted.thread->index];
    if (is_left_out(explorer, &wanted, crowd)) {
        explorer->visits->is_cut_short = true;
        return;
    }
    if (!crowd) {
        crowd = *memo_slot(arena, &explorer->crowds, place) = arena_new(arena, Crowd);
    }
    visit = arena_copy(arena, &wanted, sizeof wanted);
    *memo_slot_of(arena, &explorer->known, key, COUNT_OF(key)) = visit;
    visit->is_widened = crowd->count++ == most_visits(wanted.context->outline);
    crowd->widened = visit->is_widened ? visit : NULL;
    *spent += wanted.context->outline->events.count + 1;
    explorer->visits->widened_count += visit->is_widened;
    vec_push(arena, &explorer->visits->items, visit);
    enqueue(explorer, visit);
}

static void enter_thread(Explorer *explorer, const Thread *thread) {
    const Visits *visits = explorer->visits;
    vec_each(entry, &thread->entries) {
        enter(explorer, (Visit){
                            .thread = thread,
                            .context = *entry,
                            .held = locksets_table(visits->locksets)->none,
                            .phase = phases_initial(visits->phases),
                            .tenures = thread->kind == THREAD_SPAWNED ? TENURE_ARGUMENT : 0,
                            .is_life_cycle =
                                thread->kind == THREAD_CALLERS && (*entry)->outline->is_life_cycle,
                        });
    }
}

static void follow_spawn(Explorer *explorer, const Moment *moment, const Context *callee) {
    Visits *visits = explorer->visits;
    const Visit *visit = moment->visit;
    Start start = {
        visit->thread,
        threads_started(visits->threads, (Point){visit->context, moment->event}, callee),
        moment->phase,
        moment->held,
        ownership_passes_own(visits->ownership, visit->context, visit->tenures, moment->event),
        visit->is_event_driven,
    };
    if (memo_add(explorer->arena, &explorer->starts, start.parent->index, start.child->index,
                 KEY(start.phase), KEY(start.held->shape),
                 start.passes_own | start.is_event_driven << 1)) {
        vec_push(explorer->arena, &visits->starts, start);
        enter_thread(explorer, start.child);
    }
}

// `work(&jobs[0])`, beside threads that are started as `work(&jobs[i])`.
static bool takes_a_share(const Outline *outline, const Event *call) {
    if (!outline_has_role(outline, ROLE_SPAWN) || call->arguments.count != 1) {
        return false;
    }
    bool is_started = false;
    vec_each(item, &outline->calls) {
        const Event *spawn = *item;
        if (spawn->kind == EVENT_SPAWN && spawn->address == call->address &&
            spawn->arguments.count) {
            if (spawn->arguments.items[0]->symbol == call->arguments.items[0]->symbol) {
                return false;
            }
            is_started = true;
        }
    }
    return is_started;
}

static void follow_call(Explorer *explorer, const Moment *moment, const Context *callee) {
    const Visits *visits = explorer->visits;
    const Visit *visit = moment->visit;
    const Event *call = moment->event;
    bool takes_part = takes_a_share(visit->context->outline, call);
    enter(explorer,
          (Visit){
              .thread = visit->thread,
              .context = callee,
              .caller = visit,
              .call = call,
              .callback = event_has_role(call, ROLE_RUN_LOOP) ? callee->outline : visit->callback,
              .held = locksets_for_callee(visits->locksets, moment->held, call),
              .phase = moment->phase,
              .handshake = moment->handshake,
              .takes_part = visit->takes_part || takes_part,
              .tenures = takes_part
                             ? TENURE_ARGUMENT
                             : ownership_for_callee(visits->ownership, visit->context->outline,
                                                    visit->tenures, call, callee->outline),
              .is_guess = visit->is_guess || (call->is_guess && !call->library),
              .is_first_use = moment->is_first_use,
              .is_life_cycle = visit->is_life_cycle || callee->outline->is_life_cycle,
              .is_event_driven = visit->is_event_driven || event_has_role(call, ROLE_RUN_LOOP),
          });
}

static void explore(Explorer *explorer, const Visit *visit) {
    vec_each(event, &visit->context->outline->calls) {
        ContextVec callees = context_callees(visit->context, *event);
        Moment moment;
        if (!callees.count || !visits_moment(explorer->visits, visit, *event, &moment)) {
            continue;
        }
        vec_each(callee, &callees) {
            if ((*event)->kind == EVENT_SPAWN) {
                follow_spawn(explorer, &moment, *callee);
            } else {
                follow_call(explorer, &moment, *callee);
            }
        }
    }
}

// Whether telling calls apart has multiplied an already large program.
static bool is_huge(Arena *arena, const Contexts *contexts) {
    Memo functions = {0};
    uint64_t written = 0;
    uint64_t unfolded = 0;
    vec_each(context, &contexts->items) {
        const Outline *outline = (*context)->outline;
        unfolded += outline->events.count;
        written += memo_add(arena, &functions, outline->index) ? outline->events.count : 0;
    }
    return unfolded > HUGE_PROGRAM && unfolded > 2 * written;
}

static void list_synchronisations(Arena *arena, Visits *visits) {
    size_t most = 0;
    vec_each(visit, &visits->items) {
        most += (*visit)->context->outline->synchronisations.count;
    }
    vec_reserve(arena, &visits->synchronisations, most);
    vec_each(visit, &visits->items) {
        vec_each(event, &(*visit)->context->outline->synchronisations) {
            Moment moment;
            if (visits_moment(visits, *visit, *event, &moment)) {
                vec_push(arena, &visits->synchronisations, moment);
            }
        }
    }
}

void visits_explore(Arena *arena, const Contexts *contexts, Visits *visits) {
    Explorer explorer = {arena, visits,
                         .spent = arena_array(arena, uint64_t, visits->threads->items.count),
                         .is_huge = is_huge(arena, contexts)};
    vec_each(thread, &visits->threads->items) {
        if (!(*thread)->spawn.event) {
            enter_thread(&explorer, *thread);
        }
    }
    for (uint32_t next = 0; next < explorer.queue.count; next++) {
        explorer.queue.items[next]->is_queued = false;
        explore(&explorer, explorer.queue.items[next]);
    }
    list_synchronisations(arena, visits);
}

bool visits_moment(const Visits *visits, const Visit *visit, const Event *event, Moment *moment) {
    Point point = {visit->context, event};
    *moment = (Moment){
        visit,
        event,
        locksets_before(visits->locksets, visit->held, point),
        phases_before(visits->phases, visit->phase, point),
        handshakes_around(visits->handshakes, visit->handshake, point),
        visit->is_first_use || visit->context->outline->is_first_use[event->block],
    };
    return moment->held && moment->phase;
}

const Visit *visit_of_taker(const Visit *visit, const Hold *hold, const Event **event) {
    for (; visit; *event = visit->call, visit = visit->caller) {
        const Outline *outline = visit->context->outline;
        if (outline_has_event(outline, hold->taken)) {
            return visit;
        }
    }
    return NULL;
}

bool visit_drops_reference(const Visit *visit) {
    return visit->context->outline->counts_down ||
           (visit->caller && visit->caller->context->outline->counts_down);
}

void visits_dump(const Visits *visits, FILE *out) {
    Arena *scratch = arena_create();
    vec_each(item, &visits->items) {
        const Visit *visit = *item;
        fprintf(out, "%s#%u enters ", thread_name(visit->thread), visit->thread->index);
        context_print(visit->context, out);
        fputs(" holding ", out);
        holdings_print(scratch, visit->held, out);
        fputs(" with ", out);
        phase_print(visit->phase, visits->threads, out);
        fputc('\n', out);
    }
    arena_destroy(scratch);
}
