// A thread's automaton: where it can be stopped, and its steps. In a large one, a run of steps
// without a branch becomes one edge; what is still too much is left out, but for the fault's path.
#include <string.h>

#include "base/text.h"
#include "mc/spin/state_space.h"

enum {
    UNFOLDED_PLACES = 14,
    MOST_PLACES = 30,
};

typedef struct {
    GraphNode node;
    uint32_t ways_in, ways_out, last_out;
    uint32_t drawn; // 1 + its node in the graph, or 0.
} Place;

typedef struct {
    uint32_t from, to;
    StringVec phrases;
    bool is_on_path;
} Arc;

typedef struct {
    Arena *arena;
    const Model *model;
    Vec(Place) places;
    Vec(Arc) arcs;
    IntMap place_numbers, arc_numbers;
} Automaton;

// What differs from state to state, such as a value or a thread's name, is not the automaton's.
static StringVec without_values(Arena *arena, const StringVec *phrases) {
    StringVec plain = {0};
    vec_each(phrase, phrases) {
        const char *value = strstr(*phrase, "`, which ");
        const char *thread = strstr(*phrase, " main");
        vec_push(arena, &plain,
                 value ? arena_strndup(arena, *phrase, (size_t)(value + 1 - *phrase))
                 : thread && !strchr(*phrase, '`')
                     ? arena_printf(arena, "%.*s a thread", (int)(thread - *phrase), *phrase)
                     : *phrase);
    }
    return plain;
}

static uint32_t place_of(Automaton *automaton, uint32_t site, const char *name) {
    uint32_t number =
        int_map_get_or_put(automaton->arena, &automaton->place_numbers,
                           pair_key(name ? (uint32_t)name[0] : 0, site), automaton->places.count);
    if (number == automaton->places.count) {
        const ModelSite *at = &automaton->model->sites.items[site];
        vec_push(automaton->arena, &automaton->places,
                 (Place){name ? (GraphNode){name} : (GraphNode){site_function(at), at->at}});
    }
    return number;
}

static void take_move(Automaton *automaton, const Move *move, bool is_on_path) {
    Arena *arena = automaton->arena;
    const char *ending = move->to == NO_STATE ? "fault" : move->to_site ? NULL : "end";
    uint32_t from = place_of(automaton, move->from_site, move->is_start ? "start" : NULL);
    uint32_t to = place_of(automaton, move->to_site, ending);
    automaton->places.items[to].node.at_fault = move->to == NO_STATE;
    uint32_t arc = int_map_get_or_put(arena, &automaton->arc_numbers, pair_key(from, to),
                                      automaton->arcs.count);
    if (arc == automaton->arcs.count) {
        vec_push(arena, &automaton->arcs, (Arc){from, to, without_values(arena, &move->phrases)});
        automaton->places.items[from].ways_out++;
        automaton->places.items[from].last_out = arc;
        automaton->places.items[to].ways_in++;
    }
    automaton->arcs.items[arc].is_on_path |= is_on_path;
}

static bool is_folded(const Automaton *automaton, uint32_t number) {
    const Place *place = &automaton->places.items[number];
    return automaton->places.count > UNFOLDED_PLACES && place->ways_in == 1 && place->ways_out == 1;
}

static uint32_t node_of(Automaton *automaton, Graph *graph, uint32_t number) {
    Place *place = &automaton->places.items[number];
    if (!place->drawn) {
        vec_push(automaton->arena, &graph->nodes, place->node);
        place->drawn = graph->nodes.count;
    }
    return place->drawn - 1;
}

// Returns whether there was room for it.
static bool draw_arc(Automaton *automaton, Graph *graph, Arc arc) {
    while (is_folded(automaton, arc.to)) {
        const Arc *next = &automaton->arcs.items[automaton->places.items[arc.to].last_out];
        vec_append(automaton->arena, &arc.phrases, &next->phrases);
        arc.to = next->to;
    }
    if (graph->nodes.count >= MOST_PLACES && !arc.is_on_path &&
        !(automaton->places.items[arc.from].drawn && automaton->places.items[arc.to].drawn)) {
        return false;
    }
    uint32_t from = node_of(automaton, graph, arc.from);
    uint32_t to = node_of(automaton, graph, arc.to);
    vec_push(automaton->arena, &graph->edges,
             (GraphEdge){from, to, phrases_listed(automaton->arena, &arc.phrases), arc.is_on_path});
    return true;
}

Graph automaton_draw(Arena *arena, const StateSpace *space, const Model *model, uint32_t entry,
                     const bool *is_on_path) {
    Automaton automaton = {arena, model};
    const char *thread = NULL;
    for (uint32_t i = 0; i < space->moves.count; i++) {
        if (space->moves.items[i].entry_site == entry) {
            thread = space->moves.items[i].thread_name;
            take_move(&automaton, &space->moves.items[i], is_on_path[i]);
        }
    }
    const char *function = site_function(&model->sites.items[entry]);
    const char *slash = thread ? strchr(thread, '/') : NULL;
    Graph graph = {arena_printf(arena, "thread-%.*s%s%s", slash ? (int)(slash - thread) : 0,
                                slash ? thread : "", slash ? "-" : "", function)};
    bool is_whole = space->is_whole;
    vec_each(arc, &automaton.arcs) {
        is_whole &= is_folded(&automaton, arc->from) || draw_arc(&automaton, &graph, *arc);
    }
    graph.title =
        arena_printf(arena, "A thread that starts in %s: where it can be stopped, and %s", function,
                     is_whole ? "its steps" : "the steps that the start of the search saw");
    return graph;
}
