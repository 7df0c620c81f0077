#include "analyzer/passes/accesses.h"

#include "analyzer/passes/cells.h"
#include "analyzer/passes/lent_locks.h"
#include "analyzer/passes/lookups.h"
#include "analyzer/passes/start_gates.h"
#include "base/map.h"

enum {
    MOST_SHARP_TARGETS = 12
};

// What holds of an access in all visits that enter its context with the same tenures.
typedef struct {
    const Event *event;
    const Pointers *pointers;
    uint32_t number; // The same for sites with the same event and pointers.
    uint32_t line;
    Tenure tenure;
    bool is_anonymous, is_handed_on;
} Site;

typedef Vec(Site) SiteVec;

typedef struct {
    Arena *arena;
    const Visits *visits;
    Overlap *overlap;
    GuardTable *guards;
    Accesses *result;
    CellSorter *cells;
    const StartGates *gates;
    const LentLocks *loans;
    bool is_serving;
    IntMap lines;
    Interner site_numbers;
    Memo circumstances, sites;
    IntMap *seen; // By function: from the numbers of a site and of circumstances.
} Collector;

static Circumstances *intern(Collector *collector, Circumstances wanted) {
    uint64_t flags = (uint64_t)wanted.tenure << 16 | wanted.is_event_driven << 8 |
                     wanted.is_start_up << 9 | wanted.is_anonymous << 10 |
                     wanted.is_first_use << 11 | wanted.is_counted << 12 | wanted.is_masked << 13 |
                     wanted.writes | wanted.frees << 1 | wanted.is_atomic << 2 |
                     wanted.is_signal_safe << 3 | wanted.is_guess << 4 | wanted.is_flag << 5 |
                     wanted.is_diffuse << 6 | wanted.is_life_cycle << 14 | wanted.is_fatal << 15 |
                     (uint64_t)(uint8_t)wanted.shift << 40 | (uint64_t)wanted.is_scanned << 35 |
                     (uint64_t)wanted.is_shutdown << 32 | (uint64_t)wanted.is_handed_on << 33 |
                     (uint64_t)wanted.takes_part << 34 | wanted.is_called_back << 7;
    Handshake handshake = wanted.handshake;
    void **slot = memo_slot(collector->arena, &collector->circumstances, KEY(wanted.stage.thread),
                            KEY(wanted.stage.phase), KEY(wanted.guards), flags, handshake.awaited,
                            handshake.announced, handshake.repeated, handshake.barriers,
                            wanted.gates_passed, wanted.gates_closed, wanted.loans_excluded,
                            KEY(wanted.callback), KEY(wanted.found_in));
    if (!*slot) {
        wanted.number = collector->result->circumstances.count;
        *slot = arena_copy(collector->arena, &wanted, sizeof wanted);
        vec_push(collector->arena, &collector->result->circumstances, *slot);
    }
    return *slot;
}

static bool is_shared(const Collector *collector, const Object *object) {
    return collector->guards->escapes[object->index] && !object->is_read_only;
}

static bool may_be_shared(const Collector *collector, const Pointers *pointers) {
    for (uint32_t i = 0; i < pointers->count; i++) {
        if (is_shared(collector, pointers->targets[i]->object)) {
            return true;
        }
    }
    return pointers->is_open;
}

// Whether the address is in a global, or in what a fixed path from one leads to.
// The head of a list that the function moves on names another node each time.
static bool is_named(const Ownership *ownership, const Outline *outline, const Term *address) {
    const Term *root = term_root(address);
    while (root->kind == TERM_LOAD && root->symbol->is_static) {
        if (ownership_moves_on(ownership, outline, root)) {
            return false;
        }
        root = term_root(root->left);
    }
    return root->symbol->is_static;
}

static bool is_one_of_many(const Contexts *contexts, const Pointers *pointers) {
    for (uint32_t i = 0; i < pointers->count; i++) {
        const Target *target = pointers->targets[i];
        bool is_record = target->object->kind == OBJECT_HEAP && type_record(target->object->type);
        if (contexts->object_repeats[target->object->index] ||
            (is_record && target->displacement == ANY_ELEMENT)) {
            return true;
        }
    }
    return false;
}

// A function that ends by releasing a lock that it does not seem to hold was probably handed it: by
// another thread, or across a `longjmp`.
static const Holdings *with_handed_lock(const Collector *collector, const Moment *moment) {
    const Context *context = moment->visit->context;
    const Event *release = context->outline->last_release;
    if (!release || release->index < moment->event->index) {
        return moment->held;
    }
    Hold handed = locksets_subject((Point){context, release});
    handed.is_certain = false;
    for (uint32_t i = 0; i < moment->held->count; i++) {
        if (holds_may_alias(&moment->held->items[i], &handed)) {
            return moment->held;
        }
    }
    HoldingsTable *table = locksets_table(collector->visits->locksets);
    HoldList list;
    holds_open(&list, moment->held);
    holds_acquire(table, &list, handed);
    return holds_close(table, &list);
}

static bool follows_work_loop(const Outline *entry, const Event *event) {
    const FlowBlock *blocks = entry->graph.blocks;
    uint32_t block = event->block;
    while (block && !blocks[block].loop) {
        block = blocks[block].dominator;
    }
    return block && block != event->block;
}

static bool is_shutdown(const Visit *visit, const Event *event) {
    if (visit->thread->kind == THREAD_SPAWNED && !visit->caller) {
        return follows_work_loop(visit->context->outline, event);
    }
    if (visit->thread->kind != THREAD_MAIN || visit->is_event_driven) {
        return false;
    }
    for (; visit; event = visit->call, visit = visit->caller) {
        const Event *loop = visit->context->outline->event_loop;
        if (loop && loop->index < event->index) {
            return true;
        }
    }
    return false;
}

// For `slots[id + 1]` in a thread's own function, where `id` is its argument or lies there.
static int8_t slot_shift(const Visit *visit, const Term *address) {
    address = term_without_fields(address);
    if (visit->caller || address->kind != TERM_ELEMENT) {
        return NO_SHIFT;
    }
    int64_t shift = term_addend(address->right);
    const Term *id = shift ? address->right->left : address->right;
    bool is_own = id->kind == TERM_PARAMETER ||
                  (id->kind == TERM_LOAD && term_root(id->left)->kind == TERM_PARAMETER);
    return (int8_t)(is_own && shift >= -1 && shift <= 1 ? shift : NO_SHIFT);
}

// What is the same for all accesses of a visit.
static Circumstances describe_visit(const Collector *collector, const Visit *visit) {
    const Outline *outline = visit->context->outline;
    const Outline *above = visit->caller ? visit->caller->context->outline : outline;
    return (Circumstances){
        .stage.thread = visit->thread,
        .loans_borrowed = lent_locks_borrowed(collector->loans, visit->thread),
        .is_called_back = visit->is_guess,
        .is_event_driven = visit->is_event_driven,
        .is_start_up =
            visit->thread->kind == THREAD_MAIN &&
            (!visit->context->repeats || (collector->is_serving && !visit->is_event_driven)),
        .callback = visit->is_event_driven ? visit->callback : NULL,
        .is_serving = collector->is_serving,
        .is_life_cycle = visit->is_life_cycle,
        .is_fatal = outline->is_fatal && visit->caller,
        .is_masked = outline_has_role(outline, ROLE_SIGNAL_MASK) ||
                     outline_has_role(above, ROLE_SIGNAL_MASK),
    };
}

static void describe_site(const Visit *visit, const Site *site, Circumstances *described) {
    const Event *event = site->event;
    bool is_argument = site->tenure == TENURE_ARGUMENT;
    described->tenure = site->tenure;
    described->shift = (int8_t)(is_argument ? slot_shift(visit, event->address) : NO_SHIFT);
    described->takes_part = visit->takes_part && is_argument;
    described->writes = event->kind != EVENT_READ;
    described->frees = event->kind == EVENT_FREE;
    described->is_atomic = event->is_atomic;
    described->is_signal_safe = event->is_signal_safe;
    described->is_guess = event->is_guess;
    described->is_flag = event->value && event->value->kind == TERM_CONSTANT;
    described->is_counted = described->frees && visit_drops_reference(visit);
    described->is_anonymous = site->is_anonymous;
    described->is_handed_on = site->is_handed_on;
    described->is_diffuse = site->pointers->count > MOST_SHARP_TARGETS;
}

static void describe_moment(const Collector *collector, const Moment *moment,
                            Circumstances *described) {
    const Visit *visit = moment->visit;
    described->stage.phase = moment->phase;
    described->guards = guards_at(collector->guards, with_handed_lock(collector, moment),
                                  (Point){visit->context, moment->event});
    described->handshake = moment->handshake;
    described->gates_passed = start_gates_passed(collector->gates, visit, moment->event);
    described->gates_closed = start_gates_closed(collector->gates, visit->thread, moment->held);
    described->loans_excluded = lent_locks_excluded(collector->loans, visit->thread, moment->held);
    described->is_shutdown = collector->is_serving && is_shutdown(visit, moment->event);
    described->is_first_use = moment->is_first_use;
}

static void describe_lookup(const Collector *collector, const Visit *visit, const Site *site,
                            Circumstances *described) {
    if (site->is_anonymous && site->tenure == TENURE_NONE && !described->is_diffuse &&
        !site->pointers->is_open) {
        described->found_in = lookup_origin(collector->visits->ownership,
                                            collector->guards->contexts, visit, site->event);
        described->is_scanned =
            described->found_in && lookup_is_scan(visit->context->outline, site->event);
    }
}

static void add_site(Collector *collector, const Visit *visit, const Event *event, SiteVec *sites) {
    Ownership *ownership = collector->visits->ownership;
    const Outline *outline = visit->context->outline;
    Site site = {event, context_value(visit->context, event->address)};
    if (!may_be_shared(collector, site.pointers)) {
        return;
    }
    site.tenure = ownership_of_access(ownership, outline, visit->tenures, event);
    if (site.tenure == TENURE_FRESH) {
        return;
    }
    const void *identity[] = {event, site.pointers};
    site.number =
        intern_bytes(collector->arena, &collector->site_numbers, identity, sizeof identity);
    site.line = int_map_get_or_put(collector->arena, &collector->lines,
                                   pair_key(outline->index, event->source->at.line),
                                   collector->lines.count);
    site.is_anonymous = site.tenure != TENURE_ARGUMENT && site.tenure != TENURE_MAKER &&
                        !is_named(ownership, outline, event->address) &&
                        is_one_of_many(collector->guards->contexts, site.pointers);
    site.is_handed_on = site.tenure < TENURE_TAKEN &&
                        ownership_is_handed_on(ownership, outline, visit->tenures, event);
    vec_push(collector->arena, sites, site);
}

// Many visits have one context, and most of its accesses are of locals.
static const SiteVec *sites_of(Collector *collector, const Visit *visit) {
    void **slot =
        memo_slot(collector->arena, &collector->sites, KEY(visit->context), visit->tenures);
    if (!*slot) {
        *slot = arena_new(collector->arena, SiteVec);
        vec_each(event, &visit->context->outline->events) {
            if (event_is_access(*event) && (*event)->source) {
                add_site(collector, visit, *event, *slot);
            }
        }
    }
    return *slot;
}

static void add_access(Collector *collector, const Access *access, const Pointers *pointers) {
    const Circumstances *circumstances = access->circumstances;
    if (pointers->is_open || circumstances->is_diffuse) {
        cells_add_vague(collector->cells, access);
    }
    bool takes = (circumstances->frees && !circumstances->is_counted) ||
                 circumstances->tenure == TENURE_TAKEN ||
                 (circumstances->found_in && circumstances->guards->count &&
                  lookup_marks(access->visit->context->outline, access->event));
    // A long list of targets says no more than their type does.
    for (uint32_t i = 0; !circumstances->is_diffuse && i < pointers->count; i++) {
        if (is_shared(collector, pointers->targets[i]->object)) {
            cells_add_touch(collector->cells, access, pointers->targets[i], takes);
        }
    }
}

static void collect(Collector *collector, const Visit *visit) {
    const SiteVec *sites = sites_of(collector, visit);
    const Circumstances common = describe_visit(collector, visit);
    IntMap *seen = &collector->seen[visit->context->outline->index];
    vec_each(site, sites) {
        Moment moment;
        if (!visits_moment(collector->visits, visit, site->event, &moment) ||
            overlap_is_alone(collector->overlap, moment_stage(&moment))) {
            continue;
        }
        Circumstances described = common;
        describe_site(visit, site, &described);
        describe_moment(collector, &moment, &described);
        describe_lookup(collector, visit, site, &described);
        Circumstances *circumstances = intern(collector, described);
        uint32_t known = seen->count;
        if (int_map_get_or_put(collector->arena, seen,
                               pair_key(site->number, circumstances->number), known) == known) {
            Access access = {visit,
                             site->event,
                             moment.held,
                             circumstances,
                             site->line,

                             site->pointers->count == 1};
            circumstances->access_count++;
            add_access(collector, arena_copy(collector->arena, &access, sizeof access),
                       site->pointers);
        }
    }
}

Accesses *accesses_collect(Arena *arena, const Outlines *outlines, const Visits *visits,
                           Overlap *overlap, GuardTable *guards, Memory *memory) {
    const LentLocks *loans = lent_locks_find(arena, guards->contexts, visits, overlap);
    Accesses *result = arena_new(arena, Accesses);
    Collector collector = {arena,
                           visits,
                           overlap,
                           guards,
                           result,
                           cells_begin(arena, memory, guards->contexts, result),
                           start_gates_find(arena, guards->contexts, visits, overlap, loans),
                           loans,
                           .seen = arena_array(arena, IntMap, outlines->count)};
    vec_each(visit, &visits->items) {
        collector.is_serving |= (*visit)->is_event_driven && (*visit)->thread->kind == THREAD_MAIN;
    }
    vec_each(visit, &visits->items) {
        collect(&collector, *visit);
    }
    cells_finish(collector.cells);
    result->line_count = collector.lines.count;
    result->guards_count = guards->known.count;
    return result;
}

const char *cell_subject(Arena *arena, const Cell *cell) {
    if (cell->field || !cell->target) {
        return field_full_name(arena, cell->field);
    }
    const Object *object = cell->target->object;
    if (object->name || !object->instance) {
        return object_subject(arena, object);
    }
    // Without a line number, which would not survive an edit.
    const Instance *maker = object->instance;
    while (maker->caller && maker->wanted) {
        maker = maker->caller;
    }
    return arena_printf(arena, "memory from %s", maker->outline->function->name);
}

void accesses_dump(const Accesses *accesses, FILE *out) {
    Arena *scratch = arena_create();
    vec_each(cell, &accesses->cells) {
        fprintf(out, "%s\n",
                (*cell)->target ? target_name(scratch, (*cell)->target)
                                : cell_subject(scratch, *cell));
        vec_each(group, &(*cell)->groups) {
            const Circumstances *circumstances = (*group)->circumstances;
            const Thread *thread = circumstances->stage.thread;
            vec_each(access, &(*group)->accesses) {
                fprintf(out, "  %s: %s#%u %s, %s, holding ",
                        location_brief(scratch, &(*access)->event->source->at), thread_name(thread),
                        thread->index, circumstances->writes ? "writes" : "reads",
                        tenure_name(circumstances->tenure));
                holdings_print(scratch, (*access)->held, out);
                fputc('\n', out);
            }
        }
    }
    arena_destroy(scratch);
}
