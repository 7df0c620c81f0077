#include "analyzer/checks/lock_picture.h"

#include "base/bits.h"
#include "base/text.h"

enum {
    FEW_EDGES = 24, // Up to so many are all drawn.
    MOST_THINNED_EDGES = 1000,
    MOST_DRAWN = 200 // Edges, or locks if there is no edge.
};

typedef struct {
    uint32_t from, to; // Boxes.
    const LockEdge *edge;
    bool at_fault, is_implied;
} Arrow;

// The locks that the picture could not tell apart.
typedef struct {
    GraphNode node;
    IndexVec arrows; // That start here.
} Box;

typedef struct {
    Survey *survey;
    Vec(Box) boxes;
    Vec(Arrow) arrows;
    uint32_t *box_of; // By lock.
    Memo joined;
} Picture;

// A lock on the heap goes by how it is first taken, since one constructor may make them all.
static GraphNode describe(Survey *survey, const LockNode *lock) {
    Arena *arena = survey->report->arena;
    const Object *object = lock->target ? lock->target->object : NULL;
    if ((object && object->name) || !lock->acquisitions.count) {
        return (GraphNode){arena_strdup(arena, lock->name), object ? object->at : (Location){0}};
    }
    const Nesting *first = &lock->acquisitions.items[0];
    Moment taking = nesting_outside_wrappers(survey->locksets, first);
    const char *label = hold_name(arena, &first->inner);
    const Outline *wrapper = event_callee(survey->analysis->outlines, taking.event);
    if (taking.event != first->moment.event && wrapper && taking.event->arguments.count &&
        taking.event->source->argument_spellings && taking.event->source->argument_spellings[0]) {
        label = arena_printf(arena, "%s(%s)", wrapper->function->name,
                             taking.event->source->argument_spellings[0]);
    }
    return (GraphNode){arena_strdup(arena, label), moment_location(&taking)};
}

static void add_boxes(Picture *picture) {
    Arena *arena = picture->survey->arena;
    Interner looks = {0};
    const LockOrder *order = picture->survey->analysis->lock_order;
    picture->box_of = arena_array(arena, uint32_t, order->nodes.count);
    for (uint32_t i = 0; i < order->nodes.count; i++) {
        GraphNode node = describe(picture->survey, &order->nodes.items[i]);
        const char *place = node.at.file ? location_brief(arena, &node.at) : "";
        uint32_t box =
            intern_string(arena, &looks, arena_printf(arena, "%s %s", node.label, place));
        if (box == picture->boxes.count) {
            vec_push(arena, &picture->boxes, (Box){node});
        }
        picture->box_of[i] = box;
    }
}

static void add_arrows(Picture *picture, const Memo *faulty, bool at_fault) {
    Arena *arena = picture->survey->arena;
    vec_each(lock, &picture->survey->analysis->lock_order->nodes) {
        vec_each(edge, &lock->edges) {
            Arrow arrow = {picture->box_of[(*edge)->from], picture->box_of[(*edge)->to], *edge,
                           memo_find(faulty, KEY(*edge)) != NULL};
            if (arrow.at_fault == at_fault &&
                memo_add(arena, &picture->joined, arrow.from, arrow.to)) {
                vec_push(arena, &picture->boxes.items[arrow.from].arrows, picture->arrows.count);
                vec_push(arena, &picture->arrows, arrow);
            }
        }
    }
}

static bool leads_to(const Picture *picture, uint32_t from, uint32_t to, uint64_t *seen) {
    bits_add(seen, from);
    vec_each(index, &picture->boxes.items[from].arrows) {
        const Arrow *arrow = &picture->arrows.items[*index];
        if (!arrow->is_implied && (arrow->to == to || (!bits_has(seen, arrow->to) &&
                                                       leads_to(picture, arrow->to, to, seen)))) {
            return true;
        }
    }
    return false;
}

// Marks each arrow that a path of the remaining ones implies, and counts them.
static uint32_t thin_out(Picture *picture) {
    uint32_t count = 0;
    if (picture->arrows.count <= FEW_EDGES || picture->arrows.count > MOST_THINNED_EDGES) {
        return 0;
    }
    vec_each(arrow, &picture->arrows) {
        if (!arrow->at_fault && arrow->from != arrow->to) {
            arrow->is_implied = true; // So that the search does without it.
            arrow->is_implied = leads_to(picture, arrow->from, arrow->to,
                                         bits_create(picture->survey->arena, picture->boxes.count));
            count += arrow->is_implied;
        }
    }
    return count;
}

static uint32_t draw_box(const Picture *picture, Graph *graph, IntMap *drawn, uint32_t box,
                         bool at_fault) {
    uint32_t position = int_map_get_or_put(picture->survey->arena, drawn, box, graph->nodes.count);
    if (position == graph->nodes.count) {
        vec_push(picture->survey->report->arena, &graph->nodes, picture->boxes.items[box].node);
    }
    graph->nodes.items[position].at_fault |= at_fault;
    return position;
}

static void draw_arrow(const Picture *picture, Graph *graph, IntMap *drawn, const Arrow *arrow) {
    Arena *arena = picture->survey->report->arena;
    Moment taking =
        nesting_outside_wrappers(picture->survey->locksets, &arrow->edge->nestings.items[0]);
    Location at = moment_location(&taking);
    uint32_t from = draw_box(picture, graph, drawn, arrow->from, arrow->at_fault);
    uint32_t to = draw_box(picture, graph, drawn, arrow->to, arrow->at_fault);
    vec_push(arena, &graph->edges,
             (GraphEdge){from, to, location_brief(arena, &at), arrow->at_fault});
}

static void note_left_out(Graph *graph, Arena *arena, uint32_t count, const char *noun,
                          const char *reason) {
    if (count) {
        graph->title = arena_printf(arena, "%s\nNot drawn: %s %s", graph->title,
                                    counted(arena, count, noun), reason);
    }
}

void lock_picture_add(Survey *survey, const Memo *faulty) {
    Picture picture = {survey};
    add_boxes(&picture);
    add_arrows(&picture, faulty, true);
    add_arrows(&picture, faulty, false);
    uint32_t implied = thin_out(&picture);

    Graph graph = {.name = "lock-order", .title = "Lock order"};
    IntMap drawn = {0};
    vec_each(arrow, &picture.arrows) {
        if (!arrow->is_implied && graph.edges.count < MOST_DRAWN) {
            draw_arrow(&picture, &graph, &drawn, arrow);
        }
    }
    for (uint32_t i = 0; !graph.edges.count && i < picture.boxes.count && i < MOST_DRAWN; i++) {
        draw_box(&picture, &graph, &drawn, i, false);
    }
    Arena *arena = survey->report->arena;
    note_left_out(&graph, arena, implied, "edge", "that a drawn path implies");
    note_left_out(&graph, arena, picture.arrows.count - implied - graph.edges.count, "edge",
                  "for lack of room");
    note_left_out(&graph, arena, picture.boxes.count - graph.nodes.count, "lock",
                  "on no drawn edge");
    vec_push(arena, &survey->report->graphs, graph);
}
