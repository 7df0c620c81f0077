#include "analyzer/passes/accesses.h"

#include "analyzer/passes/counted_loops.h"
#include "analyzer/passes/lent_locks.h"
#include "analyzer/passes/lookups.h"
#include "analyzer/passes/start_gates.h"
#include "base/map.h"

enum {
    MOST_SHARP_TARGETS = 12,
    MOST_LEAF_FIELDS = 64
};

typedef struct {
    const Access *access;
    const Target *target;
} Touch;

typedef Vec(Touch) TouchVec;

typedef struct {
    Arena *arena;
    const Visits *visits;
    Overlap *overlap;
    GuardTable *guards;
    Memory *memory;
    Accesses *result;
    TouchVec *touches; // By object.
    const StartGates *gates;
    const LentLocks *loans;
    bool *change_hands; // By object.
    bool is_serving;
    Memo circumstances, seen, groups, field_cells, object_cells, untracked, alike, shared;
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
        *slot = arena_copy(collector->arena, &wanted, sizeof wanted);
        vec_push(collector->arena, &collector->result->circumstances, *slot);
    }
    return *slot;
}

static void add_to_cell(Collector *collector, Cell *cell, AccessGroup wanted,
                        const Access *access) {
    void **slot = memo_slot(collector->arena, &collector->groups, KEY(cell),
                            KEY(wanted.circumstances) | wanted.is_by_type | wanted.has_start << 1,
                            wanted.start, wanted.end);
    if (!*slot) {
        *slot = arena_copy(collector->arena, &wanted, sizeof wanted);
        vec_push(collector->arena, &cell->groups, *slot);
        cell->is_used_after_hand_off |= wanted.circumstances->is_handed_on;
    }
    AccessGroup *group = *slot;
    if (!group->accesses.count || vec_last(&group->accesses)->event != access->event) {
        vec_push(collector->arena, &group->accesses, access);
    }
}

static Cell *add_cell(Collector *collector, const Target *target, const Field *field) {
    Cell *cell = arena_new(collector->arena, Cell);
    *cell = (Cell){target, field};
    vec_push(collector->arena, &collector->result->cells, cell);
    return cell;
}

static const Record *record_of(const Type *type) {
    return type ? type_innermost(type)->record : NULL;
}

static void add_by_type(Collector *collector, const Access *access, const Field *field,
                        const Type *type, int *budget) {
    const Record *record = record_of(type);
    if (record) {
        for (uint32_t i = 0; *budget > 0 && i < record->fields.count; i++) {
            const Field *inner = &record->fields.items[i];
            add_by_type(collector, access, inner, inner->type, budget);
        }
    } else if (field) {
        void **slot = memo_slot(collector->arena, &collector->field_cells, KEY(field));
        *slot = *slot ? *slot : add_cell(collector, NULL, field);
        AccessGroup group = {access->circumstances, 0, UINT64_MAX, .is_by_type = true};
        add_to_cell(collector, *slot, group, access);
        --*budget;
    }
}

static void add_vague(Collector *collector, const Access *access) {
    const Event *event = access->event;
    const Field *field = event->address->field;
    const Type *type = event->library ? event->address->pointee : event->source->type;
    int budget = MOST_LEAF_FIELDS;
    if (event->kind != EVENT_FREE && !event->is_guess) {
        add_by_type(collector, access, field, type, &budget);
    }
    if ((budget == MOST_LEAF_FIELDS || budget <= 0) &&
        memo_add(collector->arena, &collector->untracked, KEY(event))) {
        collector->result->untracked_count++;
    }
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
        bool is_record = target->object->kind == OBJECT_HEAP && record_of(target->object->type);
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

static Circumstances describe(Collector *collector, const Moment *moment, Tenure tenure) {
    const Event *event = moment->event;
    const Pointers *pointers = context_value(moment->visit->context, event->address);
    const Outline *outline = moment->visit->context->outline;
    const Outline *above =
        moment->visit->caller ? moment->visit->caller->context->outline : outline;
    Ownership *ownership = collector->visits->ownership;
    Circumstances described = {
        .stage = moment_stage(moment),
        .guards = guards_at(collector->guards, with_handed_lock(collector, moment),
                            (Point){moment->visit->context, event}),
        .handshake = moment->handshake,
        .gates_passed = start_gates_passed(collector->gates, moment->visit, event),
        .gates_closed = start_gates_closed(collector->gates, moment->visit->thread, moment->held),
        .loans_borrowed = lent_locks_borrowed(collector->loans, moment->visit->thread),
        .loans_excluded =
            lent_locks_excluded(collector->loans, moment->visit->thread, moment->held),
        .tenure = tenure,
        .shift = (int8_t)(tenure == TENURE_ARGUMENT ? slot_shift(moment->visit, event->address)
                                                    : NO_SHIFT),
        .writes = event->kind != EVENT_READ,
        .frees = event->kind == EVENT_FREE,
        .is_atomic = event->is_atomic,
        .is_signal_safe = event->is_signal_safe,
        .is_guess = event->is_guess,
        .is_called_back = moment->visit->is_guess,
        .is_event_driven = moment->visit->is_event_driven,
        .is_start_up = moment->visit->thread->kind == THREAD_MAIN &&
                       (!moment->visit->context->repeats ||
                        (collector->is_serving && !moment->visit->is_event_driven)),
        .callback = moment->visit->is_event_driven ? moment->visit->callback : NULL,
        .is_shutdown = collector->is_serving && is_shutdown(moment->visit, event),
        .is_serving = collector->is_serving,
        .is_life_cycle = moment->visit->is_life_cycle,
        .is_fatal = outline->is_fatal && moment->visit->caller,
        .is_anonymous = tenure != TENURE_ARGUMENT && tenure != TENURE_MAKER &&
                        !is_named(ownership, outline, event->address) &&
                        is_one_of_many(collector->guards->contexts, pointers),
        .is_first_use = moment->is_first_use,
        .is_counted = event->kind == EVENT_FREE && (outline->counts_down || above->counts_down),
        .is_masked = outline_has_role(outline, ROLE_SIGNAL_MASK) ||
                     outline_has_role(above, ROLE_SIGNAL_MASK),
        .is_flag = event->value && event->value->kind == TERM_CONSTANT,
        .is_diffuse = pointers->count > MOST_SHARP_TARGETS,
        .is_handed_on = tenure < TENURE_TAKEN &&
                        ownership_is_handed_on(ownership, outline, moment->visit->tenures, event),
        .takes_part = moment->visit->takes_part && tenure == TENURE_ARGUMENT,
    };
    if (described.is_anonymous && tenure == TENURE_NONE && !described.is_diffuse &&
        !pointers->is_open) {
        described.found_in =
            lookup_origin(ownership, collector->guards->contexts, moment->visit, event);
        described.is_scanned = described.found_in && lookup_is_scan(outline, event);
    }
    return described;
}

typedef Vec(const Event *) EventList;

// Many visits have one context, and most of its accesses are of locals.
static const EventList *shared_accesses(Collector *collector, const Context *context) {
    void **slot = memo_slot(collector->arena, &collector->shared, KEY(context));
    if (!*slot) {
        EventList *list = *slot = arena_new(collector->arena, EventList);
        vec_each(event, &context->outline->events) {
            if (event_is_access(*event) && (*event)->source &&
                may_be_shared(collector, context_value(context, (*event)->address))) {
                vec_push(collector->arena, list, *event);
            }
        }
    }
    return *slot;
}

static void collect(Collector *collector, const Visit *visit, const Event *event) {
    const Pointers *pointers = context_value(visit->context, event->address);
    Moment moment;
    if (!visits_moment(collector->visits, visit, event, &moment) ||
        overlap_is_alone(collector->overlap, (Stage){visit->thread, moment.phase})) {
        return;
    }
    Tenure tenure = ownership_of_access(collector->visits->ownership, visit->context->outline,
                                        visit->tenures, event);
    if (tenure == TENURE_FRESH) {
        return;
    }
    Circumstances *circumstances = intern(collector, describe(collector, &moment, tenure));
    Access wanted = {visit, event, moment.held, circumstances,
                     pair_key(visit->context->outline->index, event->source->at.line)};
    if (!memo_add(collector->arena, &collector->seen, KEY(event), KEY(pointers),
                  KEY(wanted.circumstances))) {
        return;
    }
    circumstances->access_count++;
    const Access *access = arena_copy(collector->arena, &wanted, sizeof wanted);
    if (pointers->is_open || access->circumstances->is_diffuse) {
        add_vague(collector, access);
    }
    bool takes = (circumstances->frees && !circumstances->is_counted) || tenure == TENURE_TAKEN ||
                 (circumstances->found_in && circumstances->guards->count &&
                  lookup_marks(visit->context->outline, event));
    // A long list of targets says no more than their type does.
    for (uint32_t i = 0; !access->circumstances->is_diffuse && i < pointers->count; i++) {
        const Target *target = pointers->targets[i];
        if (is_shared(collector, target->object)) {
            vec_push(collector->arena, &collector->touches[target->object->index],
                     (Touch){access, target});
            collector->change_hands[target->object->index] |= takes;
        }
    }
}

// A loop between two constants touches only that part of an array.
static void narrow_to_loop(const Access *access, AccessGroup *group) {
    const Context *context = access->visit->context;
    const Term *element = term_without_fields(access->event->address);
    int64_t first;
    int64_t end;
    if (element->kind != TERM_ELEMENT || access->event->spans_elements ||
        !counter_bounds(context->outline, element->right, access->event->block, &first, &end)) {
        return;
    }
    const Target *array = pointers_exact(context_value(context, element->left));
    if (array) {
        uint64_t base = array->offset + (uint64_t)array->displacement;
        group->start = base + (uint64_t)first * (uint64_t)element->number;
        group->end = base + (uint64_t)end * (uint64_t)element->number;
    }
}

static AccessGroup group_of(Touch touch) {
    const Event *event = touch.access->event;
    AccessGroup group = {touch.access->circumstances, 0, UINT64_MAX};
    if (touch.target->displacement != ANY_ELEMENT) {
        group.start = touch.target->offset + (uint64_t)touch.target->displacement;
        group.end = event->spans_elements ? UINT64_MAX : group.start + event->size;
        group.is_exact = !event->spans_elements;
        group.has_start = context_value(touch.access->visit->context, event->address)->count == 1;
    } else {
        narrow_to_loop(touch.access, &group);
    }
    return group;
}

// Accesses through unknown pointers may be of any object that has the field.
static void add_unknown_aliases(Collector *collector, Cell *cell) {
    const Cell *unknown = memo_find(&collector->field_cells, KEY(cell->field));
    for (uint32_t i = 0; unknown && i < unknown->groups.count; i++) {
        if (!unknown->groups.items[i]->circumstances->is_diffuse) {
            vec_push(collector->arena, &cell->groups, unknown->groups.items[i]);
        }
    }
}

// A library's buffer is one cell, whatever its fields.
static uint32_t cell_offset(const Target *target) {
    return target->object->kind == OBJECT_LIBRARY ? 0 : target->offset;
}

static int compare_cells(const void *left, const void *right) {
    return COMPARE((*(Cell *const *)left)->target->offset, (*(Cell *const *)right)->target->offset);
}

static void add_to_covered_cells(Collector *collector, Cell *const *cells, uint32_t count,
                                 Touch touch) {
    uint32_t offset = cell_offset(touch.target);
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (cells[middle]->target->offset < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const Event *event = touch.access->event;
    AccessGroup group = group_of(touch);
    for (uint32_t i = low; i < count && cells[i]->target->offset - offset < event->size; i++) {
        add_to_cell(collector, cells[i], group, touch.access);
    }
}

// Records from several sites that are always accessed together need their cells only once.
static bool repeats_another(Collector *collector, const Object *object, const TouchVec *touches) {
    if (object->kind != OBJECT_HEAP || !record_of(object->type) || !touches->count) {
        return false;
    }
    const bool *repeats = collector->guards->contexts->object_repeats;
    void **slot =
        memo_slot(collector->arena, &collector->alike, KEY(record_of(object->type)), touches->count,
                  KEY(vec_last(touches).access), repeats[object->index], object->storage != NULL);
    const TouchVec *known = *slot;
    *slot = known ? *slot : (void *)touches;
    for (uint32_t i = 0; known && i < touches->count; i++) {
        const Touch *left = &known->items[i];
        const Touch *right = &touches->items[i];
        if (left->access != right->access || left->target->offset != right->target->offset ||
            left->target->displacement != right->target->displacement) {
            return false;
        }
    }
    return known != NULL;
}

// A cell begins wherever an access does, so accesses that overlap have a cell in common.
static void divide_object(Collector *collector, const Object *object, const TouchVec *touches) {
    uint32_t first = collector->result->cells.count;
    vec_each(touch, touches) {
        uint32_t offset = cell_offset(touch->target);
        if (memo_add(collector->arena, &collector->object_cells, object->index, offset)) {
            const Target *target = memory_target(collector->memory, object, offset, 0);
            add_cell(collector, target, target_field(target));
        }
    }
    uint32_t count = collector->result->cells.count - first;
    if (count == 0) {
        return;
    }
    Cell **cells = collector->result->cells.items + first;
    qsort(cells, count, sizeof *cells, compare_cells);
    vec_each(touch, touches) {
        add_to_covered_cells(collector, cells, count, *touch);
    }
    for (uint32_t i = 0; i < count; i++) {
        cells[i]->changes_hands = object->storage || collector->change_hands[object->index];
        add_unknown_aliases(collector, cells[i]);
    }
}

Accesses *accesses_collect(Arena *arena, const Visits *visits, Overlap *overlap, GuardTable *guards,
                           Memory *memory) {
    const LentLocks *loans = lent_locks_find(arena, guards->contexts, visits, overlap);
    Collector collector = {arena,
                           visits,
                           overlap,
                           guards,
                           memory,
                           arena_new(arena, Accesses),
                           arena_array(arena, TouchVec, memory->objects.count),
                           start_gates_find(arena, guards->contexts, visits, overlap, loans),
                           loans,
                           arena_array(arena, bool, memory->objects.count)};
    vec_each(visit, &visits->items) {
        collector.is_serving |= (*visit)->is_event_driven && (*visit)->thread->kind == THREAD_MAIN;
    }
    vec_each(visit, &visits->items) {
        const EventList *events = shared_accesses(&collector, (*visit)->context);
        vec_each(event, events) {
            collect(&collector, *visit, *event);
        }
    }
    vec_each(object, &memory->objects) {
        const TouchVec *touches = &collector.touches[(*object)->index];
        if (!repeats_another(&collector, *object, touches)) {
            divide_object(&collector, *object, touches);
        }
    }
    return collector.result;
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
