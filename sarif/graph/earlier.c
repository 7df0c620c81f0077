#include "sarif/graph/earlier.h"

#include <graphviz/cgraph.h>
#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "base/utf8.h"
#include "sarif/graph/changes.h"
#include "sarif/graph/leaks.h"
#include "sarif/read/log.h"
#include "sarif/uri.h"

static const char *attribute(void *object, const char *name) {
    const char *value = agget(object, (char *)name);
    return value ? value : "";
}

static Change change_of(void *object) {
    const char *classes = attribute(object, "class");
    return strstr(classes, "removed") ? CHANGE_REMOVED
           : strstr(classes, "added") ? CHANGE_ADDED
                                      : CHANGE_NONE;
}

// Undoes the escapes of drawing.c, and takes off the word that names a change.
static char *label_of(Arena *arena, void *object) {
    Text label = {.arena = arena};
    for (const char *next = attribute(object, "label"); *next; next++) {
        if (*next == '\\' && next[1]) {
            text_add_char(&label, *++next == 'n' ? '\n' : *next);
        } else {
            text_add_char(&label, *next);
            next += starts_with(next, "&amp;") ? strlen("amp;") : 0;
        }
    }
    const char *text = text_string(&label);
    text += strspn(text, " ");
    const char *word = change_label(arena, change_of(object), NULL);
    text += word && starts_with(text, word) ? strlen(word) : 0;
    text += strspn(text, " \n");
    return arena_strndup(arena, text, strlen(text) - ends_with(text, " "));
}

// A node with a place has it as its last line.
static GraphNode read_node(Arena *arena, Agnode_t *drawn) {
    char *label = label_of(arena, drawn);
    GraphNode node = {label, .change = change_of(drawn)};
    char *last = strrchr(label, '\n');
    char *colon = last ? strrchr(last, ':') : NULL;
    if (colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")] &&
        (attribute(drawn, "tooltip")[0] || !strchr(last, ' '))) {
        *last = *colon = '\0';
        node.at = (Location){last + 1, (uint32_t)strtoul(colon + 1, NULL, 10)};
    }
    return node;
}

static Graph read_drawing(Arena *arena, Agraph_t *drawing, const char *name) {
    Graph graph = {name, label_of(arena, drawing)};
    IntMap indexes = {0};
    for (Agnode_t *node = agfstnode(drawing); node; node = agnxtnode(drawing, node)) {
        int_map_put(arena, &indexes, AGSEQ(node), graph.nodes.count);
        vec_push(arena, &graph.nodes, read_node(arena, node));
    }
    for (Agnode_t *node = agfstnode(drawing); node; node = agnxtnode(drawing, node)) {
        for (Agedge_t *drawn = agfstout(drawing, node); drawn; drawn = agnxtout(drawing, drawn)) {
            GraphEdge edge = {.label = label_of(arena, drawn), .change = change_of(drawn)};
            int_map_get(&indexes, AGSEQ(node), &edge.from);
            int_map_get(&indexes, AGSEQ(aghead(drawn)), &edge.to);
            vec_push(arena, &graph.edges, edge);
        }
    }
    return graph;
}

// The folder may hold the user's own drawings too.
static bool read_dot(Arena *arena, const char *path, GraphVec *graphs, Error *error) {
    FileContents contents;
    if (!file_read(arena, path, &contents, error)) {
        return false;
    }
    const char *text = utf8_skip_mark(contents.data);
    text += strspn(text, " \t\r\n");
    if (!starts_with(text, "digraph heddle ")) {
        return true;
    }
    IGNORE_LEAKS_FROM_HERE();
    agseterr(AGMAX);
    Agraph_t *drawing = agmemread(text);
    WATCH_LEAKS_AGAIN();
    if (!drawing) {
        return fail(error, "%s: not valid DOT; draw the earlier graphs again", path);
    }
    if (same_string(attribute(drawing, "layout"), "dot")) {
        const char *name = path_base_name(path);
        vec_push(arena, graphs,
                 read_drawing(arena, drawing,
                              arena_strndup(arena, name, strlen(name) - strlen(".dot"))));
    }
    agclose(drawing);
    return true;
}

static bool read_folder(Arena *arena, const char *path, GraphVec *graphs, Error *error) {
    StringVec names;
    bool done = directory_list(arena, path, &names, error);
    vec_each(name, &names) {
        if (done && ends_with(*name, ".dot")) {
            done = read_dot(arena, path_join(arena, path, *name), graphs, error);
        }
    }
    return done;
}

static bool read_log(Arena *arena, const char *path, GraphVec *graphs, Error *error) {
    ReadLog log;
    if (!sarif_read(arena, path, uri_root(arena), &log, error)) {
        return false;
    }
    vec_each(run, &log.runs) {
        vec_each(graph, &run->graphs) {
            if (!graph->lanes.count) {
                vec_push(arena, graphs, *graph);
            }
        }
    }
    return true;
}

bool earlier_graphs_read(Arena *arena, const char *path, GraphVec *graphs, Error *error) {
    if (!(file_is_directory(path) ? read_folder : read_log)(arena, path, graphs, error)) {
        return false;
    }
    vec_each(graph, graphs) {
        changes_clear(arena, graph);
    }
    return graphs->count ||
           fail(error, "%s: it holds no graph to compare with; run the earlier job with --graphs",
                path);
}
