#include "mc/explore/aims.h"

#include "base/hash.h"

enum {
    MOST_AIMS = 4096,
    MOST_SPOTS = 24, // Of one object.
    MOST_OBJECTS = 4096,
    TRIES_FOR_EACH_WEIGHT = 6,
};

enum {
    WEIGHT_PLAIN = 1,
    WEIGHT_RACE = 2,
    WEIGHT_CRITICAL = 4,
    WEIGHT_SUSPECT = 8,
};

// A place where an object is touched. A thread can be held only where it keeps no other out, so the
// gate is where it takes the first of its locks.
typedef struct {
    const Entry *entry;
    SiteKey gate;
    bool has_many_threads;
} Spot;

typedef struct {
    Vec(Spot) spots;
    Vec(Spot) pairs; // Two at a time: what one thread did to it in a row.
} Object;

typedef struct {
    Aims *aims;
    Atlas *atlas;
    Arena *scratch;
    Vec(Object) objects;
    IntMap by_address, last_spots;
    Vec(Spot) history;
} Learner;

static void add_aim(Aims *aims, Arena *arena, Aim aim, uint32_t weight) {
    uint64_t hash = hash_bytes(&aim, sizeof aim, 0);
    if (weight && aims->all.count < MOST_AIMS && !int_map_get(&aims->known, hash, NULL)) {
        int_map_put(arena, &aims->known, hash, 0);
        vec_push(arena, &aims->all, (Quarry){aim, weight});
    }
}

void aims_add_race(Aims *aims, Arena *arena, SiteKey left, SiteKey right) {
    add_aim(aims, arena, (Aim){{left, right}}, WEIGHT_RACE);
}

static uint32_t weight_of(const Learner *learner, const Spot *spot) {
    Location at = atlas_location(learner->atlas, spot->entry->site);
    vec_each(line, &learner->aims->suspects) {
        if (location_same_line(line, &at)) {
            return WEIGHT_SUSPECT;
        }
    }
    const SourceUse *use = at.file && wire_reads(spot->entry->kind)
                               ? access_index_find(learner->aims->accesses, &at, USE_READ,
                                                   (uint32_t)spot->entry->size, NULL)
                               : NULL;
    return (use && use->is_critical) || spot->entry->flags & FLAG_FREE ? WEIGHT_CRITICAL : 0;
}

static uint32_t heavier(uint32_t left, uint32_t right) {
    return left > right ? left : right;
}

static bool may_be_rivals(const Spot *left, const Spot *right) {
    return (left->has_many_threads || right->has_many_threads ||
            left->entry->thread != right->entry->thread) &&
           (entry_changes(left->entry) || entry_changes(right->entry));
}

static void aim_at_order(const Learner *learner, const Spot *first, const Spot *second) {
    if (first->gate != second->gate && may_be_rivals(first, second)) {
        add_aim(learner->aims, learner->atlas->arena,
                (Aim){{first->gate, second->gate}, {first->entry->site, second->entry->site}},
                heavier(weight_of(learner, first), weight_of(learner, second)));
    }
}

static void aim_between(const Learner *learner, const Spot pair[2], const Spot *other) {
    if (may_be_rivals(&pair[0], other) && may_be_rivals(&pair[1], other)) {
        uint32_t weight = heavier(weight_of(learner, &pair[0]), weight_of(learner, &pair[1]));
        add_aim(learner->aims, learner->atlas->arena,
                (Aim){{pair[0].gate, other->gate, pair[1].gate},
                      {pair[0].entry->site, other->entry->site, pair[1].entry->site}},
                heavier(weight, WEIGHT_PLAIN));
    }
}

static void add_spot(Learner *learner, Object *object, Spot spot) {
    vec_each(known, &object->spots) {
        if (known->entry->site == spot.entry->site && known->gate == spot.gate) {
            known->has_many_threads |= known->entry->thread != spot.entry->thread;
            return;
        }
    }
    if (object->spots.count < MOST_SPOTS) {
        vec_push(learner->scratch, &object->spots, spot);
    }
}

static void add_pair(Learner *learner, Object *object, Spot first, Spot second) {
    for (uint32_t i = 0; i < object->pairs.count; i += 2) {
        if (object->pairs.items[i].entry->site == first.entry->site &&
            object->pairs.items[i + 1].entry->site == second.entry->site) {
            return;
        }
    }
    if (object->pairs.count < 2 * MOST_SPOTS) {
        vec_push(learner->scratch, &object->pairs, first);
        vec_push(learner->scratch, &object->pairs, second);
    }
}

// `section` is the entry at which the thread took its first lock, or NULL.
static void note_touch(Learner *learner, const Entry *entry, const Entry *section) {
    uint64_t address = entry_is_descriptor(entry) ? WIRE_DESCRIPTORS : entry->object;
    if (learner->objects.count == MOST_OBJECTS &&
        !int_map_get(&learner->by_address, address, NULL)) {
        return;
    }
    uint32_t index =
        int_map_get_or_put(learner->scratch, &learner->by_address, address, learner->objects.count);
    if (index == learner->objects.count) {
        vec_push(learner->scratch, &learner->objects, (Object){0});
    }
    Spot spot = {entry, section ? section->site : entry->site};
    add_spot(learner, &learner->objects.items[index], spot);
    uint32_t last = 0;
    uint64_t key = pair_key(index, entry->thread);
    if (int_map_get(&learner->last_spots, key, &last) &&
        (!section || learner->history.items[last].entry < section)) {
        add_pair(learner, &learner->objects.items[index], learner->history.items[last], spot);
    }
    int_map_put(learner->scratch, &learner->last_spots, key, learner->history.count);
    vec_push(learner->scratch, &learner->history, spot);
}

static void gather(Learner *learner, const Journal *journal) {
    const Entry **sections = arena_array(learner->scratch, const Entry *, journal->thread_count);
    uint32_t *held = arena_array(learner->scratch, uint32_t, journal->thread_count);
    journal_each(entry, journal) {
        uint32_t thread = entry->thread;
        if (entry->type != ENTRY_OPERATION || entry->flags & FLAG_FAILED || !entry->site) {
            continue;
        }
        if (entry->kind == EVENT_UNLOCK) {
            held[thread] -= held[thread] > 0;
        } else if (entry_has_object(entry)) {
            note_touch(learner, entry, held[thread] ? sections[thread] : NULL);
        }
        if (wire_is_acquire(entry->kind) && !held[thread]++) {
            sections[thread] = entry;
        }
    }
}

static void aim_at_freed(const Learner *learner, const Spot *freeing) {
    vec_each(object, &learner->objects) {
        vec_each(spot, &object->spots) {
            if (spot->entry->object - freeing->entry->object >= freeing->entry->size) {
                break;
            }
            aim_at_order(learner, freeing, spot);
        }
    }
}

static void aim_at_object(const Learner *learner, const Object *object) {
    vec_each(spot, &object->spots) {
        if (spot->entry->flags & FLAG_FREE && wire_is_access(spot->entry->kind)) {
            aim_at_freed(learner, spot);
        }
        vec_each(other, &object->spots) {
            aim_at_order(learner, spot, other);
        }
        for (uint32_t i = 0; i < object->pairs.count && !wire_is_acquire(spot->entry->kind);
             i += 2) {
            aim_between(learner, &object->pairs.items[i], spot);
        }
    }
}

void aims_learn(Aims *aims, Atlas *atlas, const Journal *journal) {
    Learner learner = {aims, atlas, arena_create()};
    gather(&learner, journal);
    vec_each(object, &learner.objects) {
        aim_at_object(&learner, object);
    }
    arena_destroy(learner.scratch);
}

// Of equals, the one that asks more goes first.
static bool is_better(const Quarry *quarry, const Quarry *best) {
    int order = COMPARE((best->tries + 1) * quarry->weight, (quarry->tries + 1) * best->weight);
    return order ? order > 0 : quarry->aim.gates[2] && !best->aim.gates[2];
}

bool aims_take(Aims *aims, Aim *aim) {
    Quarry *best = NULL;
    vec_each(quarry, &aims->all) {
        if (quarry->tries < quarry->weight * TRIES_FOR_EACH_WEIGHT &&
            (!best || is_better(quarry, best))) {
            best = quarry;
        }
    }
    if (best) {
        best->tries++;
        *aim = best->aim;
    }
    return best != NULL;
}
