#include "analyzer/passes/flag_locks.h"

enum {
    CLAIMED = 1,
    CLEARED = 2
};

// The store of a constant, if an atomic function has one, and accesses no other place.
static Event *sole_store(const Outline *outline) {
    if (!outline || !library_is_atomic_function(outline->function)) {
        return NULL;
    }
    Event *store = NULL;
    const Symbol *place = NULL;
    vec_each(item, &outline->events) {
        Event *event = *item;
        if (event->kind == EVENT_CALL || (event->kind == EVENT_WRITE && store) ||
            (event_is_access(event) && place && event->address->symbol != place)) {
            return NULL;
        }
        place = event_is_access(event) ? event->address->symbol : place;
        store = event->kind == EVENT_WRITE ? event : store;
    }
    return store && store->value && store->value->kind == TERM_CONSTANT ? store : NULL;
}

static bool assumes_clear(const Outline *outline, const Event *store) {
    for (uint32_t i = outline->blocks[store->block].first_event; i < store->index; i++) {
        const Event *event = outline->events.items[i];
        Test test = event->kind == EVENT_ASSUME ? term_as_test(event->value) : (Test){0};
        if (test.subject && test.subject->kind == TERM_LOAD && test.constant == 0 &&
            test.operation == OPERATOR_EQUAL) {
            return true;
        }
    }
    return false;
}

static int use_of(const Outline *outline, const Event *store) {
    return !store                          ? 0
           : !store->value->number         ? CLEARED
           : assumes_clear(outline, store) ? CLAIMED
                                           : 0;
}

void flag_locks_convert(const Outlines *outlines) {
    Arena *scratch = arena_create();
    Memo uses = {0};
    for (uint32_t i = 0; i < outlines->count; i++) {
        const Event *store = sole_store(outlines->items[i]);
        if (store) {
            memo_add(scratch, &uses, KEY(store->address->symbol),
                     use_of(outlines->items[i], store));
        }
    }
    for (uint32_t i = 0; uses.count && i < outlines->count; i++) {
        Event *store = sole_store(outlines->items[i]);
        int use = use_of(outlines->items[i], store);
        if (use && memo_find(&uses, KEY(store->address->symbol), CLAIMED + CLEARED - use)) {
            store->kind = use == CLAIMED ? EVENT_ACQUIRE : EVENT_RELEASE;
            store->value = NULL;
        }
    }
    arena_destroy(scratch);
}
