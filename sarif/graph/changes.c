#include "sarif/graph/changes.h"

#include <string.h>

#include "base/text.h"
#include "sarif/graph/counterparts.h"

static const char *const words[] = {[CHANGE_ADDED] = "new", [CHANGE_REMOVED] = "removed"};

const char *change_label(Arena *arena, Change change, const char *label) {
    return change ? arena_printf(arena, "[%s]%s%s", words[change], label ? " " : "",
                                 label ? label : "")
                  : label;
}

static StringVec count_changes(Arena *arena, const Graph *graph) {
    size_t nodes[CHANGE_REMOVED + 1] = {0};
    size_t edges[CHANGE_REMOVED + 1] = {0};
    vec_each(node, &graph->nodes) {
        nodes[node->change]++;
    }
    vec_each(edge, &graph->edges) {
        edges[edge->change]++;
    }
    StringVec parts = {0};
    for (Change change = CHANGE_ADDED; change <= CHANGE_REMOVED; change++) {
        if (nodes[change]) {
            vec_push(arena, &parts,
                     counted(arena, nodes[change], arena_printf(arena, "%s node", words[change])));
        }
        if (edges[change]) {
            vec_push(arena, &parts,
                     counted(arena, edges[change], arena_printf(arena, "%s edge", words[change])));
        }
    }
    return parts;
}

bool graph_has_changed(const Graph *graph) {
    bool has_changed = false;
    vec_each(node, &graph->nodes) {
        has_changed |= node->change != CHANGE_NONE;
    }
    vec_each(edge, &graph->edges) {
        has_changed |= edge->change != CHANGE_NONE;
    }
    return has_changed;
}

const char *changes_summary(Arena *arena, const Graph *graph) {
    StringVec parts = count_changes(arena, graph);
    return arena_printf(arena, "Against the earlier run: %s.",
                        parts.count ? strings_join(arena, &parts, ", ") : "no change");
}

void changes_clear(Arena *arena, Graph *graph) {
    Graph plain = {graph->name, graph->title, graph->lanes};
    uint32_t *indexes = arena_array(arena, uint32_t, graph->nodes.count);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        bool stays = graph->nodes.items[i].change != CHANGE_REMOVED;
        indexes[i] = stays ? plain.nodes.count : NO_COUNTERPART;
        if (stays) {
            vec_push(arena, &plain.nodes, graph->nodes.items[i]);
            vec_last(&plain.nodes).change = CHANGE_NONE;
        }
    }
    vec_each(edge, &graph->edges) {
        GraphEdge kept = {indexes[edge->from], indexes[edge->to], edge->label, edge->at_fault};
        if (edge->change != CHANGE_REMOVED && kept.from != NO_COUNTERPART &&
            kept.to != NO_COUNTERPART) {
            vec_push(arena, &plain.edges, kept);
        }
    }
    *graph = plain;
}

static bool has_path(Arena *arena, const Graph *graph, uint32_t node_count,
                     const GraphEdge *wanted) {
    bool *is_reached = arena_array(arena, bool, node_count);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        vec_each(edge, &graph->edges) {
            if ((edge->from == wanted->from || is_reached[edge->from]) && !is_reached[edge->to]) {
                is_reached[edge->to] = has_grown = true;
            }
        }
    }
    return is_reached[wanted->to];
}

static uint64_t first_line_key(Arena *arena, const char *label) {
    return label_key(arena, arena_strndup(arena, label, strcspn(label, "\n")));
}

// A protocol's edge lists only the first few messages that a search happened to see.
static bool says_the_same(Arena *arena, const char *left, const char *right) {
    bool is_sample =
        left && right && (ends_with(left, "\nand others") || ends_with(right, "\nand others"));
    return label_key(arena, left) == label_key(arena, right) ||
           (is_sample && first_line_key(arena, left) == first_line_key(arena, right));
}

// A large lock order leaves out the edges that a path implies, and its title says so.
static bool has_edge(Arena *arena, const Graph *graph, uint32_t node_count,
                     const GraphEdge *wanted) {
    vec_each(edge, &graph->edges) {
        if (edge->from == wanted->from && edge->to == wanted->to &&
            says_the_same(arena, edge->label, wanted->label)) {
            return true;
        }
    }
    return starts_with(graph->name, "lock-order") && strstr(graph->title, "implies") &&
           wanted->from != wanted->to && has_path(arena, graph, node_count, wanted);
}

// Returns the node of `graph` that each earlier one now is.
static const uint32_t *mark_nodes(Arena *arena, Graph *graph, const Graph *earlier) {
    const uint32_t *counterparts = counterparts_find(arena, graph, earlier);
    uint32_t *successors = arena_array(arena, uint32_t, earlier->nodes.count);
    memset(successors, 0xFF, earlier->nodes.count * sizeof *successors);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        if (counterparts[i] == NO_COUNTERPART) {
            graph->nodes.items[i].change = CHANGE_ADDED;
        } else {
            successors[counterparts[i]] = i;
        }
    }
    for (uint32_t i = 0; i < earlier->nodes.count; i++) {
        if (successors[i] == NO_COUNTERPART) {
            successors[i] = graph->nodes.count;
            vec_push(arena, &graph->nodes,
                     (GraphNode){earlier->nodes.items[i].label, .change = CHANGE_REMOVED});
        }
    }
    return successors;
}

static void mark_graph(Arena *arena, Graph *graph, const Graph *earlier) {
    changes_clear(arena, graph);
    const uint32_t *successors = mark_nodes(arena, graph, earlier);
    Graph before = {earlier->name, earlier->title};
    vec_each(edge, &earlier->edges) {
        // A label that is only a place would point at a line that has since moved.
        const char *label =
            label_key(arena, edge->label) == label_key(arena, NULL) ? NULL : edge->label;
        vec_push(arena, &before.edges,
                 (GraphEdge){successors[edge->from], successors[edge->to], label,
                             .change = CHANGE_REMOVED});
    }
    vec_each(edge, &graph->edges) {
        edge->change =
            has_edge(arena, &before, graph->nodes.count, edge) ? CHANGE_NONE : CHANGE_ADDED;
    }
    Graph removed = {0};
    vec_each(edge, &before.edges) {
        if (!has_edge(arena, graph, graph->nodes.count, edge)) {
            vec_push(arena, &removed.edges, *edge);
        }
    }
    vec_append(arena, &graph->edges, &removed.edges);
    graph->is_compared = true;
}

static const Graph *find_graph(const GraphVec *graphs, const char *name) {
    vec_each(graph, graphs) {
        if (same_string(graph->name, name)) {
            return graph;
        }
    }
    return NULL;
}

void changes_mark(Report *report, const GraphVec *earlier) {
    Arena *arena = report->arena;
    vec_each(graph, &report->graphs) {
        const Graph *before = find_graph(earlier, graph->name);
        if (!graph->lanes.count) {
            mark_graph(arena, graph, before ? before : &(Graph){"", ""});
        }
        StringVec parts = count_changes(arena, graph);
        if (parts.count) {
            report_notice(report, NOTICE_NOTE, NULL, "the graph %s %s %s", graph->name,
                          before ? "has changed:" : "is new, with",
                          strings_join(arena, &parts, ", "));
        }
    }
    vec_each(graph, earlier) {
        if (!find_graph(&report->graphs, graph->name)) {
            report_notice(report, NOTICE_NOTE, NULL,
                          "the earlier run had the graph %s, and this one does not", graph->name);
        }
    }
}
