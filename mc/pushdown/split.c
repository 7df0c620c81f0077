// After a turn, the other threads' stacks still belong to the shared values from before it. A tuple
// may join several of those only if that invents no configuration.
//
// Eager splitting makes one tuple for each value from after. Lazy splitting, after
// Suwimonteerabuth, Esparza and Schwoon, groups the values from before so that no two in a group
// are confluent.
#include "base/hash.h"
#include "mc/pushdown/search.h"

// Between the shared values at the start of the turn, and wherever it may end.
static BDD find_update(Search *search, const Turn *turn) {
    BDD update = DD_FALSE;
    search->encoding.strand = turn->strand;
    vec_each(transition, &turn->saturation.automaton.transitions) {
        if (transition_is_stop(search->system, transition)) {
            update = dd_or(update, encoding_shared_part(&search->encoding, transition->weight));
        }
    }
    return update;
}

static void keep_transition(Search *search, Automaton *view, const Transition *transition,
                            BDD weight) {
    if (weight) {
        vec_push(search->arena, &view->transitions, *transition);
        vec_last(&view->transitions).weight = dd_keep(weight);
    }
}

// Only the frames that still lie beneath some stop.
static Automaton own_view(Search *search, const Turn *turn, BDD part) {
    const Saturation *saturation = &turn->saturation;
    BDD starts = encoding_set(&search->encoding, OF_SHARED, COPY_START);
    BDD group = encoding_forget(&search->encoding, part, OF_SHARED, COPY_NOW);
    Automaton view = {saturation->automaton.state_count};
    bool *is_kept = arena_array(saturation->arena, bool, view.state_count);
    vec_each(transition, &saturation->automaton.transitions) {
        if (transition_is_stop(search->system, transition)) {
            keep_transition(search, &view, transition,
                            dd_exists_and(transition->weight, part, starts));
        }
    }
    for (uint32_t i = 0; i < view.transitions.count; i++) {
        uint32_t state = view.transitions.items[i].to;
        for (uint32_t j = 0; !is_kept[state] && j < saturation->leaving.items[state].count; j++) {
            const Transition *lower =
                &saturation->automaton.transitions.items[saturation->leaving.items[state].items[j]];
            keep_transition(search, &view, lower, dd_exists_and(lower->weight, group, starts));
        }
        is_kept[state] = true;
    }
    return view;
}

static Automaton other_view(Search *search, const Automaton *old, BDD part) {
    Encoding *encoding = &search->encoding;
    Automaton view = {old->state_count};
    vec_each(transition, &old->transitions) {
        BDD weight = transition->weight;
        if (!transition->from) {
            weight =
                dd_exists_and(encoding_rename(encoding, weight, OF_SHARED, COPY_NOW, COPY_START),
                              part, encoding_set(encoding, OF_SHARED, COPY_START));
        }
        keep_transition(search, &view, transition, weight);
    }
    return view;
}

static uint64_t hash_of(const Tuple *tuple, uint32_t count) {
    uint64_t hash = tuple->strand;
    for (uint32_t strand = 0; strand < count; strand++) {
        vec_each(transition, &tuple->views[strand].transitions) {
            hash += hash_combine(hash_combine(1, pair_key(transition->from, transition->to)),
                                 pair_key(transition->symbol, (uint32_t)transition->weight));
        }
    }
    return hash;
}

// `part` is some of the update.
static void add_tuple(Search *search, const Turn *turn, BDD part) {
    Arena *arena = search->arena;
    uint32_t count = search->system->strands.count;
    uint32_t scope = dd_enter();
    Tuple tuple = {turn->tuple,
                   turn->strand,
                   search->tuples.count,
                   turn->tuple->depth + 1,
                   dd_keep(encoding_forget(&search->encoding, part, OF_SHARED, COPY_NOW)),
                   arena_array(arena, Automaton, count)};
    for (uint32_t strand = 0; strand < count; strand++) {
        tuple.views[strand] = strand == turn->strand
                                  ? own_view(search, turn, part)
                                  : other_view(search, &turn->tuple->views[strand], part);
    }
    if (int_map_get_or_put(arena, &search->known_tuples, hash_of(&tuple, count), tuple.number) ==
        tuple.number) {
        vec_push(arena, &search->tuples, arena_copy(arena, &tuple, sizeof tuple));
    }
    dd_leave(scope);
    dd_check_time();
}

static void split_eagerly(Search *search, const Turn *turn, BDD update) {
    Encoding *encoding = &search->encoding;
    BDD values = encoding_forget(encoding, update, OF_SHARED, COPY_START);
    for (uint32_t scope = dd_enter(); values;) {
        BDD value = dd_pick(values, encoding_set(encoding, OF_SHARED, COPY_NOW));
        add_tuple(search, turn, dd_and(update, value));
        values = dd_leave_with(scope, dd_without(values, value));
    }
}

// Pairs of values from before, as COPY_START and COPY_MIDDLE, that have a successor in common. Two
// at which the other threads have just the same stacks don't count.
static BDD find_confluence(Search *search, const Turn *turn, BDD update) {
    Encoding *encoding = &search->encoding;
    BDD meet =
        dd_exists_and(update, encoding_rename(encoding, update, OF_SHARED, COPY_START, COPY_MIDDLE),
                      encoding_set(encoding, OF_SHARED, COPY_NOW));
    BDD confluent = DD_FALSE;
    for (encoding->strand = 0; encoding->strand < search->system->strands.count;
         encoding->strand++) {
        vec_each(top, &turn->tuple->views[encoding->strand].transitions) {
            if (encoding->strand == turn->strand || top->from) {
                continue;
            }
            BDD here = encoding_rename(encoding, top->weight, OF_SHARED, COPY_NOW, COPY_START);
            BDD there = encoding_rename(encoding, top->weight, OF_SHARED, COPY_NOW, COPY_MIDDLE);
            BDD open = dd_without(meet, confluent);
            confluent = dd_or(
                confluent,
                encoding_shared_part(encoding, dd_xor(dd_and(here, open), dd_and(there, open))));
        }
    }
    encoding->strand = turn->strand;
    return confluent;
}

// COPY_MIDDLE is the less, by the order of the bits.
static BDD find_order(Search *search) {
    if (search->order) {
        return search->order;
    }
    IndexVec bits = {0};
    for (BDD set = encoding_set(&search->encoding, OF_SHARED, COPY_START); set > DD_TRUE;
         set = bdd_high(set)) {
        vec_push(search->arena, &bits, (uint32_t)bdd_var(set));
    }
    BDD is_less = DD_FALSE;
    while (bits.count) {
        int start = (int)vec_pop(&bits);
        is_less =
            dd_choose(dd_same(bdd_ithvar(start), bdd_ithvar(start + COPY_MIDDLE - COPY_START)),
                      is_less, bdd_ithvar(start));
    }
    return search->order = dd_keep(is_less);
}

static BDD neighbours_of(Encoding *encoding, BDD values, BDD pairs) {
    return dd_exists_and(encoding_rename(encoding, values, OF_SHARED, COPY_START, COPY_MIDDLE),
                         pairs, encoding_set(encoding, OF_SHARED, COPY_MIDDLE));
}

// A group takes each value that is confluent with no lesser candidate, all at once, and then looks
// again at those that are confluent with none that it has.
static void split_lazily(Search *search, const Turn *turn, BDD update) {
    Encoding *encoding = &search->encoding;
    BDD confluent = find_confluence(search, turn, update);
    BDD yields = dd_and(confluent, find_order(search));
    for (BDD left = encoding_forget(encoding, update, OF_SHARED, COPY_NOW); left;) {
        BDD group = DD_FALSE;
        for (BDD candidates = left; candidates;) {
            BDD least = dd_without(candidates, neighbours_of(encoding, candidates, yields));
            group = dd_or(group, least);
            candidates = dd_without(dd_without(candidates, least),
                                    neighbours_of(encoding, least, confluent));
            dd_check_time();
        }
        add_tuple(search, turn, dd_and(update, group));
        left = dd_without(left, group);
    }
}

void split_turn(Search *search, const Turn *turn) {
    BDD update = find_update(search, turn);
    (search->options->is_eager ? split_eagerly : split_lazily)(search, turn, update);
}
