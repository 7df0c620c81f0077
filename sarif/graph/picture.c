#include "sarif/graph/picture.h"

#include <graphviz/gvc.h>
#include <stdio.h>

#include "base/file.h"
#include "base/path.h"
#include "sarif/graph/drawing.h"
#include "sarif/graph/interleaving.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
// Graphviz and the font libraries below it keep memory for the life of the process.
#define IGNORE_LEAKS_FROM_HERE() __lsan_disable()
#define WATCH_LEAKS_AGAIN() __lsan_enable()

// Pango loads fonts in a thread of its own, which the above does not reach.
const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
#else
#define IGNORE_LEAKS_FROM_HERE()
#define WATCH_LEAKS_AGAIN()
#endif

// Laying out more than this takes Graphviz minutes, and nobody could read the result.
enum {
    MOST_DRAWN_EDGES = 600
};

typedef struct {
    Report *report;
    const char *folder;
    GVC_t *graphviz; // Created when first needed, since loading its plugins is slow.
} Studio;

// With a NULL `graphviz`, writes DOT.
static bool write_drawing(GVC_t *graphviz, Agraph_t *drawing, const char *path, Error *error) {
    char *data = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&data, &size);
    if (!stream) {
        return fail(error, "%s: out of memory", path);
    }
    bool drawn =
        graphviz ? gvRender(graphviz, drawing, "svg", stream) == 0 : agwrite(drawing, stream) == 0;
    fclose(stream);
    bool done = drawn ? file_write(path, data, size, error)
                      : fail(error, "%s: Graphviz could not draw it", path);
    free(data);
    return done;
}

static bool write_svg(Studio *studio, Agraph_t *drawing, const char *path, Error *error) {
    studio->graphviz = studio->graphviz ? studio->graphviz : gvContext();
    if (gvLayout(studio->graphviz, drawing, agget(drawing, "layout")) != 0) {
        return fail(error, "%s: Graphviz could not lay it out; is the graphviz package installed?",
                    path);
    }
    bool done = write_drawing(studio->graphviz, drawing, path, error);
    gvFreeLayout(studio->graphviz, drawing);
    return done;
}

static bool write_graph(Studio *studio, const Graph *graph, const char **svg, Error *error) {
    Arena *arena = studio->report->arena;
    const char *stem = path_join(arena, studio->folder, graph->name);
    const char *dot = arena_printf(arena, "%s.dot", stem);
    Agraph_t *drawing = drawing_create(arena, graph);
    bool done = directory_create(studio->folder, error) && write_drawing(NULL, drawing, dot, error);
    if (done && graph->edges.count > MOST_DRAWN_EDGES) {
        report_notice(studio->report, NOTICE_WARNING, NULL,
                      "%s has %u edges, too many to draw as SVG", dot, graph->edges.count);
    } else if (done) {
        *svg = arena_printf(arena, "%s.svg", stem);
        done = write_svg(studio, drawing, *svg, error);
    }
    agclose(drawing);
    return done;
}

bool pictures_write(Report *report, const char *folder, Error *error) {
    Studio studio = {.report = report, .folder = folder};
    bool done = true;
    IGNORE_LEAKS_FROM_HERE();
    agseterr(AGERR);
    vec_each(finding, &report->findings) {
        if (done && finding->steps.count) {
            Graph graph = interleaving_graph(report->arena, finding);
            done = write_graph(&studio, &graph, &finding->picture, error);
        }
    }
    vec_each(graph, &report->graphs) {
        const char *svg = NULL;
        done = done && write_graph(&studio, graph, &svg, error);
    }
    if (studio.graphviz) {
        gvFreeContext(studio.graphviz);
    }
    WATCH_LEAKS_AGAIN();
    return done;
}
