// Pictures of a state space. One that is too large to read is folded: to the path to its fault,
// with a count of what branches off; or, if it has none, to its first states.
#include <string.h>

#include "base/text.h"
#include "mc/spin/state_space.h"

enum {
    WHOLE_STATES = 28,
    FIRST_STATES = 16,
    PATH_STATES = 10,
    LISTED_PHRASES = 3,
};

typedef struct {
    Arena *arena;
    const StateSpace *space;
    Graph graph;
    uint32_t *nodes; // For each state, 1 + its node; or 0.
    const bool *is_on_path;
} Drawing;

const char *phrases_listed(Arena *arena, const StringVec *phrases) {
    StringVec shown = {0};
    for (uint32_t i = 0; i < phrases->count; i++) {
        if (i + 1 == LISTED_PHRASES && phrases->count > LISTED_PHRASES + 1) {
            vec_push(arena, &shown,
                     arena_printf(arena, "(%u more)", phrases->count - LISTED_PHRASES));
            i = phrases->count - 1;
        }
        vec_push(arena, &shown, phrases->items[i]);
    }
    return strings_join(arena, &shown, "\n");
}

static const char *move_label(Arena *arena, const char *thread, const StringVec *phrases) {
    return phrases->count ? arena_printf(arena, "%s %s", thread, phrases_listed(arena, phrases))
                          : arena_printf(arena, "%s goes on", thread);
}

static uint32_t add_node(Arena *arena, Graph *graph, GraphNode node) {
    vec_push(arena, &graph->nodes, node);
    return graph->nodes.count - 1;
}

static uint32_t node_of(Drawing *drawing, uint32_t state) {
    if (state == NO_STATE) {
        return add_node(drawing->arena, &drawing->graph, (GraphNode){"fault", .at_fault = true});
    }
    if (!drawing->nodes[state]) {
        drawing->nodes[state] =
            1 + add_node(drawing->arena, &drawing->graph,
                         (GraphNode){drawing->space->states.items[state].label});
    }
    return drawing->nodes[state] - 1;
}

static void add_edge(Drawing *drawing, uint32_t from, uint32_t to, const char *label,
                     bool at_fault) {
    vec_push(drawing->arena, &drawing->graph.edges, (GraphEdge){from, to, label, at_fault});
}

// Breadth first from the given states, each state goes to the one from which it is first reached.
static uint32_t *count_descendants(const Drawing *drawing, IndexVec queue) {
    const StateSpace *space = drawing->space;
    uint32_t *owners = arena_array(drawing->arena, uint32_t, space->states.count);
    uint32_t *counts = arena_array(drawing->arena, uint32_t, space->states.count);
    vec_each(state, &queue) {
        owners[*state] = 1 + *state;
    }
    for (uint32_t i = 0; queue.items && i < queue.count; i++) {
        vec_each(move, &space->states.items[queue.items[i]].moves) {
            uint32_t to = space->moves.items[*move].to;
            if (to != NO_STATE && !owners[to]) {
                owners[to] = owners[queue.items[i]];
                counts[owners[to] - 1]++;
                vec_push(drawing->arena, &queue, to);
            }
        }
    }
    return counts;
}

static void add_folded(Drawing *drawing, uint32_t from, uint32_t count) {
    if (count) {
        const char *label = counted(drawing->arena, count, "other state");
        add_edge(drawing, from, add_node(drawing->arena, &drawing->graph, (GraphNode){label}), NULL,
                 false);
    }
}

// Returns the node at which the path to the fault ends.
static uint32_t draw_first_states(Drawing *drawing, uint32_t most) {
    const StateSpace *space = drawing->space;
    IndexVec shown = {0};
    uint32_t fault_node = node_of(drawing, 0);
    vec_push(drawing->arena, &shown, 0);
    for (uint32_t i = 0; i < shown.count; i++) {
        vec_each(index, &space->states.items[shown.items[i]].moves) {
            const Move *move = &space->moves.items[*index];
            bool is_new = move->to != NO_STATE && !drawing->nodes[move->to];
            if (is_new && shown.count == most) {
                continue;
            }
            uint32_t to = node_of(drawing, move->to);
            add_edge(drawing, node_of(drawing, move->from), to,
                     move_label(drawing->arena, move->thread_name, &move->phrases),
                     drawing->is_on_path[*index]);
            fault_node =
                space->fault_path.count && *index == vec_last(&space->fault_path) ? to : fault_node;
            if (is_new) {
                vec_push(drawing->arena, &shown, move->to);
            }
        }
    }
    const uint32_t *counts = count_descendants(
        drawing, (IndexVec){arena_copy(drawing->arena, shown.items, shown.count * sizeof(uint32_t)),
                            shown.count, shown.count});
    vec_each(state, &shown) {
        add_folded(drawing, node_of(drawing, *state), counts[*state]);
    }
    return fault_node;
}

static bool ends_turn(const StateSpace *space, uint32_t position) {
    const uint32_t *path = space->fault_path.items;
    return position + 1 == space->fault_path.count ||
           space->moves.items[path[position + 1]].thread !=
               space->moves.items[path[position]].thread;
}

// One edge stands for all the steps of a thread's turn, and the first for all the early turns.
static uint32_t draw_path(Drawing *drawing) {
    Arena *arena = drawing->arena;
    const StateSpace *space = drawing->space;
    IndexVec states = {0};
    uint32_t turns = 0;
    for (uint32_t i = 0; i < space->fault_path.count; i++) {
        vec_push(arena, &states, space->moves.items[space->fault_path.items[i]].from);
        turns += ends_turn(space, i);
    }
    uint32_t *counts = count_descendants(drawing, states);
    uint32_t skipped = turns > PATH_STATES ? turns - PATH_STATES + 1 : 0;
    uint32_t node = node_of(drawing, 0);
    uint32_t branching = 0;
    StringVec phrases = {0};
    for (uint32_t i = 0, turn = 0; i < space->fault_path.count; i++) {
        const Move *move = &space->moves.items[space->fault_path.items[i]];
        branching += counts[move->from];
        counts[move->from] = 0;
        vec_append(arena, &phrases, &move->phrases);
        if (!ends_turn(space, i) || ++turn < skipped) {
            continue;
        }
        uint32_t next = node_of(drawing, move->to);
        add_edge(drawing, node, next,
                 turn == skipped ? counted(arena, i + 1, "step")
                                 : move_label(arena, move->thread_name, &phrases),
                 true);
        add_folded(drawing, node, branching);
        node = next;
        branching = 0;
        phrases = (StringVec){0};
    }
    return node;
}

static Graph draw_states(Arena *arena, const StateSpace *space, const Counterexample *example,
                         const bool *is_on_path) {
    Drawing drawing = {
        arena, space, {"states"}, arena_array(arena, uint32_t, space->states.count), is_on_path};
    bool is_small = space->states.count <= WHOLE_STATES;
    uint32_t end = example && !is_small
                       ? draw_path(&drawing)
                       : draw_first_states(&drawing, is_small ? WHOLE_STATES : FIRST_STATES);
    if (example && end < drawing.graph.nodes.count) {
        GraphNode *node = &drawing.graph.nodes.items[end];
        const char *rule = rule_info(example->finding.rule)->id;
        node->label = node->at_fault ? rule : arena_printf(arena, "%s\n%s", rule, node->label);
        node->at = node->at_fault ? example->finding.sides.items[0].at : node->at;
        node->at_fault = true;
    }
    drawing.graph.title =
        arena_printf(arena, "%s%s%s%s%s", space->is_whole ? "All " : "The first ",
                     counted(arena, space->states.count, "state"), is_small ? "" : ", folded",
                     example ? ". In red: " : "", example ? example->finding.message : "");
    return drawing.graph;
}

void state_space_draw(const StateSpace *space, const Model *model, const Counterexample *example,
                      Report *report) {
    Arena *arena = report->arena;
    bool *is_on_path = arena_array(arena, bool, space->moves.count);
    vec_each(move, &space->fault_path) {
        is_on_path[*move] = true;
    }
    vec_push(arena, &report->graphs, draw_states(arena, space, example, is_on_path));
    for (uint32_t i = 0; space->exchanges.count && i < model->process_names.count; i++) {
        vec_push(arena, &report->graphs, protocol_draw(arena, space, model, i));
    }
    IntMap drawn = {0};
    vec_each(move, &space->moves) {
        if (!int_map_get(&drawn, move->entry_site, NULL)) {
            int_map_put(arena, &drawn, move->entry_site, true);
            vec_push(arena, &report->graphs,
                     automaton_draw(arena, space, model, move->entry_site, is_on_path));
        }
    }
}
