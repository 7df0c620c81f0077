#include "sarif/markdown/sections.h"

#include <string.h>

#include "base/path.h"
#include "base/words.h"
#include "sarif/graph/changes.h"
#include "sarif/graph/interleaving.h"
#include "sarif/markdown/inline.h"
#include "sarif/markdown/mermaid.h"
#include "sarif/text/excerpt.h"
#include "sarif/text/text_report.h"
#include "sarif/uri.h"

enum {
    MOST_LISTED = 10, // Frames, or further places.
    MOST_LISTED_CHANGES = 25,
    LONGEST_SENTENCE = 1000,
};

static void add_sentence(Text *out, const char *text) {
    size_t length = strnlen(text, LONGEST_SENTENCE);
    while (length && (text[length] & 0xC0) == 0x80) {
        length--;
    }
    markdown_add_prose(
        out, arena_printf(out->arena, "%.*s%s", (int)length, text, text[length] ? " ..." : ""));
}

static void add_place(MarkdownWriter *writer, Text *out, const Location *at) {
    Arena *arena = writer->arena;
    if (!at->file) {
        text_add(out, "an unknown place");
        return;
    }
    bool is_inside = path_is_below(writer->root, at->file);
    const char *file = is_inside ? path_relative(arena, writer->root, at->file) : at->file;
    bool is_linked = is_inside && writer->address;
    text_add(out, is_linked ? "[" : "");
    markdown_add_code(out, at->line ? arena_printf(arena, "%s:%u", file, at->line) : file);
    if (is_linked) {
        text_printf(out, "](%s%s#L%u)", writer->address, uri_of_file(arena, writer->root, at->file),
                    at->line ? at->line : 1);
    }
}

const char *markdown_headline(MarkdownWriter *writer, const Finding *finding) {
    Text out = {.arena = writer->arena};
    text_printf(&out, "### %s, %s: ", rule_info(finding->rule)->id,
                evidence_name(finding->evidence));
    add_place(writer, &out, &finding->sides.items[0].at);
    text_add(&out, "\n\n");
    add_sentence(&out, finding->message);
    text_add(&out, ".\n\n");
    return text_string(&out);
}

static void add_call_path(MarkdownWriter *writer, Text *out, const Side *side) {
    for (uint32_t i = 0; i < side->path.count; i++) {
        if (i < MOST_LISTED || i + 1 == side->path.count) {
            text_add(out, i ? "- called from " : "- in ");
            markdown_add_code(out, side->path.items[i].function);
            text_add(out, " at ");
            add_place(writer, out, &side->path.items[i].at);
            text_add_char(out, '\n');
        } else if (i == MOST_LISTED) {
            text_printf(out, "- %s\n", counted(out->arena, side->path.count - i - 1, "more call"));
        }
    }
}

static void add_side(MarkdownWriter *writer, Text *out, const Side *side) {
    text_add(out, "At ");
    add_place(writer, out, &side->at);
    text_add(out, ", ");
    add_sentence(out, side_describe_with_thread(out->arena, side));
    text_add(out, ":\n\n");
    Text excerpt = {.arena = out->arena};
    if (excerpt_may_be_shared(writer->root, side->at.file)) {
        excerpt_add(&excerpt, &writer->sources, &side->at, "", "");
    }
    if (excerpt.length) {
        markdown_add_block(out, "c", text_string(&excerpt));
    }
    add_call_path(writer, out, side);
    vec_each(lock, &side->held) {
        if (lock->taken_at.file) {
            text_add(out, "- holds ");
            markdown_add_code(out, lock->name);
            text_add(out, " since ");
            add_place(writer, out, &lock->taken_at);
            text_add_char(out, '\n');
        }
    }
    text_add_char(out, '\n');
}

static void add_other_places(MarkdownWriter *writer, Text *out, const SideVec *others) {
    for (uint32_t i = 0; i < others->count && i < MOST_LISTED; i++) {
        text_add(out, i ? ", " : "The same cause shows at ");
        add_place(writer, out, &others->items[i].at);
    }
    if (others->count > MOST_LISTED) {
        text_printf(out, ", and %u more", others->count - MOST_LISTED);
    }
    text_add(out, others->count ? ".\n\n" : "");
}

const char *markdown_details(MarkdownWriter *writer, const Finding *finding) {
    Arena *arena = writer->arena;
    Text out = {.arena = arena};
    text_printf(&out, "<details><summary>%s</summary>\n\n", finding_standing(finding));
    vec_each(side, &finding->sides) {
        add_side(writer, &out, side);
    }
    add_other_places(writer, &out, &finding->others);
    if (finding->cause.patterns.count) {
        markdown_add_prose(&out, finding_likely_cause(arena, finding));
        text_add(&out, "\n\n");
    }
    if (finding->steps.count) {
        Graph graph = interleaving_graph(arena, finding);
        const char *diagram = mermaid_of(arena, &graph);
        text_add(&out, "The interleaving:\n\n");
        markdown_add_block(&out, diagram ? "mermaid" : "text",
                           diagram ? diagram : text_render_steps(arena, finding));
    }
    if (finding->schedule) {
        text_add(&out, "Replay: ");
        markdown_add_code(
            &out, arena_printf(arena, "heddle replay %s", word_quote(arena, finding->schedule)));
        text_add(&out, "\n\n");
    }
    if (finding->patch) {
        text_add(&out, "Repair: ");
        markdown_add_prose(&out, finding->patch->title);
        text_add(&out, "\n\n");
    }
    text_add(&out, "</details>\n\n");
    return text_string(&out);
}

const char *markdown_notice(MarkdownWriter *writer, const Notice *notice) {
    static const char *const openings[] = {
        [NOTICE_NOTE] = "Note", [NOTICE_WARNING] = "Warning", [NOTICE_SKIPPED] = "**Skipped**"};
    Text out = {.arena = writer->arena};
    text_printf(&out, "- %s%s", openings[notice->level], notice->at.file ? " at " : "");
    if (notice->at.file) {
        add_place(writer, &out, &notice->at);
    }
    text_add(&out, ": ");
    add_sentence(&out, notice->message);
    text_add_char(&out, '\n');
    return text_string(&out);
}

static void add_label(Text *out, const char *opening, const char *label) {
    char *plain = arena_printf(out->arena, "%.200s", label);
    char *end = plain;
    for (const char *next = plain; *next; next++) {
        *end = *next;
        end += *next != '`';
    }
    *end = '\0';
    text_add(out, opening);
    markdown_add_code(out, plain);
}

// Several nodes may have one label.
static void add_node(Text *out, const char *opening, const GraphNode *node) {
    add_label(out, opening, node->label);
    if (node->at.file) {
        text_add(out, " (");
        markdown_add_code(out, location_brief(out->arena, &node->at));
        text_add_char(out, ')');
    }
}

static void list_changes(MarkdownWriter *writer, Text *out, const Graph *graph) {
    uint32_t count = 0;
    vec_each(node, &graph->nodes) {
        if (node->change && count++ < MOST_LISTED_CHANGES) {
            add_label(out, node->change == CHANGE_ADDED ? "- New node " : "- Removed node ",
                      node->label);
            if (node->at.file) {
                text_add(out, " at ");
                add_place(writer, out, &node->at);
            }
            text_add_char(out, '\n');
        }
    }
    vec_each(edge, &graph->edges) {
        if (edge->change && count++ < MOST_LISTED_CHANGES) {
            add_node(out, edge->change == CHANGE_ADDED ? "- New edge " : "- Removed edge ",
                     &graph->nodes.items[edge->from]);
            add_node(out, " → ", &graph->nodes.items[edge->to]);
            if (edge->label) {
                add_label(out, ": ", edge->label);
            }
            text_add_char(out, '\n');
        }
    }
    if (count > MOST_LISTED_CHANGES) {
        text_printf(out, "- and %u more\n", count - MOST_LISTED_CHANGES);
    }
    text_add_char(out, '\n');
}

const char *markdown_graph(MarkdownWriter *writer, const Graph *graph) {
    Arena *arena = writer->arena;
    Text out = {.arena = arena};
    bool has_changed = graph_has_changed(graph);
    text_add(&out, "### Graph ");
    markdown_add_code(&out, graph->name);
    text_printf(&out, "\n\n<details%s><summary>%s</summary>\n\n", has_changed ? " open" : "",
                graph->is_compared ? changes_summary(arena, graph)
                                   : counted(arena, graph->nodes.count, "node"));
    for (const char *line = graph->title; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        add_sentence(&out, arena_strndup(arena, line, length));
        text_add(&out, line[length] ? ". " : ".");
        line += length;
    }
    text_add(&out, "\n\n");
    if (has_changed) {
        list_changes(writer, &out, graph);
    }
    const char *diagram = mermaid_of(arena, graph);
    if (diagram) {
        markdown_add_block(&out, "mermaid", diagram);
    } else {
        text_add(&out, "It is too large to draw here; `--graphs` and `--format html` draw it.\n\n");
    }
    text_add(&out, "</details>\n\n");
    return text_string(&out);
}
