#include "sarif/graph/drawing.h"

#include <string.h>

#include "base/utf8.h"
#include "sarif/graph/changes.h"
#include "sarif/uri.h"

#define FONT "DejaVu Sans Mono,Menlo,Consolas,monospace"
#define INK "#334155"
#define FAINT_INK "#cbd5e1"
#define PAPER "#f8fafc"
#define FAULT_INK "#b91c1c"
#define FAULT_PAPER "#fee2e2"
#define LANE_PAPER "#dbeafe"
#define ADDED_INK "#15803d"
#define ADDED_PAPER "#dcfce7"
#define REMOVED_INK "#7c8798"

enum {
    LONGEST_LABEL_LINE = 44,
    LONGEST_TITLE_LINE = 90
};

// In inches, for the 10-point font.
static const double character_width = 0.085;
static const double line_height = 0.16;
static const double row_gap = 0.36;
static const double lane_gap = 0.55;

typedef struct {
    const char *text; // Escaped for Graphviz.
    size_t columns, lines;
} Label;

// Wraps at spaces. Graphviz reads backslashes and entities in a label, so both are escaped.
static Label make_label(Arena *arena, const char *text, size_t longest_line) {
    Text escaped = {.arena = arena};
    Label label = {.lines = 1};
    size_t column = 0;
    for (const char *next = utf8_printable(arena, text); *next; next++) {
        if (*next == '\n' ||
            (*next == ' ' && column + 1 + strcspn(next + 1, " \n") > longest_line)) {
            text_add(&escaped, "\\n");
            label.lines++;
            column = 0;
        } else if (*next != '`') {
            const char *escape = *next == '\\' ? "\\\\" : *next == '&' ? "&amp;" : NULL;
            text_add_bytes(&escaped, escape ? escape : next, escape ? strlen(escape) : 1);
            column++;
            label.columns = column > label.columns ? column : label.columns;
        }
    }
    label.text = text_string(&escaped);
    return label;
}

static Label node_label(Arena *arena, const GraphNode *node) {
    const char *text =
        node->at.file ? arena_printf(arena, "%s\n%s", node->label, location_brief(arena, &node->at))
                      : node->label;
    return make_label(arena, change_label(arena, node->change, text), LONGEST_LABEL_LINE);
}

static void set(void *object, const char *name, const char *value) {
    agsafeset(object, (char *)name, (char *)value, "");
}

static void set_defaults(Agraph_t *drawing) {
    static const struct {
        int kind;
        char *name, *value;
    } defaults[] = {
        {AGRAPH, "fontname", FONT},   {AGRAPH, "fontsize", "11"},
        {AGRAPH, "labelloc", "t"},    {AGRAPH, "pad", "0.25"},
        {AGNODE, "fontname", FONT},   {AGNODE, "fontsize", "10"},
        {AGNODE, "shape", "box"},     {AGNODE, "style", "rounded,filled"},
        {AGNODE, "color", INK},       {AGNODE, "fillcolor", PAPER},
        {AGNODE, "height", "0.35"},   {AGEDGE, "fontname", FONT},
        {AGEDGE, "fontsize", "10"},   {AGEDGE, "color", INK},
        {AGEDGE, "arrowsize", "0.7"},
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        agattr(drawing, defaults[i].kind, defaults[i].name, defaults[i].value);
    }
}

static void mark_fault(void *object) {
    set(object, "color", FAULT_INK);
    set(object, "penwidth", "2");
    set(object, "class", "fault");
}

// The label names the change too, so what is at fault keeps its colour.
static void mark_change(void *object, Change change, bool at_fault) {
    bool is_node = agobjkind(object) == AGNODE;
    if (change == CHANGE_ADDED) {
        set(object, "class", at_fault ? "fault added" : "added");
        set(object, "penwidth", "3");
    }
    if (change == CHANGE_ADDED && !at_fault) {
        set(object, "color", ADDED_INK);
        set(object, is_node ? "fillcolor" : "fontcolor", is_node ? ADDED_PAPER : ADDED_INK);
    } else if (change == CHANGE_REMOVED) {
        set(object, "class", "removed");
        set(object, "color", REMOVED_INK);
        set(object, "fontcolor", REMOVED_INK);
        set(object, "style", is_node ? "rounded,dashed" : "dashed");
    }
}

static Agnode_t *node_named(Arena *arena, Agraph_t *drawing, const char *kind, uint32_t index) {
    return agnode(drawing, arena_printf(arena, "%s%u", kind, index), true);
}

static void pin(Arena *arena, Agnode_t *node, double x, double y) {
    set(node, "pos", arena_printf(arena, "%.2f,%.2f!", x, y));
}

static double lane_width(Arena *arena, const Graph *graph, uint32_t lane) {
    size_t columns = make_label(arena, graph->lanes.items[lane], LONGEST_LABEL_LINE).columns;
    vec_each(node, &graph->nodes) {
        size_t wanted = node->lane == lane ? node_label(arena, node).columns : 0;
        columns = wanted > columns ? wanted : columns;
    }
    return (double)columns * character_width + 0.3;
}

// Pins each node in its lane's column and its own row, along a line from the lane's title.
static void draw_lane(Arena *arena, Agraph_t *drawing, const Graph *graph, uint32_t lane, double x,
                      double width) {
    Agnode_t *title = node_named(arena, drawing, "lane", lane);
    set(title, "label", make_label(arena, graph->lanes.items[lane], LONGEST_LABEL_LINE).text);
    set(title, "style", "filled");
    set(title, "class", "lane");
    set(title, "fillcolor", LANE_PAPER);
    set(title, "width", arena_printf(arena, "%.2f", width));
    pin(arena, title, x, 0);
    double top = -row_gap - line_height;
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        double height = (double)node_label(arena, &graph->nodes.items[i]).lines * line_height;
        if (graph->nodes.items[i].lane == lane) {
            Agnode_t *node = node_named(arena, drawing, "node", i);
            set(node, "width", arena_printf(arena, "%.2f", width));
            pin(arena, node, x, top - height / 2);
        }
        top -= height + row_gap;
    }
    Agnode_t *foot = node_named(arena, drawing, "foot", lane);
    set(foot, "shape", "point");
    set(foot, "style", "invis");
    set(foot, "height", "0.01");
    pin(arena, foot, x, top);
    Agedge_t *line = agedge(drawing, title, foot, NULL, true);
    set(line, "style", "dashed");
    set(line, "class", "lifeline");
    set(line, "color", FAINT_INK);
    set(line, "arrowhead", "none");
}

static void draw_lanes(Arena *arena, Agraph_t *drawing, const Graph *graph) {
    set(drawing, "layout", "neato");
    set(drawing, "outputorder", "edgesfirst");
    double left = 0;
    for (uint32_t lane = 0; lane < graph->lanes.count; lane++) {
        double width = lane_width(arena, graph, lane);
        draw_lane(arena, drawing, graph, lane, left + width / 2, width);
        left += width + lane_gap;
    }
}

// Viewers read the tooltip to lead from a node to its source.
static void draw_node(Arena *arena, Agnode_t *drawn, const GraphNode *node, const char *root) {
    set(drawn, "label", node_label(arena, node).text);
    if (node->at.file) {
        set(drawn, "tooltip",
            arena_printf(arena, "%s:%u", uri_of_file(arena, root, node->at.file), node->at.line));
    }
    if (node->at_fault) {
        mark_fault(drawn);
        set(drawn, "fillcolor", FAULT_PAPER);
    }
    mark_change(drawn, node->change, node->at_fault);
}

static void draw_edge(Arena *arena, Agraph_t *drawing, const Graph *graph, const GraphEdge *edge) {
    Agedge_t *drawn = agedge(drawing, node_named(arena, drawing, "node", edge->from),
                             node_named(arena, drawing, "node", edge->to), NULL, true);
    if (edge->at_fault) {
        mark_fault(drawn);
        set(drawn, "fontcolor", FAULT_INK);
    }
    mark_change(drawn, edge->change, edge->at_fault);
    const char *label = change_label(arena, edge->change, edge->label);
    if (graph->lanes.count) {
        // There is no room for words between two rows, and what is at fault there is simultaneous.
        set(drawn, "dir", edge->at_fault ? "both" : "forward");
    } else if (label) {
        set(drawn, "label",
            make_label(arena, arena_printf(arena, " %s ", label), LONGEST_LABEL_LINE).text);
    }
}

Agraph_t *drawing_create(Arena *arena, const Graph *graph, const char *root) {
    Agraph_t *drawing = agopen("heddle", Agdirected, NULL);
    set_defaults(drawing);
    set(drawing, "layout", "dot");
    const char *title = graph->is_compared ? arena_printf(arena, "%s\n%s\n ", graph->title,
                                                          changes_summary(arena, graph))
                                           : arena_printf(arena, "%s\n ", graph->title);
    set(drawing, "label", make_label(arena, title, LONGEST_TITLE_LINE).text);
    if (graph->lanes.count) {
        draw_lanes(arena, drawing, graph);
    }
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        draw_node(arena, node_named(arena, drawing, "node", i), &graph->nodes.items[i], root);
    }
    vec_each(edge, &graph->edges) {
        draw_edge(arena, drawing, graph, edge);
    }
    return drawing;
}
