// The saturated automaton of a turn, and the tree of contexts.
#include "base/text.h"
#include "mc/pushdown/search.h"

enum {
    LINES_IN_A_ROW = 6,
    MOST_LINES = 32,
    MOST_TUPLES = 40,
};

static Location line_of(const System *system, uint32_t symbol) {
    if (symbol >= symbol_ending(system, 0)) {
        return system->model.sites
            .items[system->moves.items[symbol - symbol_ending(system, 0)].site]
            .at;
    }
    for (uint32_t point = symbol % system->points.count, hops = 0; point != NOWHERE && hops < 4;
         hops++) {
        const IndexVec *moves = &system->points.items[point].moves;
        const Move *move = moves->count ? &system->moves.items[vec_last(moves)] : NULL;
        if (move && move->lines.count) {
            return move->lines.items[0];
        }
        point = move ? move->to : NOWHERE;
    }
    return (Location){0};
}

static int compare_lines(const void *left, const void *right) {
    return location_compare(left, right);
}

static const char *list_lines(Arena *arena, LocationVec *lines) {
    Text text = {.arena = arena};
    const Location *last = NULL;
    unsigned count = 0;
    vec_sort(lines, compare_lines);
    vec_each(line, lines) {
        if ((last && location_same_line(last, line)) || count++ >= MOST_LINES) {
            continue;
        }
        text_add(&text, !last ? "" : (count - 1) % LINES_IN_A_ROW ? ", " : ",\n");
        text_add(&text, last && same_string(last->file, line->file)
                            ? arena_printf(arena, "%u", line->line)
                            : location_brief(arena, line));
        last = line;
    }
    text_add(&text, count > MOST_LINES ? ", ..." : "");
    return text_string(&text);
}

static const char *state_label(Search *search, const Turn *turn, uint32_t state) {
    const System *system = search->system;
    vec_each(entry, &turn->saturation.entries) {
        if (entry->state == state) {
            return arena_printf(
                search->arena, "beneath a call of %s",
                system->model.sites.items[system->points.items[entry->symbol].site].function);
        }
    }
    return !state       ? arena_printf(search->arena, "top of %s's stack",
                                       system->strands.items[turn->strand].name)
           : state == 1 ? "bottom"
                        : "beneath a call of an earlier context";
}

typedef struct {
    GraphEdge edge;
    LocationVec lines;
} Bundle;

Graph picture_of_automaton(Search *search, const Turn *turn) {
    Arena *arena = search->arena;
    const System *system = search->system;
    Graph graph = {"automaton",
                   arena_printf(arena,
                                "The stacks that %s can have in context %u, read from the top",
                                system->strands.items[turn->strand].name, turn->tuple->depth + 1)};
    IntMap node_of = {0};
    IntMap bundle_of = {0};
    Vec(Bundle) bundles = {0};
    vec_reserve(arena, &bundles, 1);
    vec_each(transition, &turn->saturation.automaton.transitions) {
        uint32_t symbol = transition->symbol;
        Location at = symbol == NO_SYMBOL ? (Location){0} : line_of(system, symbol);
        if (!at.file) {
            continue;
        }
        bool is_fault = symbol >= symbol_ending(system, 0) &&
                        system->moves.items[symbol - symbol_ending(system, 0)].kind == MOVE_FAULT;
        uint32_t ends[] = {transition->from, transition->to};
        for (size_t i = 0; i < COUNT_OF(ends); i++) {
            uint32_t node = int_map_get_or_put(arena, &node_of, ends[i], graph.nodes.count);
            if (node == graph.nodes.count) {
                vec_push(arena, &graph.nodes, (GraphNode){state_label(search, turn, ends[i])});
            }
            ends[i] = node;
        }
        uint32_t index = int_map_get_or_put(
            arena, &bundle_of, pair_key(ends[0], 2 * ends[1] + is_fault), bundles.count);
        if (index == bundles.count) {
            vec_push(arena, &bundles, (Bundle){{ends[0], ends[1], .at_fault = is_fault}});
        }
        vec_push(arena, &bundles.items[index].lines, at);
    }
    vec_each(bundle, &bundles) {
        bundle->edge.label = list_lines(arena, &bundle->lines);
        vec_push(arena, &graph.edges, bundle->edge);
    }
    return graph;
}

static const char *tuple_label(Search *search, const Tuple *tuple) {
    Encoding *encoding = &search->encoding;
    uint32_t scope = dd_enter();
    BDD values = DD_FALSE;
    encoding->strand = tuple->strand;
    vec_each(top, &tuple->views[tuple->strand].transitions) {
        values = top->from ? values : dd_or(values, encoding_shared_part(encoding, top->weight));
    }
    double count = dd_count(values, encoding_set(encoding, OF_SHARED, COPY_NOW));
    dd_leave(scope);
    return arena_printf(search->arena, "%s has run\n%.*g shared state%s",
                        search->system->strands.items[tuple->strand].name, 7, count,
                        count > 1 ? "s" : "");
}

// The way to the fault is all there, and of the rest the tuples nearest the start.
Graph picture_of_contexts(Search *search) {
    Arena *arena = search->arena;
    uint32_t count = search->tuples.count;
    Graph graph = {"contexts", arena_printf(arena, "Contexts: %s, split %s",
                                            counted(arena, count, "view tuple"),
                                            search->options->is_eager ? "eagerly" : "lazily")};
    uint32_t *nodes = arena_array(arena, uint32_t, count);
    uint32_t *left_out = arena_array(arena, uint32_t, MOST_TUPLES + search->options->contexts);
    uint32_t drawn = 0;
    uint32_t last_on_way = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Tuple *tuple = search->tuples.items[i];
        uint32_t parent = tuple->parent ? nodes[tuple->parent->number] : 0;
        if (i >= MOST_TUPLES && !tuple->leads_to_fault) {
            nodes[i] = parent;
            left_out[parent]++;
            continue;
        }
        nodes[i] = drawn++;
        last_on_way = tuple->leads_to_fault ? nodes[i] : last_on_way;
        vec_push(arena, &graph.nodes,
                 (GraphNode){i ? tuple_label(search, tuple) : "start",
                             .at_fault = tuple->leads_to_fault});
        if (i) {
            vec_push(arena, &graph.edges,
                     (GraphEdge){parent, nodes[i], NULL, tuple->leads_to_fault});
        }
    }
    if (search->result->faults.count) {
        const Side *side = search->result->faults.items[0].example.finding.sides.items;
        vec_push(arena, &graph.edges, (GraphEdge){last_on_way, drawn, NULL, true});
        vec_push(arena, &graph.nodes,
                 (GraphNode){arena_printf(arena, "the fault, in %s\n%s", side->thread,
                                          location_brief(arena, &side->at)),
                             .at_fault = true});
    }
    for (uint32_t i = 0; i < drawn; i++) {
        if (left_out[i]) {
            graph.nodes.items[i].label =
                arena_printf(arena, "%s\n(%u more below)", graph.nodes.items[i].label, left_out[i]);
        }
    }
    return graph;
}
