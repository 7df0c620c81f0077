#include "sarif/graph/picture.h"

#include <graphviz/gvc.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "sarif/graph/drawing.h"
#include "sarif/graph/interleaving.h"
#include "sarif/graph/leaks.h"
#include "sarif/uri.h"

#ifdef __SANITIZE_ADDRESS__
// Pango loads fonts in a thread of its own, which IGNORE_LEAKS_FROM_HERE does not reach.
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
#endif

// Laying out more than this takes Graphviz minutes, and nobody could read the result.
enum {
    MOST_DRAWN_EDGES = 600
};

typedef struct {
    Arena *arena;
    const char *root;
    GVC_t *graphviz; // Created when first needed, since loading its plugins is slow.
} Studio;

static Studio studio_open(Arena *arena, const Report *report) {
    IGNORE_LEAKS_FROM_HERE();
    agseterr(AGERR);
    return (Studio){arena, uri_root_of(arena, report)};
}

static void studio_close(Studio *studio) {
    if (studio->graphviz) {
        gvFreeContext(studio->graphviz);
    }
    WATCH_LEAKS_AGAIN();
}

// With a NULL `graphviz`, gives DOT. NULL on failure.
static const char *print_drawing(Arena *arena, GVC_t *graphviz, Agraph_t *drawing) {
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    if (!stream) {
        return NULL;
    }
    bool drawn =
        graphviz ? gvRender(graphviz, drawing, "svg", stream) == 0 : agwrite(drawing, stream) == 0;
    fclose(stream);
    const char *text = drawn ? arena_strndup(arena, data, size) : NULL;
    free(data);
    return text;
}

static const char *render(Studio *studio, const Graph *graph, bool as_svg, Error *error) {
    Agraph_t *drawing = drawing_create(studio->arena, graph, studio->root);
    const char *text = NULL;
    if (as_svg && !studio->graphviz) {
        studio->graphviz = gvContext();
    }
    if (!as_svg) {
        text = print_drawing(studio->arena, NULL, drawing);
    } else if (gvLayout(studio->graphviz, drawing, agget(drawing, "layout")) == 0) {
        text = print_drawing(studio->arena, studio->graphviz, drawing);
        gvFreeLayout(studio->graphviz, drawing);
    }
    agclose(drawing);
    if (!text) {
        error_set(error, "Graphviz could not draw %s; is the graphviz package installed?",
                  graph->name);
    }
    return text;
}

static bool write_as(Studio *studio, const Graph *graph, bool as_svg, const char *path,
                     Error *error) {
    const char *text = render(studio, graph, as_svg, error);
    return text && file_write(path, text, strlen(text), error);
}

// Returns the SVG file's path, "" if the graph is too large for one, or NULL on failure.
static const char *write_graph(Studio *studio, Report *report, const Graph *graph,
                               const char *folder, Error *error) {
    const char *stem = path_join(studio->arena, folder, graph->name);
    const char *dot = arena_printf(studio->arena, "%s.dot", stem);
    const char *svg = arena_printf(studio->arena, "%s.svg", stem);
    if (!directory_create(folder, error) || !write_as(studio, graph, false, dot, error)) {
        return NULL;
    }
    if (graph->edges.count > MOST_DRAWN_EDGES) {
        report_notice(report, NOTICE_WARNING, NULL, "%s has %u edges, too many to draw as SVG", dot,
                      graph->edges.count);
        return "";
    }
    return write_as(studio, graph, true, svg, error) ? svg : NULL;
}

bool pictures_write(Report *report, const char *folder, bool with_graphs, Error *error) {
    Studio studio = studio_open(report->arena, report);
    const char *svg = "";
    vec_each(finding, &report->findings) {
        if (svg && finding->steps.count) {
            Graph graph = interleaving_graph(report->arena, finding);
            svg = write_graph(&studio, report, &graph, folder, error);
            finding->picture = svg && svg[0] ? svg : NULL;
        }
    }
    for (uint32_t i = 0; svg && with_graphs && i < report->graphs.count; i++) {
        svg = write_graph(&studio, report, &report->graphs.items[i], folder, error);
    }
    studio_close(&studio);
    return svg != NULL;
}

bool pictures_draw(Arena *arena, const Report *report, StringVec *pictures, Error *error) {
    Studio studio = studio_open(arena, report);
    bool done = true;
    vec_each(graph, &report->graphs) {
        const char *svg = NULL;
        if (done && graph->edges.count <= MOST_DRAWN_EDGES) {
            svg = render(&studio, graph, true, error);
            done = svg != NULL;
        }
        vec_push(arena, pictures, svg ? strstr(svg, "<svg") : NULL);
    }
    studio_close(&studio);
    return done;
}
