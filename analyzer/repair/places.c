// All the places that a repair of a race must take in.
#include "analyzer/repair/proposer.h"

static bool share_function(Proposer *proposer, const Finding *left, const Finding *right) {
    vec_each(one, &left->sides) {
        vec_each(other, &right->sides) {
            if (one->action == ACTION_WRITE && other->action == ACTION_WRITE && one->path.count &&
                other->path.count &&
                same_string(one->path.items[0].function, other->path.items[0].function) &&
                statement_at(proposer, &other->at)) {
                return true;
            }
        }
    }
    return false;
}

static void add_places(Arena *arena, Finding *whole, const Finding *other) {
    vec_append(arena, &whole->others, &other->sides);
    vec_append(arena, &whole->others, &other->others);
}

static bool is_in_section_of(Proposer *proposer, const Side *place, const HeldLock *lock) {
    const Shape *statement = statement_at(proposer, &place->at);
    const Shape *acquire = statement_at(proposer, &lock->taken_at);
    const Shape *release = is_acquire(acquire) ? release_of(acquire) : NULL;
    return statement && release && function_around(statement) == function_around(acquire) &&
           acquire->start < statement->start && statement->start < release->start;
}

Finding with_known_locks(Proposer *proposer) {
    Finding whole = *proposer->finding;
    whole.others = (SideVec){0};
    vec_append(proposer->arena, &whole.others, &proposer->finding->others);
    vec_each(other, &whole.others) {
        vec_each(side, &whole.sides) {
            if (!other->held.count && side->held.count &&
                is_in_section_of(proposer, other, &vec_last(&side->held))) {
                other->held = side->held;
            }
        }
    }
    return whole;
}

Finding with_unreached_uses(Proposer *proposer) {
    Finding whole = with_known_locks(proposer);
    vec_each(candidate, proposer->workshop->candidates) {
        if (candidate->confidence > CONFIDENCE_LOW && findings_share_subject(candidate, &whole)) {
            add_places(proposer->arena, &whole, candidate);
        }
    }
    return whole;
}

Finding with_neighbours(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Finding whole = *own;
    whole.others = (SideVec){0};
    vec_append(proposer->arena, &whole.others, &own->others);
    vec_each(other, proposer->workshop->findings) {
        if (other->rule == RULE_DATA_RACE && other->evidence == EVIDENCE_CONFIRMED &&
            !other->patch && !findings_share_subject(own, other) &&
            share_function(proposer, own, other)) {
            add_places(proposer->arena, &whole, other);
        }
    }
    return whole;
}
