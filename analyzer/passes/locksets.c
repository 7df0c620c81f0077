#include "analyzer/passes/locksets.h"

#include <string.h>

#include "analyzer/passes/claims.h"
#include "analyzer/passes/evaluation.h"
#include "analyzer/passes/spellings.h"
#include "base/text.h"

enum {
    SMALLEST_MUTEX = 24, // In bytes.
    RECURSIVE_FLAG = 1   // Of `mtx_init`.
};

struct Locksets {
    Arena *arena;
    const Outlines *outlines;
    const Wrapper *wrappers;
    const Contexts *contexts;
    HoldingsTable *table;
    const Claims *claims;
    Property property;
    Summaries summaries;
    Memo binary_semaphores, recursive_locks; // Sets of places; the second also of fields.
    Memo raised_semaphores;                  // Places too.
    Memo applied;
};

static bool lists_any(const Memo *places, const Pointers *pointers) {
    for (uint32_t i = 0; i < pointers->count; i++) {
        if (memo_find(places, pointers->targets[i]->object->index, pointers->targets[i]->offset)) {
            return true;
        }
    }
    return false;
}

// The attributes of a mutex are taken to make it recursive, unless the program sets them up itself
// and never gives any a type.
static bool has_plain_attributes(const Outlines *outlines, const Event *set_up) {
    return set_up->value && set_up->value->pointee &&
           outlines_have_role(outlines, ROLE_LOCK_ATTRIBUTES) &&
           !outlines_have_role(outlines, ROLE_LOCK_TYPE);
}

static void note_set_up(Locksets *locksets, Point point) {
    const Event *event = point.event;
    int64_t value = 0;
    bool is_known = !event->value || context_constant(point.context, event->value, &value);
    Memo *places = NULL;
    if (event_has_role(event, ROLE_SEMAPHORE_INIT)) {
        places = is_known && value == 1 ? &locksets->binary_semaphores : NULL;
    } else if (event_has_role(event, ROLE_LOCK_INIT) &&
               !has_plain_attributes(locksets->outlines, event) &&
               (!is_known || value & RECURSIVE_FLAG || event_has_trait(event, TRAIT_RECURSIVE))) {
        places = &locksets->recursive_locks;
    }
    const Pointers *pointers = context_value(point.context, event->address);
    for (uint32_t i = 0; places && i < pointers->count; i++) {
        memo_add(locksets->arena, places, pointers->targets[i]->object->index,
                 pointers->targets[i]->offset);
    }
    if (places && event->address->field) {
        memo_add(locksets->arena, places, KEY(event->address->field));
    }
}

// A post in the function that sets a semaphore up, with no call or wait between, adds to its value.
static void note_extra_post(Locksets *locksets, Point set_up) {
    const Outline *outline = set_up.context->outline;
    const Target *place = pointers_exact(context_value(set_up.context, set_up.event->address));
    for (uint32_t i = set_up.event->index + 1; place && i < outline->events.count; i++) {
        const Event *event = outline->events.items[i];
        if (event->kind == EVENT_CALL || event->kind == EVENT_AWAIT) {
            return;
        }
        if (event_has_role(event, ROLE_SEMAPHORE_POST) && event->address == set_up.event->address) {
            memo_add(locksets->arena, &locksets->raised_semaphores, place->object->index,
                     place->offset);
        }
    }
}

// A plain mutex is all zeros.
static bool has_unusual_initialiser(const Program *program, const Target *lock, const Type *type) {
    if (lock->object->kind != OBJECT_GLOBAL) {
        return false;
    }
    uint64_t size = type && type_size(type) ? type_size(type) : SMALLEST_MUTEX;
    vec_each(initial, &program->globals.items[lock->object->number].initial) {
        if (initial->offset >= lock->offset && initial->offset < lock->offset + size &&
            initial->value.kind == VALUE_INTEGER && initial->value.integer != 0) {
            return true;
        }
    }
    return false;
}

bool locksets_may_be_recursive(const Locksets *locksets, Point acquisition) {
    const Event *event = acquisition.event;
    const Pointers *pointers = context_value(acquisition.context, event->address);
    return !event->library || event_has_trait(event, TRAIT_RECURSIVE) ||
           lists_any(&locksets->recursive_locks, pointers) ||
           memo_find(&locksets->recursive_locks, KEY(event->address->field)) ||
           (pointers->count &&
            has_unusual_initialiser(locksets->outlines->program, pointers->targets[0],
                                    event->address->pointee));
}

static bool is_on_semaphore(const Event *event) {
    return event_has_role(event, ROLE_SEMAPHORE_WAIT) || event_has_role(event, ROLE_SEMAPHORE_POST);
}

Hold locksets_subject(Point point) {
    const Event *event = point.event;
    return (Hold){
        .targets = context_value(point.context, event->address),
        .symbol = event->address->symbol,
        .field = event->address->field,
        .kind = event_has_role(event, ROLE_ONCE) ? LOCK_ONCE
                : is_on_semaphore(event)         ? LOCK_SEMAPHORE
                                                 : LOCK_MUTEX,
        .is_shared = event_has_trait(event, TRAIT_SHARED),
        .is_certain = true,
        .taken = event,
        .name = event->spelling,
    };
}

bool locksets_have_semaphores(const Locksets *locksets) {
    return locksets->binary_semaphores.count > 0;
}

bool locksets_is_binary_semaphore(const Locksets *locksets, Point point) {
    if (!is_on_semaphore(point.event) || event_is_access(point.event)) {
        return false;
    }
    const Pointers *semaphore = context_value(point.context, point.event->address);
    return lists_any(&locksets->binary_semaphores, semaphore) &&
           !lists_any(&locksets->raised_semaphores, semaphore);
}

static bool matters(void *self, Point point) {
    const Locksets *locksets = self;
    Hold claim;
    if (event_is_access(point.event)) {
        return claims_step(locksets->claims, point, &claim);
    }
    return point.event->kind == EVENT_ACQUIRE || point.event->kind == EVENT_RELEASE ||
           locksets_is_binary_semaphore(self, point);
}

// Whether the lock that this unlock would be taken to end is unlocked later, under its own name.
static bool is_meant_for_another(const Holdings *held, const Hold *release, Point point) {
    const Outline *outline = point.context->outline;
    const Hold *match = NULL;
    for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
        if (hold->symbol == release->symbol) {
            return false;
        }
        match = !hold->is_release && holds_may_alias(hold, release) ? hold : match;
    }
    if (!match || pointers_exact(release->targets) || !hold_is_taken_in(match, outline)) {
        return false;
    }
    for (uint32_t i = point.event->index + 1; i < outline->blocks[point.event->block].end_event;
         i++) {
        const Event *later = outline->events.items[i];
        if (later->kind != EVENT_READ && later->address &&
            later->address->symbol == match->symbol) {
            return later->kind == EVENT_RELEASE;
        }
    }
    return false;
}

static uint32_t step(void *self, Point point, const void *state, Ending *endings) {
    Locksets *locksets = self;
    const Event *event = point.event;
    Hold hold = locksets_subject(point);
    HoldList list;
    holds_open(&list, state);
    if (event_is_access(event) && claims_step(locksets->claims, point, &hold)) {
        (hold.is_release ? holds_release : holds_acquire)(locksets->table, &list, hold);
        endings[0] = (Ending){holds_close(locksets->table, &list), RANGE_ANY};
        return 1;
    }
    if (event->kind == EVENT_ACQUIRE || event->kind == EVENT_AWAIT || hold.kind == LOCK_ONCE) {
        hold.is_shared |= event->kind == EVENT_RELEASE;
        holds_acquire(locksets->table, &list, hold);
    } else {
        hold.is_certain = !is_meant_for_another(state, &hold, point);
        holds_release(locksets->table, &list, hold);
    }
    return endings_of_attempt(event, state, holds_close(locksets->table, &list),
                              event_has_trait(event, TRAIT_MAY_FAIL), endings);
}

// "bolt->mutex" in `possess(&pool->have)` is "pool->have.mutex".
static const char *name_for_caller(Arena *arena, const char *name, const Event *call,
                                   const Function *callee) {
    if (!name || !call->source || call->library || !call->source->argument_spellings) {
        return name;
    }
    for (uint32_t i = 0; i < callee->parameter_count && i + 1 < call->source->operand_count; i++) {
        const char *parameter = callee->locals.items[i].name;
        const char *passed = call->source->argument_spellings[i];
        if (!parameter || !passed || !starts_with(name, parameter)) {
            continue;
        }
        const char *rest = name + strlen(parameter);
        const char *object = spelling_of_pointee(arena, passed, true);
        if (!*rest) {
            return object;
        }
        if (starts_with(rest, "->")) {
            return arena_printf(arena, "%s%s%s", object, passed[0] == '&' ? "." : "->", rest + 2);
        }
    }
    return name;
}

// A lock inside what the callee returns is, to the caller, inside the result.
static const Symbol *symbol_for_caller(const Outlines *outlines, const Symbol *symbol,
                                       const Event *call, const Outline *callee) {
    for (uint32_t i = 0; symbol && !symbol->is_static && i < callee->graph.block_count; i++) {
        const Term *returned = callee->blocks[i].returns ? callee->blocks[i].operand : NULL;
        if (returned && returned->pointee && returned->kind != TERM_PARAMETER &&
            returned->symbol == symbol_base(symbol)) {
            return symbol_make(outlines->symbols, SYMBOL_OFFSET, symbol_offset(symbol),
                               call->result->symbol, NULL);
        }
    }
    return symbol_at_call(outlines, call, symbol);
}

static void apply(HoldingsTable *table, HoldList *list, const HoldList *effect) {
    for (const Hold *hold = effect->items; hold < effect->items + effect->count; hold++) {
        if (hold->is_release) {
            holds_release(table, list, *hold);
        }
    }
    for (const Hold *hold = effect->items; hold < effect->items + effect->count; hold++) {
        if (!hold->is_release) {
            holds_acquire(table, list, *hold);
        }
    }
}

static const void *call(void *self, Point point, const void *state, const Context *callee,
                        const void *effect) {
    Locksets *locksets = self;
    const Outline *outline = callee->outline;
    HoldList changes;
    holds_open(&changes, effect);
    for (Hold *hold = changes.items; hold < changes.items + changes.count; hold++) {
        hold->symbol = symbol_for_caller(locksets->outlines, hold->symbol, point.event, outline);
        hold->name = name_for_caller(locksets->arena, hold->name, point.event, outline->function);
        if (locksets->wrappers[outline->index].locks || !hold->taken->source) {
            hold->taken = point.event;
        }
    }
    HoldList list;
    holds_open(&list, state);
    apply(locksets->table, &list, &changes);
    return holds_close(locksets->table, &list);
}

static bool changes_locks(Locksets *locksets, const Summaries *known, Point point) {
    ContextVec callees = context_callees(point.context, point.event);
    vec_each(callee, &callees) {
        vec_each(exit, &known->items[(*callee)->index].exits) {
            if (exit->state != known->no_effect && point.event->kind == EVENT_CALL) {
                return true;
            }
        }
    }
    return !event_is_access(point.event) && matters(locksets, point);
}

static bool can_be_bypassed(const Outline *outline, uint32_t block) {
    const IndexVec *predecessors = &outline->graph.blocks[block].predecessors;
    return predecessors->count == 1 &&
           (bypassed_block(outline, predecessors->items[0], 0) == block ||
            bypassed_block(outline, predecessors->items[0], 1) == block);
}

// The event, if the block does nothing but lock or unlock behind a test of a setting or of that
// lock.
static const Event *optional_locking(Locksets *locksets, const Summaries *known,
                                     const Context *context, uint32_t tester, uint32_t index) {
    const OutlineBlock *blocks = context->outline->blocks;
    if (!index || !context->is_live[index] || !blocks[tester].operand) {
        return NULL;
    }
    const Event *change = NULL;
    for (uint32_t i = blocks[index].first_event; i < blocks[index].end_event; i++) {
        const Event *event = context->outline->events.items[i];
        if (!change && changes_locks(locksets, known, (Point){context, event})) {
            change = event;
        } else if (event->kind != EVENT_READ) {
            return NULL;
        }
    }
    if (!change) {
        return NULL;
    }
    const Term *tested = term_as_test(blocks[tester].operand).subject;
    const Term *lock = change->arguments.count ? change->arguments.items[0] : change->address;
    return term_is_setting(tested) || symbol_mentions(lock->symbol, tested->symbol) ? change : NULL;
}

typedef enum {
    OPTION_NONE,   // It is an ordinary test, on which the function's only unlock depends.
    OPTION_SWITCH, // The setting turns locking on or off as a whole.
    OPTION_EARLY,  // It chooses where to release a lock that the function always takes: here,
    OPTION_LATE,   // or else at this last chance.
} Option;

// Whether nothing but the lock's one unlock suggests that the tested value has to do with it.
static bool is_unrelated(const Outline *outline, const Event *release, uint32_t tester) {
    const Term *tested = term_as_test(outline->blocks[tester].operand).subject;
    vec_each(item, &outline->events) {
        const Event *event = *item;
        if ((event->kind == EVENT_RELEASE && event != release &&
             event->address->symbol == release->address->symbol) ||
            (event->kind == EVENT_WRITE &&
             symbol_mentions(tested->symbol, event->address->symbol)) ||
            (event->kind == EVENT_CALL && event->index < release->index)) {
            return false;
        }
    }
    return !symbol_mentions(release->address->symbol, tested->symbol);
}

static Option classify_option(const Outline *outline, const Event *change, uint32_t tester) {
    bool is_always_taken = false;
    bool has_later_chance = false;
    for (uint32_t i = 0; change->kind == EVENT_RELEASE && i < outline->events.count; i++) {
        const Event *event = outline->events.items[i];
        if ((event->kind == EVENT_ACQUIRE || event->kind == EVENT_RELEASE) &&
            event->address->symbol == change->address->symbol) {
            bool is_optional = can_be_bypassed(outline, event->block);
            is_always_taken |= event->kind == EVENT_ACQUIRE && !is_optional;
            has_later_chance |= event->kind == EVENT_RELEASE && is_optional && i > change->index;
        }
    }
    if (is_always_taken && is_unrelated(outline, change, tester)) {
        return OPTION_NONE;
    }
    return !is_always_taken ? OPTION_SWITCH : has_later_chance ? OPTION_EARLY : OPTION_LATE;
}

static bool has_hold(const Holdings *held, const Symbol *lock) {
    for (uint32_t i = 0; i < held->count; i++) {
        if (!held->items[i].is_release && held->items[i].symbol == lock) {
            return true;
        }
    }
    return false;
}

static const void *follow(void *self, const Summaries *known, const Context *context,
                          uint32_t block, uint32_t successor, const void *state) {
    const Outline *outline = context->outline;
    const Event *skipped =
        optional_locking(self, known, context, block, bypassed_block(outline, block, successor));
    if (skipped) {
        Option option = classify_option(outline, skipped, block);
        bool is_due = option == OPTION_SWITCH ||
                      (option == OPTION_LATE && has_hold(state, skipped->address->symbol));
        return is_due ? NULL : state;
    }
    const Event *entered = successor < 2
                               ? optional_locking(self, known, context, block,
                                                  bypassed_block(outline, block, !successor))
                               : NULL;
    bool is_done = entered && classify_option(outline, entered, block) == OPTION_LATE &&
                   !has_hold(state, entered->address->symbol);
    return is_done ? NULL : state;
}

static const void *merge(void *self, const void *left, const void *right) {
    return holdings_merge(((Locksets *)self)->table, left, right);
}

static bool are_alike(const void *left, const void *right) {
    return ((const Holdings *)left)->shape == ((const Holdings *)right)->shape;
}

Locksets *locksets_compute(Arena *arena, const Outlines *outlines, const Wrapper *wrappers,
                           const Contexts *contexts) {
    Locksets *locksets = arena_new(arena, Locksets);
    *locksets = (Locksets){arena,
                           outlines,
                           wrappers,
                           contexts,
                           holdings_table_create(arena),
                           claims_find(arena, outlines, contexts)};
    vec_each(context, &contexts->items) {
        vec_each(event, &(*context)->outline->synchronisations) {
            if ((*event)->kind == EVENT_SET_UP && (*context)->is_live[(*event)->block]) {
                note_set_up(locksets, (Point){*context, *event});
                if (event_has_role(*event, ROLE_SEMAPHORE_INIT)) {
                    note_extra_post(locksets, (Point){*context, *event});
                }
            }
        }
    }
    locksets->property =
        (Property){locksets, locksets->table->none, matters, step, call, follow, merge, are_alike};
    locksets->summaries = paths_summarise(arena, contexts, &locksets->property);
    return locksets;
}

uint32_t locksets_crowded_count(const Locksets *locksets) {
    return locksets->summaries.crowded_count;
}

HoldingsTable *locksets_table(const Locksets *locksets) {
    return locksets->table;
}

static const Holdings *without_releases(HoldingsTable *table, HoldList *list) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        if (!list->items[i].is_release) {
            list->items[kept++] = list->items[i];
        }
    }
    list->count = kept;
    return holds_close(table, list);
}

const Holdings *locksets_before(Locksets *locksets, const Holdings *on_entry, Point point) {
    const Holdings *effect = summaries_before(&locksets->summaries, point);
    if (!effect || effect->count == 0) {
        return effect ? on_entry : NULL;
    }
    void **slot = memo_slot(locksets->arena, &locksets->applied, KEY(on_entry), KEY(effect));
    if (!*slot) {
        HoldList list;
        HoldList changes;
        holds_open(&list, on_entry);
        holds_open(&changes, effect);
        apply(locksets->table, &list, &changes);
        *slot = (void *)without_releases(locksets->table, &list);
    }
    return *slot;
}

const Holdings *locksets_effect(const Locksets *locksets, Point point) {
    return summaries_before(&locksets->summaries, point);
}

DepartureVec locksets_retrace(Arena *arena, const Locksets *locksets, const Context *context) {
    return paths_retrace(arena, &locksets->property, &locksets->summaries, context);
}

const Holdings *locksets_on_return(const Locksets *locksets, const Context *context) {
    const Holdings *held = NULL;
    vec_each(exit, &locksets->summaries.items[context->index].exits) {
        held = held ? holdings_merge(locksets->table, held, exit->state) : exit->state;
    }
    return held;
}

const Holdings *locksets_for_callee(Locksets *locksets, const Holdings *held, const Event *call) {
    const Symbol *arguments[MOST_CALL_SYMBOLS];
    uint32_t count = held->count ? call_symbols(call, arguments) : 0;
    HoldList list;
    holds_open(&list, held);
    bool is_changed = false;
    for (Hold *hold = list.items; hold < list.items + list.count; hold++) {
        const Symbol *before = hold->symbol;
        Pairing pairing = PAIRING_UNKNOWN;
        for (uint32_t i = 0; i < count && !pairing; i++) {
            const Term *argument = call->arguments.items[i];
            pairing = argument->pointee ? hold_pairing(hold, argument) : PAIRING_UNKNOWN;
        }
        is_changed |= hold->pairing != pairing;
        hold->pairing = pairing;
        if (contexts_is_unique(locksets->contexts, pointers_exact(hold->targets))) {
            hold->symbol = NULL;
        } else if (before && !before->is_static) {
            hold->symbol = symbol_abstract(locksets->outlines->symbols, before, arguments, count);
        }
        is_changed |= hold->symbol != before;
    }
    return is_changed ? holds_close(locksets->table, &list) : held;
}

void locksets_dump(const Locksets *locksets, FILE *out) {
    Arena *scratch = arena_create();
    vec_each(context, &locksets->contexts->items) {
        const Summary *summary = &locksets->summaries.items[(*context)->index];
        if (!summary->before) {
            continue;
        }
        context_print(*context, out);
        fputs(summary->exits.count ? " leaves" : " never returns", out);
        vec_each(exit, &summary->exits) {
            fputs(exit == summary->exits.items ? " " : " or ", out);
            holdings_print(scratch, exit->state, out);
        }
        fputc('\n', out);
    }
    arena_destroy(scratch);
}
