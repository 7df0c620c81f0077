#include "mc/explore/profile.h"

#include "witness/run/encode.h"

enum {
    MOST_FOCUSES = 256
};

typedef struct {
    SiteKeyVec sites;
    uint32_t first_thread;
    bool is_shared, changes;
} Object;

static bool counts(const IntMap *points, const Entry *entry) {
    return entry->type == ENTRY_OPERATION && entry->site && entry_has_object(entry) &&
           entry->kind != EVENT_UNLOCK && entry->kind != EVENT_WAKE &&
           (!wire_is_access(entry->kind) || int_map_get(points, entry->site, NULL));
}

static bool has_site(const SiteKeyVec *sites, SiteKey site) {
    vec_each(known, sites) {
        if (*known == site) {
            return true;
        }
    }
    return false;
}

static void add_focus(Profile *profile, Arena *arena, const SiteKeyVec *sites,
                      const Weight *weights, uint32_t thread_count) {
    uint64_t hash = 0;
    vec_each(site, sites) {
        hash += key_mix(*site, 0);
    }
    for (uint32_t i = 0; i < thread_count; i++) {
        hash += weights[i].count ? key_mix(weights[i].thread, weights[i].count) : 0;
    }
    if (int_map_get(&profile->known, hash, NULL)) {
        return;
    }
    int_map_put(arena, &profile->known, hash, 0);
    Focus *focus = arena_new(arena, Focus);
    vec_append(arena, &focus->sites, sites);
    for (uint32_t i = 0; i < thread_count && focus->weights.count < BOARD_WEIGHTS; i++) {
        if (weights[i].count) {
            vec_push(arena, &focus->weights, weights[i]);
        }
    }
    vec_push(arena, &profile->focuses, focus);
}

void profile_learn(Profile *profile, const Atlas *atlas, const IntMap *points,
                   const Journal *journal) {
    Arena *scratch = arena_create();
    Vec(Object) objects = {0};
    IntMap by_address = {0};
    journal_each(entry, journal) {
        if (!counts(points, entry)) {
            continue;
        }
        vec_reserve(scratch, &objects, objects.count + 1);
        uint32_t index = int_map_get_or_put(scratch, &by_address, entry->object, objects.count);
        if (index == objects.count) {
            vec_push(scratch, &objects, (Object){.first_thread = entry->thread});
        }
        Object *object = &objects.items[index];
        object->is_shared |= entry->thread != object->first_thread;
        object->changes |= entry_changes(entry);
        if (object->sites.count < BOARD_FOCUS && !has_site(&object->sites, entry->site)) {
            vec_push(scratch, &object->sites, entry->site);
        }
    }
    StringVec names = journal_thread_names(scratch, journal, &atlas->launcher->target);
    Weight *weights = arena_array(scratch, Weight, names.count);
    unsigned tried = 0;
    vec_each(object, &objects) {
        if (!object->is_shared || !object->changes || profile->focuses.count == MOST_FOCUSES ||
            ++tried > MOST_FOCUSES) {
            continue;
        }
        for (uint32_t i = 0; i < names.count; i++) {
            weights[i] = (Weight){hash_thread_name(names.items[i])};
        }
        journal_each(entry, journal) {
            weights[entry->thread].count +=
                has_site(&object->sites, entry->site) && counts(points, entry);
        }
        add_focus(profile, atlas->arena, &object->sites, weights, names.count);
    }
    arena_destroy(scratch);
}

void focus_post(const Focus *focus, Board *board) {
    board->orders.focus_count = focus->sites.count;
    board->orders.weight_count = focus->weights.count;
    for (uint32_t i = 0; i < focus->sites.count; i++) {
        board->orders.focus[i] = focus->sites.items[i];
    }
    for (uint32_t i = 0; i < focus->weights.count; i++) {
        board->weights[i] = focus->weights.items[i];
    }
}
