#include "sarif/markdown/mermaid.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "sarif/graph/changes.h"

enum {
    MOST_ROWS = 40,
    MOST_LANES = 8,
    MOST_EDGES = 80,
    MOST_NODES = 60,
    MOST_BYTES = 12000,
};

// By what a part is: at fault, added, or removed.
static const char *const line_styles[] = {"stroke:#dc2626,stroke-width:3px",
                                          "stroke:#16a34a,stroke-width:3px",
                                          "stroke:#888,stroke-dasharray:4 4"};

// Mermaid has no quoting that holds everywhere, so all but the plainest characters go by number.
static void add_text(Text *out, const char *text) {
    text = utf8_printable(out->arena, text[strspn(text, " \n`")] ? text : "?");
    for (const char *next = text; *next; next++) {
        if (*next == '\n') {
            text_add(out, "<br/>");
        } else if (isalnum((unsigned char)*next) || *next & 0x80 || strchr(" .,", *next)) {
            text_add_char(out, *next);
        } else if (*next != '`') {
            text_printf(out, "#%d;", *next);
        }
    }
}

static void add_node_text(Text *out, const GraphNode *node) {
    add_text(out, change_label(out->arena, node->change, node->label));
    if (node->at.file) {
        text_add(out, "<br/>");
        add_text(out, location_brief(out->arena, &node->at));
    }
}

// In an interleaving, each row leads to the next, and arrows would say nothing more.
static bool is_chain(const Graph *graph) {
    bool is_chain = graph->edges.count + 1 == graph->nodes.count;
    vec_each(edge, &graph->edges) {
        is_chain &= edge->to == edge->from + 1;
    }
    return is_chain;
}

static void add_sequence(Text *out, const Graph *graph) {
    text_add(out, "sequenceDiagram\n");
    for (uint32_t i = 0; i < graph->lanes.count; i++) {
        text_printf(out, "participant t%u as ", i);
        add_text(out, graph->lanes.items[i]);
        text_add_char(out, '\n');
    }
    bool has_arrows = !is_chain(graph);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        vec_each(edge, &graph->edges) {
            if (has_arrows && edge->to == i) {
                text_printf(out, "t%u->>t%u: #32;\n", graph->nodes.items[edge->from].lane,
                            node->lane);
            }
        }
        text_printf(out, "%sNote over t%u: ", node->at_fault ? "rect rgba(220, 38, 38, 0.3)\n" : "",
                    node->lane);
        add_node_text(out, node);
        text_add(out, node->at_fault ? "\nend\n" : "\n");
    }
}

static void add_style(Text *out, const char *opening, uint32_t index, bool at_fault,
                      Change change) {
    if (at_fault || change) {
        text_printf(out, "%s%u %s\n", opening, index, line_styles[at_fault ? 0 : change]);
    }
}

static void add_flowchart(Text *out, const Graph *graph) {
    text_add(out, "flowchart TD\n");
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        text_printf(out, "n%u(\"", i);
        add_node_text(out, node);
        text_add(out, "\")\n");
        add_style(out, "style n", i, node->at_fault, node->change);
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const GraphEdge *edge = &graph->edges.items[i];
        const char *label = change_label(out->arena, edge->change, edge->label);
        text_printf(out, "n%u -->", edge->from);
        if (label && label[0]) {
            text_add(out, "|\"");
            add_text(out, label);
            text_add(out, "\"|");
        }
        text_printf(out, " n%u\n", edge->to);
        add_style(out, "linkStyle ", i, edge->at_fault, edge->change);
    }
}

const char *mermaid_of(Arena *arena, const Graph *graph) {
    Text out = {.arena = arena};
    if (graph->lanes.count && graph->lanes.count <= MOST_LANES && graph->nodes.count <= MOST_ROWS) {
        add_sequence(&out, graph);
    } else if (!graph->lanes.count && graph->nodes.count <= MOST_NODES &&
               graph->edges.count <= MOST_EDGES) {
        add_flowchart(&out, graph);
    }
    return out.length && out.length <= MOST_BYTES ? text_string(&out) : NULL;
}
