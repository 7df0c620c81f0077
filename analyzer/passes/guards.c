#include "analyzer/passes/guards.h"

#include "analyzer/passes/terms.h"

static bool is_related(const Symbol *lock, const Symbol *data) {
    const Symbol *base = symbol_base(lock);
    if (!base || base->kind == SYMBOL_STATIC || base->kind == SYMBOL_CONSTANT) {
        return false;
    }
    if (symbol_mentions(data, base)) {
        return true;
    }
    if (base->kind == SYMBOL_ELEMENT) {
        const Symbol *owner = symbol_base(data);
        return symbol_mentions(data, base->right) ||
               (!symbol_mentions(base->left, owner) && symbol_mentions(base->right, owner));
    }
    return base->kind == SYMBOL_LOAD && is_related(base->left, data);
}

static bool is_element_of(const Symbol *symbol, const Symbol *array) {
    return symbol->kind == SYMBOL_ELEMENT && array->kind == SYMBOL_ELEMENT &&
           symbol->left == array->left && symbol->number == array->number &&
           symbol->right != array->right;
}

// `p[1].count` under `p->lock`.
static bool is_neighbour(const Hold *hold, const Term *address) {
    const Term *record = address->kind == TERM_FIELD ? address->left : NULL;
    return record && record->kind == TERM_ELEMENT && hold->field->type->kind != TYPE_ARRAY &&
           symbol_offset(record->symbol) + (int64_t)hold->field->offset !=
               symbol_offset(hold->symbol);
}

// The lock and the data are in what two calls of one function without a body gave.
static bool is_fetched_again(const Hold *hold, const Term *address) {
    const Term *lock = hold->taken->kind == EVENT_ACQUIRE ? term_root(hold->taken->address) : NULL;
    const Term *data = term_root(address);
    return lock && lock->kind == TERM_OPAQUE && data->kind == TERM_OPAQUE && lock->number &&
           lock->number == data->number && lock->symbol == symbol_base(hold->symbol);
}

// The two may still be one object if either is the result of a call or a choice.
static bool is_mismatched(const Hold *hold, const Term *address) {
    const Symbol *lock = symbol_base(hold->symbol);
    const Symbol *data = symbol_base(address->symbol);
    if (!lock || !hold->field || !address->field || hold->field->owner != address->field->owner) {
        return false;
    }
    if (lock == data) {
        return is_neighbour(hold, address);
    }
    return is_element_of(lock, data) || is_fetched_again(hold, address) ||
           (lock->kind == SYMBOL_PARAMETER && data->kind == SYMBOL_PARAMETER);
}

static bool is_foreign(const Hold *hold, const Target *lock, const Field *field,
                       const Target *data) {
    return data && field && hold->field && hold->field->owner == field->owner &&
           (lock->object != data->object ||
            lock->offset + (uint64_t)lock->displacement - hold->field->offset !=
                data->offset + (uint64_t)data->displacement - field->offset);
}

static Bond bond_of(const GuardTable *table, const Hold *hold, Point access) {
    const Term *address = access.event->address;
    const Pointers *data = context_value(access.context, address);
    const Target *lock = pointers_exact(hold->targets);
    if (contexts_is_unique(table->contexts, lock)) {
        bool is_other = is_foreign(hold, lock, address->field, pointers_exact(data)) &&
                        !is_related(hold->symbol, address->symbol);
        return is_other ? BOND_FOREIGN : BOND_UNIQUE;
    }
    if (is_mismatched(hold, address)) {
        return BOND_MISMATCHED;
    }
    // Many objects, each with its lock, may all point to one that they share.
    bool is_common = contexts_is_unique(table->contexts, pointers_exact(data)) && hold->symbol &&
                     symbol_base(hold->symbol)->kind != SYMBOL_LOAD &&
                     symbol_base(hold->symbol) != symbol_base(address->symbol);
    if (!is_common && is_related(hold->symbol, address->symbol)) {
        return BOND_RELATED;
    }
    if (hold->symbol && hold->symbol->is_static) {
        return BOND_STATIC;
    }
    bool is_on_heap = data->count && data->targets[0]->object->kind == OBJECT_HEAP;
    return !hold->symbol && is_on_heap && !term_root(address)->symbol->is_static ? BOND_LOST
                                                                                 : BOND_UNKNOWN;
}

static bool is_private(const GuardTable *table, const Pointers *lock) {
    for (uint32_t i = 0; i < lock->count; i++) {
        if (table->escapes[lock->targets[i]->object->index]) {
            return false;
        }
    }
    return !pointers_are_vague(lock);
}

const Guards *guards_at(GuardTable *table, const Holdings *held, Point access) {
    Guard guards[MOST_HOLDS];
    uint64_t key[MOST_HOLDS * 3];
    uint32_t count = 0;
    for (const Hold *hold = held->items; hold < held->items + held->count; hold++) {
        Guard guard = {*hold, bond_of(table, hold, access)};
        // A lock that is uncertain for reasons out of sight, or one of an array that a loop takes,
        // is more likely held than not.
        bool is_plainly_free = !hold->is_certain && guard.bond <= BOND_FOREIGN &&
                               hold->taken->kind != EVENT_RELEASE &&
                               hold_is_taken_in(hold, access.context->outline);
        is_plainly_free |= hold->kind == LOCK_CLAIM && !hold->is_certain;
        if (is_plainly_free || hold_is_wild(hold) || is_private(table, hold->targets)) {
            continue;
        }
        guard.hold.pairing = hold_pairing(hold, access.event->address);
        guard.hold.symbol = guard.bond == BOND_STATIC ? hold->symbol : NULL;
        key[3 * count] = KEY(hold->targets) | guard.bond;
        key[3 * count + 1] = KEY(guard.hold.symbol) | hold->is_shared | hold->is_certain << 1;
        key[3 * count + 2] = KEY(hold->field) | hold->kind | (uint64_t)guard.hold.pairing << 62;
        guards[count++] = guard;
    }
    void **slot = memo_slot_of(table->arena, &table->known, key, 3 * count);
    if (!*slot) {
        Guards *made = *slot = arena_alloc(table->arena, sizeof *made + count * sizeof(Guard));
        made->index = table->known.count - 1;
        for (; made->count < count; made->count++) {
            made->items[made->count] = guards[made->count];
        }
    }
    return *slot;
}

// Itself, or by a constructor that is called in one.
static bool is_made_in_loop(const Object *object) {
    const Event *event = object->term ? object->term->producer : NULL;
    for (const Instance *maker = object->instance; maker && event;
         event = maker->call, maker = maker->caller) {
        if (event_loop(maker->outline, event)) {
            return true;
        }
    }
    return false;
}

// Whether the program plainly has several of the lock, and picks one as it runs.
static bool is_one_of_several(const Guard *guard) {
    const Pointers *targets = guard->hold.targets;
    if ((guard->bond != BOND_UNKNOWN && guard->bond != BOND_STATIC) ||
        pointers_are_vague(targets)) {
        return false;
    }
    for (uint32_t i = 0; i < targets->count; i++) {
        const Target *target = targets->targets[i];
        const Object *object = target->object;
        if (object->kind == OBJECT_HEAP && target->displacement != ANY_ELEMENT &&
            !is_made_in_loop(object)) {
            return false;
        }
    }
    return true;
}

// One side names a lock, and the other follows a global pointer that is set to others too.
static bool is_switched_away(const Guard *named, const Guard *chosen) {
    return named->bond == BOND_UNIQUE && chosen->bond == BOND_STATIC &&
           chosen->hold.targets->count > 1 && is_one_of_several(chosen);
}

bool guards_are_askew(const Guard *left, const Guard *right) {
    return left->hold.pairing && right->hold.pairing && left->hold.pairing != right->hold.pairing &&
           !(left->bond == BOND_UNIQUE && right->bond == BOND_UNIQUE);
}

static Exclusion exclusion_by(const Guard *left, const Guard *right, bool is_one_place) {
    bool is_same_path = left->hold.symbol && left->hold.symbol == right->hold.symbol;
    if ((left->hold.is_shared && right->hold.is_shared) ||
        (!is_same_path && !holds_may_alias(&left->hold, &right->hold))) {
        return EXCLUSION_NONE;
    }
    if (!left->hold.is_certain || !right->hold.is_certain) {
        return EXCLUSION_LIKELY;
    }
    if (guards_are_askew(left, right) ||
        (is_one_place && (is_switched_away(left, right) || is_switched_away(right, left)))) {
        return EXCLUSION_NONE;
    }
    Bond stronger = left->bond < right->bond ? left->bond : right->bond;
    Bond weaker = left->bond < right->bond ? right->bond : left->bond;
    if (stronger == BOND_FOREIGN && weaker == BOND_RELATED) {
        return EXCLUSION_NONE;
    }
    if (weaker <= BOND_RELATED &&
        (stronger != BOND_STATIC || weaker != BOND_STATIC || is_same_path)) {
        return left->hold.kind == LOCK_CLAIM ? EXCLUSION_LIKELY : EXCLUSION_CERTAIN;
    }
    bool are_paired = left->hold.pairing == PAIRING_SAME && right->hold.pairing == PAIRING_SAME;
    if (weaker == BOND_MISMATCHED ||
        (is_one_place && !are_paired && (is_one_of_several(left) || is_one_of_several(right)))) {
        return EXCLUSION_NONE;
    }
    return EXCLUSION_LIKELY;
}

Exclusion guards_exclude(const Guards *left, const Guards *right, bool is_one_place) {
    Exclusion best = EXCLUSION_NONE;
    for (uint32_t i = 0; best != EXCLUSION_CERTAIN && i < left->count; i++) {
        for (uint32_t j = 0; j < right->count; j++) {
            Exclusion here = exclusion_by(&left->items[i], &right->items[j], is_one_place);
            best = here > best ? here : best;
        }
    }
    return best;
}
