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

// No lock in an object can guard its end.
static void add_places(Arena *arena, Finding *whole, const Finding *other) {
    for (uint32_t i = 0; i < finding_place_count(other); i++) {
        if (!finding_place(other, i)->frees) {
            vec_push(arena, &whole->others, *finding_place(other, i));
        }
    }
}

static bool is_in_section_of(Proposer *proposer, const Side *place, const HeldLock *lock) {
    const Shape *statement = statement_at(proposer, &place->at);
    const Shape *acquire = statement ? acquire_before(statement) : NULL;
    return acquire &&
           same_string(shape_text(acquire), shape_text(statement_at(proposer, &lock->taken_at)));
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

static void add_uses(Arena *arena, Finding *whole, const Shape *function) {
    const char *name = last_name(arena, whole->sides.items[0].object);
    ShapeVec names = shape_find(shape_field(function, "body"), "identifier field_identifier");
    vec_each(use, &names) {
        if (shape_mentions(*use, name) && !same_string((*use)->field, "declarator") &&
            is_beside_threads(*use)) {
            vec_push(arena, &whole->others, (Side){shape_location(*use), ACTION_WRITE, name});
        }
    }
}

Finding with_whole_functions(Proposer *proposer) {
    const Finding *own = proposer->finding;
    Finding whole = with_known_locks(proposer);
    for (uint32_t i = 0; i < finding_place_count(own); i++) {
        const Side *place = finding_place(own, i);
        if (is_compound_at(proposer, place)) {
            add_uses(proposer->arena, &whole, function_around(statement_at(proposer, &place->at)));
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
