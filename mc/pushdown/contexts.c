// Context-bounded search, after Qadeer and Rehof: breadth first, so that a fault is found with the
// fewest contexts.
#include "mc/pushdown/search.h"

Automaton view_at_start(Search *search, uint32_t strand) {
    search->encoding.strand = strand;
    Automaton view = {2};
    vec_push(search->arena, &view.transitions,
             (Transition){0, search->system->strands.items[strand].start, 1,
                          dd_keep(encoding_initial(&search->encoding, OF_GLOBALS))});
    return view;
}

// A turn starts from copies of the stops, so that whatever comes to a stop has taken a step.
Turn turn_take(Search *search, const Tuple *tuple, uint32_t strand, bool keeps_history) {
    Encoding *encoding = &search->encoding;
    uint32_t scope = dd_enter();
    encoding->strand = strand;
    if (!search->has_not_moved) {
        IndexVec shared = encoding_variables(encoding, OF_SHARED);
        search->has_not_moved = dd_keep(encoding_equal(encoding, &shared, COPY_START, COPY_NOW));
    }
    Automaton *start = &search->start;
    start->state_count = tuple->views[strand].state_count;
    start->transitions.count = 0;
    vec_append(search->arena, &start->transitions, &tuple->views[strand].transitions);
    vec_each(transition, &start->transitions) {
        if (!transition->from) {
            transition->symbol = symbol_resuming(search->system, transition->symbol);
            transition->weight = dd_and(transition->weight, search->has_not_moved);
        }
    }
    Turn turn = {tuple, strand, search_saturate(search, &search->pushdown, start, keeps_history)};
    dd_leave(scope);
    return turn;
}

static bool has_moved(const Search *search, const Turn *turn) {
    return turn->saturation.automaton.transitions.count >
               turn->tuple->views[turn->strand].transitions.count ||
           search->system->strands.count == 1;
}

// The picture is of the turn that came to the first fault, or else of the largest.
static void draw_turn(Search *search, const Turn *turn, bool had_faults) {
    PushdownResult *result = search->result;
    uint32_t size = turn->saturation.automaton.transitions.count;
    if (search->options->draws && !had_faults &&
        (result->faults.count || size > search->drawn_size)) {
        search->drawn_size = size;
        result->graphs.count = 0;
        vec_push(search->arena, &result->graphs, picture_of_automaton(search, turn));
    }
}

static void expand(Search *search, const Tuple *tuple) {
    PushdownResult *result = search->result;
    for (uint32_t strand = 0; strand < search->system->strands.count; strand++) {
        if (strand == tuple->strand) {
            continue;
        }
        uint32_t scope = dd_enter();
        Turn turn = turn_take(search, tuple, strand, false);
        bool had_faults = result->faults.count > 0;
        if (has_moved(search, &turn)) {
            faults_take(search, &turn);
            draw_turn(search, &turn, had_faults);
            bool is_last = tuple->depth + 1 == search->options->contexts;
            result->end =
                is_last && search->system->strands.count > 1 ? PUSHDOWN_BOUNDED : result->end;
            if (!is_last && !result->faults.count && !search_is_too_small(search) &&
                search->system->strands.count > 1) {
                split_turn(search, &turn);
            }
        }
        search_close(search, &turn.saturation);
        dd_leave(scope);
    }
}

void search_contexts(Search *search) {
    uint32_t count = search->system->strands.count;
    PushdownResult *result = search->result;
    Tuple *root = arena_new(search->arena, Tuple);
    *root = (Tuple){NULL, NOWHERE, .views = arena_array(search->arena, Automaton, count)};
    for (uint32_t strand = 0; strand < count; strand++) {
        root->views[strand] = view_at_start(search, strand);
    }
    vec_push(search->arena, &search->tuples, root);
    for (uint32_t i = 0; i < search->tuples.count; i++) {
        const Tuple *tuple = search->tuples.items[i];
        if (tuple->depth == result->contexts &&
            (result->faults.count || search_is_too_small(search))) {
            break;
        }
        result->contexts = tuple->depth + 1;
        result->tuples = search->tuples.count;
        progress_update(search->options->progress, "context %u, view tuple %u of %u",
                        result->contexts, i + 1, search->tuples.count);
        expand(search, tuple);
    }
    result->tuples = search->tuples.count;
    if (search->options->draws && count > 1) {
        vec_push(search->arena, &result->graphs, picture_of_contexts(search));
    }
}
