#include "sarif/baseline/growth.h"

#include "base/text.h"

// A finding with so many further places may have more that it does not list.
enum {
    FULL_LIST = 99
};

// How a place of today is paired with a known one, from the surest way to the loosest.
typedef enum {
    PAIR_UNTOUCHED,
    PAIR_SAME_LINE,
    PAIR_MOVED_LINE,
    PAIR_EDITED_LINE,
    PAIR_MOVED_AND_EDITED,
    PAIR_COUNT,
} Pairing;

typedef struct {
    Kinship *kinship;
    uint32_t **takers; // For each place of each known finding: 1 + the finding that last took it.
    const Side ***counterparts; // For each place of each finding.
    bool wants_same_locks;
} Ledger;

static bool repeats_line(const Finding *finding, uint32_t place) {
    for (uint32_t i = 0; i < place && i < finding->sides.count; i++) {
        if (location_same_line(&finding->sides.items[i].at, &finding_place(finding, place)->at)) {
            return true;
        }
    }
    return false;
}

static bool are_in_other_functions(const Side *old, const Side *place) {
    return old->path.count && place->path.count &&
           !same_string(side_function(old), side_function(place));
}

static bool is_paired(Kinship *kinship, const Side *old, const Side *place, Pairing pairing) {
    bool reads_alike = old->mark.text && old->mark.text == place->mark.text;
    if (pairing <= PAIR_SAME_LINE) {
        return reads_alike && same_string(old->at.file, place->at.file) &&
               (pairing == PAIR_SAME_LINE || old->mark.surroundings == place->mark.surroundings);
    }
    if (pairing == PAIR_MOVED_LINE) {
        return reads_alike && !kinship_line_remains(kinship, old);
    }
    bool is_through_pointer =
        old->object && place->object && old->object[0] == '*' && place->object[0] == '*';
    return (pairing == PAIR_MOVED_AND_EDITED || same_string(old->at.file, place->at.file)) &&
           (is_through_pointer || spelling_key(old->object) == spelling_key(place->object)) &&
           !are_in_other_functions(old, place) && !kinship_line_remains(kinship, old);
}

// A line that touches two variables may be in two findings, so an untouched one can be taken again.
static const Side *take_counterpart(Ledger *ledger, uint32_t index, const Side *place,
                                    Pairing pairing) {
    Kinship *kinship = ledger->kinship;
    vec_each(old, &kinship->forebears[index]) {
        const Finding *known = &kinship->known->items[*old];
        for (uint32_t i = 0; i < finding_place_count(known); i++) {
            uint32_t *taker = &ledger->takers[*old][i];
            bool is_free = pairing == PAIR_UNTOUCHED ? *taker != index + 1 : !*taker;
            bool has_same_locks = finding_place(known, i)->held.count == place->held.count;
            if (is_free && (has_same_locks || !ledger->wants_same_locks) &&
                is_paired(kinship, finding_place(known, i), place, pairing) &&
                !repeats_line(known, i)) {
                *taker = index + 1;
                return finding_place(known, i);
            }
        }
    }
    return NULL;
}

static void pair_places(Ledger *ledger, Pairing pairing) {
    const FindingVec *findings = ledger->kinship->findings;
    for (uint32_t index = 0; index < findings->count; index++) {
        const Finding *finding = &findings->items[index];
        for (uint32_t i = 0; i < finding_place_count(finding); i++) {
            const Side **counterpart = &ledger->counterparts[index][i];
            if (!*counterpart && !repeats_line(finding, i)) {
                *counterpart = take_counterpart(ledger, index, finding_place(finding, i), pairing);
            }
        }
    }
}

static bool holds(const Side *side, const char *lock) {
    vec_each(held, &side->held) {
        if (spelling_key(held->name) == spelling_key(lock)) {
            return true;
        }
    }
    return false;
}

// The locks that a race's second side holds and its first lacks are what should guard it.
static bool holds_guard_of(const Finding *race, const Side *place) {
    for (uint32_t i = 0; race->rule == RULE_DATA_RACE && i < vec_last(&race->sides).held.count;
         i++) {
        const char *lock = vec_last(&race->sides).held.items[i].name;
        if (!holds(&race->sides.items[0], lock) && holds(place, lock)) {
            return true;
        }
    }
    return false;
}

static bool is_guarded(const Kinship *kinship, uint32_t index, const Side *place) {
    vec_each(old, &kinship->forebears[index]) {
        if (holds_guard_of(&kinship->known->items[*old], place)) {
            return true;
        }
    }
    return holds_guard_of(&kinship->findings->items[index], place);
}

// Between lists that were cut off, a line that only one of them has proves nothing.
static bool lists_can_tell(const Kinship *kinship, uint32_t index, const Side *place) {
    bool is_cut = false;
    bool is_named = false;
    vec_each(old, &kinship->forebears[index]) {
        const Finding *known = &kinship->known->items[*old];
        is_cut |= known->others.count >= FULL_LIST;
        for (uint32_t i = 0; i < finding_place_count(known); i++) {
            is_named |=
                spelling_key(finding_place(known, i)->object) == spelling_key(place->object);
        }
    }
    return !is_cut || (!is_named && place->action == ACTION_WRITE);
}

static bool is_comparable(const Kinship *kinship, uint32_t index) {
    const Finding *finding = &kinship->findings->items[index];
    bool has_peer = false;
    vec_each(old, &kinship->forebears[index]) {
        const Finding *known = &kinship->known->items[*old];
        if (known->evidence != EVIDENCE_CANDIDATE) {
            return false;
        }
        // A doubtful finding lists its doubtful lines too.
        has_peer |= known->confidence == CONFIDENCE_LOW || finding->confidence != CONFIDENCE_LOW;
    }
    return has_peer && finding->evidence == EVIDENCE_CANDIDATE;
}

// A line may be reached with different locks, and a finding lists only one of the ways. So a lock
// counts as lost only if the code above the line, or that which took the lock, has changed.
static bool has_lost_lock(Kinship *kinship, const Side *old, const Side *place) {
    bool has_changed = old->mark.surroundings != place->mark.surroundings;
    vec_each(lock, &old->held) {
        has_changed |= !holds(place, lock->name) && !kinship_taking_remains(kinship, lock);
    }
    return has_changed && place->held.count < old->held.count;
}

static uint32_t first_new_place(const Ledger *ledger, uint32_t index) {
    Kinship *kinship = ledger->kinship;
    const Finding *finding = &kinship->findings->items[index];
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        const Side *place = finding_place(finding, i);
        const Side *old = ledger->counterparts[index][i];
        if (!place->at.file || repeats_line(finding, i) || is_guarded(kinship, index, place)) {
            continue;
        }
        if (old ? is_guarded(kinship, index, old) && has_lost_lock(kinship, old, place)
                : lists_can_tell(kinship, index, place)) {
            return i;
        }
    }
    return NO_NEW_PLACE;
}

const uint32_t *growth_find(Kinship *kinship) {
    Arena *arena = kinship->arena;
    const FindingVec *findings = kinship->findings;
    Ledger ledger = {kinship, arena_array(arena, uint32_t *, kinship->known->count),
                     arena_array(arena, const Side **, findings->count)};
    for (uint32_t i = 0; i < kinship->known->count; i++) {
        ledger.takers[i] =
            arena_array(arena, uint32_t, finding_place_count(&kinship->known->items[i]));
    }
    for (uint32_t i = 0; i < findings->count; i++) {
        ledger.counterparts[i] =
            arena_array(arena, const Side *, finding_place_count(&findings->items[i]));
    }
    for (Pairing pairing = 0; pairing < PAIR_COUNT; pairing++) {
        ledger.wants_same_locks = true;
        pair_places(&ledger, pairing);
        ledger.wants_same_locks = false;
        pair_places(&ledger, pairing);
    }
    uint32_t *new_places = arena_array(arena, uint32_t, findings->count);
    for (uint32_t i = 0; i < findings->count; i++) {
        new_places[i] = is_comparable(kinship, i) ? first_new_place(&ledger, i) : NO_NEW_PLACE;
    }
    return new_places;
}
