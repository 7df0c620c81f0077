#include "analyzer/passes/holdings.h"

#include <string.h>

HoldingsTable *holdings_table_create(Arena *arena) {
    HoldingsTable *table = arena_new(arena, HoldingsTable);
    *table = (HoldingsTable){arena, .none = arena_new(arena, Holdings)};
    return table;
}

void holds_open(HoldList *list, const Holdings *holdings) {
    list->count = holdings->count;
    memcpy(list->items, holdings->items, holdings->count * sizeof(Hold));
}

enum {
    SHAPE_WORDS = 3, // Of one hold.
    ORIGIN_WORDS = 2
};

const Holdings *holds_close(HoldingsTable *table, const HoldList *list) {
    if (list->count == 0) {
        return table->none;
    }
    uint64_t key[MOST_HOLDS * (SHAPE_WORDS + ORIGIN_WORDS)];
    uint64_t *shape = key;
    uint64_t *origin = key + list->count * SHAPE_WORDS;
    for (const Hold *hold = list->items; hold < list->items + list->count; hold++) {
        *shape++ = KEY(hold->targets) | hold->kind;
        *shape++ = KEY(hold->symbol) | hold->is_shared | hold->is_certain << 1;
        *shape++ = KEY(hold->field) | hold->is_release | hold->pairing << 1;
        *origin++ = KEY(hold->taken);
        *origin++ = KEY(hold->name);
    }
    void **slot = memo_slot_of(table->arena, &table->known, key, (size_t)(origin - key));
    if (!*slot) {
        Holdings *made = *slot =
            arena_alloc(table->arena, sizeof *made + list->count * sizeof(Hold));
        made->shape = memo_slot_of(table->arena, &table->shapes, key, (size_t)(shape - key));
        made->count = list->count;
        memcpy(made->items, list->items, list->count * sizeof(Hold));
    }
    return *slot;
}

static void append(HoldingsTable *table, HoldList *list, Hold hold) {
    if (list->count == MOST_HOLDS) {
        table->has_overflowed = true;
    } else {
        list->items[list->count++] = hold;
    }
}

static void remove_at(HoldList *list, int position) {
    list->count--;
    memmove(&list->items[position], &list->items[position + 1],
            (list->count - (uint32_t)position) * sizeof(Hold));
}

const void *hold_identity(const Hold *hold) {
    return hold->field && pointers_are_vague(hold->targets) ? (const void *)hold->field
                                                            : hold->targets;
}

bool holds_may_alias(const Hold *left, const Hold *right) {
    if ((left->kind == LOCK_CLAIM) != (right->kind == LOCK_CLAIM)) {
        return false;
    }
    if (pointers_overlap(left->targets, right->targets)) {
        return true;
    }
    if (left->field && right->field) {
        return left->field == right->field &&
               (pointers_are_vague(left->targets) || pointers_are_vague(right->targets));
    }
    return pointers_are_vague(left->targets) && pointers_are_vague(right->targets);
}

typedef enum {
    LIKENESS_NONE,
    LIKENESS_MAY_ALIAS,
    LIKENESS_SAME_TARGETS,
    LIKENESS_SAME_PATH,
} Likeness;

static Likeness likeness(const Hold *left, const Hold *right) {
    if (left->symbol && left->symbol == right->symbol) {
        return LIKENESS_SAME_PATH;
    }
    if (!holds_may_alias(left, right)) {
        return LIKENESS_NONE;
    }
    return left->targets == right->targets ? LIKENESS_SAME_TARGETS : LIKENESS_MAY_ALIAS;
}

// The position of the latest among the likeliest, or -1.
static int find_match(const HoldList *list, const Hold *wanted, bool is_release, Likeness least) {
    int found = -1;
    for (uint32_t i = 0; i < list->count; i++) {
        Likeness here = likeness(&list->items[i], wanted);
        if (list->items[i].is_release == is_release && here >= least) {
            least = here;
            found = (int)i;
        }
    }
    return found;
}

void holds_acquire(HoldingsTable *table, HoldList *list, Hold hold) {
    int released = find_match(list, &hold, true, LIKENESS_SAME_TARGETS);
    if (released >= 0 && hold.is_certain) {
        remove_at(list, released);
        return;
    }
    // A loop that takes a lock in each turn holds it once. So does a second `pthread_once`.
    for (uint32_t i = 0; i < list->count; i++) {
        Hold *earlier = &list->items[i];
        if (!earlier->is_release && earlier->targets == hold.targets &&
            (hold.kind != LOCK_MUTEX ||
             (earlier->taken == hold.taken && earlier->symbol == hold.symbol))) {
            earlier->is_certain |= hold.is_certain;
            earlier->is_shared = hold.is_shared;
            return;
        }
    }
    append(table, list, hold);
}

// An unlock through a pointer of which nothing is known could end any hold.
static void doubt_all(HoldList *list) {
    for (uint32_t i = 0; i < list->count; i++) {
        list->items[i].is_certain &= list->items[i].kind != LOCK_MUTEX;
    }
}

// An unlock of an element whose index is not known could end the hold on any named element.
static void doubt_elements(HoldList *list, const Hold *release) {
    for (Hold *hold = list->items; hold < list->items + list->count; hold++) {
        hold->is_certain &=
            !pointers_exact(hold->targets) || !pointers_overlap(hold->targets, release->targets);
    }
}

void holds_release(HoldingsTable *table, HoldList *list, Hold release) {
    int held = find_match(list, &release, false, LIKENESS_MAY_ALIAS);
    if (held >= 0 && release.symbol && symbol_base(release.symbol)->kind == SYMBOL_ELEMENT &&
        list->items[held].symbol && list->items[held].symbol != release.symbol) {
        doubt_elements(list, &release);
    }
    if (held >= 0 && release.is_certain) {
        remove_at(list, held);
    } else if (held >= 0) {
        list->items[held].is_certain = false;
    } else if (find_match(list, &release, true, LIKENESS_SAME_TARGETS) < 0) {
        if (release.targets->count == 0 && !release.field && release.kind != LOCK_CLAIM) {
            doubt_all(list);
        }
        release.is_release = true;
        append(table, list, release);
    }
}

static void merge_hold(Hold *into, const Hold *other) {
    into->is_certain &= other->is_certain;
    into->is_shared |= other->is_shared;
    into->pairing = into->pairing == other->pairing ? into->pairing : PAIRING_UNKNOWN;
    into->symbol = into->symbol == other->symbol ? into->symbol : NULL;
}

const Holdings *holdings_merge(HoldingsTable *table, const Holdings *left, const Holdings *right) {
    if (left->shape == right->shape) {
        return left;
    }
    HoldList merged;
    HoldList unmatched;
    holds_open(&merged, left);
    holds_open(&unmatched, right);
    for (Hold *hold = merged.items; hold < merged.items + merged.count; hold++) {
        int twin = find_match(&unmatched, hold, hold->is_release, LIKENESS_SAME_TARGETS);
        if (twin >= 0) {
            merge_hold(hold, &unmatched.items[twin]);
            remove_at(&unmatched, twin);
        } else {
            hold->is_certain = false;
        }
    }
    for (Hold *hold = unmatched.items; hold < unmatched.items + unmatched.count; hold++) {
        hold->is_certain = false;
        if (find_match(&merged, hold, hold->is_release, LIKENESS_SAME_TARGETS) < 0) {
            append(table, &merged, *hold);
        }
    }
    const Holdings *result = holds_close(table, &merged);
    return result->shape == left->shape ? left : result;
}

bool holdings_own(const Holdings *held, const Pointers *lock) {
    for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
        if (hold->is_certain && !hold->is_shared && hold->targets == lock) {
            return true;
        }
    }
    return false;
}

bool hold_is_atomic_section(const Hold *hold) {
    return hold->name == library_atomic_section.name;
}

bool hold_is_taken_in(const Hold *hold, const Outline *outline) {
    const Event *taken = hold->taken;
    return taken->kind != EVENT_CALL && outline_has_event(outline, taken);
}

bool hold_is_wild(const Hold *hold) {
    return hold->taken->kind == EVENT_ACQUIRE && hold->taken->address->kind == TERM_UNSET;
}

// The index of the array element from which the pointer is reached, unless that is a constant.
static const Symbol *selecting_index(const Term *data) {
    enum {
        LONGEST_CHAIN = 12
    };
    for (int i = 0; data && i < LONGEST_CHAIN; i++) {
        if (data->kind == TERM_ELEMENT && data->right->kind != TERM_CONSTANT) {
            return data->right->symbol;
        }
        data = data->inputs.count ? data->inputs.items[0] : data->left;
    }
    return NULL;
}

static bool is_shifted_from(const Symbol *index, const Symbol *other) {
    return index->kind == SYMBOL_OPERATION && index->number <= OPERATOR_SUBTRACT &&
           index->left == other && index->right->kind == SYMBOL_CONSTANT && index->right->number;
}

Pairing hold_pairing(const Hold *hold, const Term *data) {
    const Symbol *lock = symbol_base(hold->symbol);
    const Term *taken = hold->taken->kind == EVENT_ACQUIRE ? hold->taken->address : NULL;
    bool is_fixed =
        lock && taken && taken->kind == TERM_ELEMENT && taken->right->kind == TERM_CONSTANT;
    const Symbol *index =
        is_fixed || (lock && lock->kind == SYMBOL_ELEMENT) ? selecting_index(data) : NULL;
    if (!index) {
        return data->uses_parameter ? hold->pairing : PAIRING_UNKNOWN;
    }
    if (lock->kind != SYMBOL_ELEMENT) {
        return PAIRING_ASKEW;
    }
    return lock->right == index ? PAIRING_SAME
           : is_shifted_from(lock->right, index) || is_shifted_from(index, lock->right)
               ? PAIRING_ASKEW
               : PAIRING_UNKNOWN;
}

const char *hold_name(Arena *arena, const Hold *hold) {
    const Target *target = pointers_exact(hold->targets);
    if (target && (!hold->name || (target->object->name && target->object->kind != OBJECT_LOCAL))) {
        return target_name(arena, target);
    }
    return hold->name ? hold->name : "a lock";
}

void holdings_print(Arena *arena, const Holdings *holdings, FILE *out) {
    fputc('{', out);
    for (uint32_t i = 0; i < holdings->count; i++) {
        const Hold *hold = &holdings->items[i];
        fprintf(out, "%s%s%s%s%s", i ? ", " : "", hold->is_certain ? "" : "maybe ",
                hold->is_release ? "released " : "", hold_name(arena, hold),
                hold->is_shared ? " (shared)" : "");
    }
    fputc('}', out);
}
