#include "mc/explore/sightings.h"

enum {
    MOST_PROOFS = 300,
    MOST_RACES_AT_ONE_PLACE = 16,
    MOST_TRIES = 4, // Of one sighting.
};

typedef struct History {
    unsigned misses, unwanted;
} History;

static History *history_of(Sightings *sightings, uint64_t key) {
    Arena *arena = sightings->proving.prover->report->arena;
    uint32_t place = int_map_get_or_put(arena, &sightings->histories, key, sightings->all.count);
    if (place == sightings->all.count) {
        vec_push(arena, &sightings->all, (History){0});
    }
    return &sightings->all.items[place];
}

// One variable may race at hundreds of pairs of lines, which are all one finding.
static bool is_race_well_known(Sightings *sightings, const Sighting *sighting) {
    if (sighting->lesson.kind != LESSON_RACE) {
        return false;
    }
    uint64_t address = sighting->journal.entries[sighting->lesson.first].address;
    return ++*tally_of(sightings->proving.prover->report->arena, &sightings->races, &address,
                       sizeof address) > MOST_RACES_AT_ONE_PLACE;
}

static bool audit_answers(Sightings *sightings, const Sighting *sighting, Error *error) {
    Arena *scratch = arena_create();
    IndexVec path = {0};
    for (uint32_t i = 0; i < sighting->lesson.end; i++) {
        if (sighting->journal.entries[i].type == ENTRY_ASK) {
            vec_push(scratch, &path, (uint32_t)sighting->journal.entries[i].value);
        }
    }
    bool holds = true;
    bool done = peer_cache_audit(sightings->proving.peers, &path, &holds, error);
    sightings->needs_shared_state = !holds;
    arena_destroy(scratch);
    return done;
}

bool sightings_take(Sightings *sightings, const Sighting *sighting, bool *is_settled,
                    Error *error) {
    History *history = history_of(sightings, sighting->lesson.key);
    // The same fault may yet come about with no failed allocation.
    if (history->unwanted >= MOST_TRIES && sighting_fails_allocation(sighting)) {
        *is_settled = false;
        return true;
    }
    *is_settled = true;
    if (is_race_well_known(sightings, sighting)) {
        return true;
    }
    if (++sightings->proofs > MOST_PROOFS && sighting->lesson.kind != LESSON_FAULT) {
        sightings->untried++;
        return true;
    }
    if (sightings->proving.peers && !audit_answers(sightings, sighting, error)) {
        return false;
    }
    ProofEnd end = PROOF_UNWANTED;
    if (!sightings->needs_shared_state &&
        !faults_prove(&sightings->proving, sighting, &end, error)) {
        return false;
    }
    sightings->unreplayed += end == PROOF_MISSED && !history->misses;
    sightings->unreplayed -= end == PROOF_CONFIRMED && history->misses;
    history->misses += end == PROOF_MISSED;
    history->unwanted += end == PROOF_UNWANTED;
    *is_settled = end == PROOF_CONFIRMED || history->misses == MOST_TRIES ||
                  (sighting->lesson.kind == LESSON_CYCLE && history->unwanted == MOST_TRIES);
    return true;
}
