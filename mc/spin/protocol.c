// The protocol of a process, as a state machine. A state is a call that a thread has just made, and
// an edge says what the next one did.
#include <string.h>

#include "base/text.h"
#include "mc/spin/state_space.h"

enum {
    MOST_STATES = 30,
    MOST_PHRASES = 3, // On an edge.
};

typedef struct {
    Arena *arena;
    const Model *model;
    Graph graph;
    IntMap nodes, edges;
    Vec(StringVec) phrases; // Of each edge.
} Machine;

static uint32_t state_of(Machine *machine, CallPlace call, bool is_start) {
    uint32_t node =
        int_map_get_or_put(machine->arena, &machine->nodes, call.path, machine->graph.nodes.count);
    const ModelSite *place = &machine->model->sites.items[call.site];
    if (node == machine->graph.nodes.count) {
        vec_push(machine->arena, &machine->graph.nodes,
                 is_start ? (GraphNode){arena_printf(machine->arena, "start of %s",
                                                     site_function(place))}
                          : (GraphNode){site_function(place), place->at});
    }
    return node;
}

// Descriptors differ from schedule to schedule, and are no part of a protocol.
static const char *without_descriptor(Arena *arena, const char *words) {
    const char *descriptor = strchr(words, '"') ? NULL : strstr(words, " descriptor ");
    return descriptor ? arena_strndup(arena, words, (size_t)(descriptor - words)) : words;
}

static void take_exchange(Machine *machine, const Exchange *exchange) {
    Arena *arena = machine->arena;
    uint32_t from = state_of(machine, exchange->from, exchange->is_first);
    uint32_t to = state_of(machine, exchange->to, false);
    uint32_t edge =
        int_map_get_or_put(arena, &machine->edges, pair_key(from, to), machine->graph.edges.count);
    if (edge == machine->graph.edges.count) {
        vec_push(arena, &machine->graph.edges, (GraphEdge){from, to});
        vec_push(arena, &machine->phrases, (StringVec){0});
    }
    StringVec *phrases = &machine->phrases.items[edge];
    const char *phrase = without_descriptor(arena, exchange->words);
    if (!strings_contain(phrases, phrase) && phrases->count <= MOST_PHRASES) {
        vec_push(arena, phrases, phrases->count < MOST_PHRASES ? phrase : "and others");
    }
}

Graph protocol_draw(Arena *arena, const StateSpace *space, const Model *model, uint32_t process) {
    const char *name = process ? model->process_names.items[process] : "main";
    Machine machine = {arena, model, {arena_printf(arena, "protocol-%s", name)}};
    bool is_whole = space->is_whole;
    // What goes as usual comes first, so that the odd ways are those that are left out.
    for (int is_odd = 0; is_odd < 2; is_odd++) {
        vec_each(exchange, &space->exchanges) {
            bool has_room = machine.graph.nodes.count < MOST_STATES;
            if (exchange->process == process && exchange->is_odd == is_odd && has_room) {
                take_exchange(&machine, exchange);
            }
            is_whole &= has_room;
        }
    }
    for (uint32_t i = 0; i < machine.graph.edges.count; i++) {
        machine.graph.edges.items[i].label = strings_join(arena, &machine.phrases.items[i], "\n");
    }
    machine.graph.title =
        arena_printf(arena, "The protocol of %s%s", process ? name : "the main program",
                     is_whole ? "" : ", as far as the start of the search saw it");
    return machine.graph;
}
