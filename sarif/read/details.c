// Reads what sarif/details.c writes.
#include "sarif/details.h"

#include <string.h>

#include "base/text.h"
#include "sarif/read/reader.h"

static LineMark read_mark(LogReader *reader, json_object *object) {
    const char *text = json_read_optional_string(&reader->json, object, "mark");
    uint64_t both = text ? strtoull(text, NULL, 16) : 0;
    return (LineMark){(uint32_t)(both >> 32), (uint32_t)both};
}

static Side read_side(LogReader *reader, json_object *object) {
    JsonReader *json = &reader->json;
    Side side = {
        .at = read_exact_place(reader, object, "at"),
        .action =
            (Action)read_choice(reader, object, "action", sarif_actions, COUNT_OF(sarif_actions)),
        .object = json_read_optional_string(json, object, "object"),
        .thread = json_read_optional_string(json, object, "thread"),
        .spawned_at = read_exact_place(reader, object, "spawnedAt"),
        .mark = read_mark(reader, object),
    };
    read_each(frame, reader, object, "path") {
        vec_push(json->arena, &side.path,
                 (Frame){json_read_string(json, frame, "function"),
                         read_exact_place(reader, frame, "at"), read_mark(reader, frame)});
    }
    read_each(lock, reader, object, "held") {
        vec_push(json->arena, &side.held,
                 (HeldLock){json_read_string(json, lock, "name"),
                            read_exact_place(reader, lock, "at"), read_flag(reader, lock, "shared"),
                            read_mark(reader, lock)});
    }
    return side;
}

void read_details(LogReader *reader, json_object *details, Finding *finding) {
    JsonReader *json = &reader->json;
    finding->subject = json_read_string(json, details, "subject");
    finding->message = json_read_string(json, details, "message");
    read_each(side, reader, details, "sides") {
        vec_push(json->arena, &finding->sides, read_side(reader, side));
    }
    read_each(other, reader, details, "others") {
        vec_push(json->arena, &finding->others, read_side(reader, other));
    }
    read_each(step, reader, details, "steps") {
        vec_push(json->arena, &finding->steps,
                 (Step){json_read_string(json, step, "thread"),
                        read_exact_place(reader, step, "at"), json_read_string(json, step, "text"),
                        read_flag(reader, step, "atFault"),
                        read_count(reader, step, "leftOutBefore")});
    }
}

static Change read_change(LogReader *reader, json_object *properties) {
    return (Change)read_choice(reader, properties, "change", sarif_changes,
                               COUNT_OF(sarif_changes));
}

static GraphNode read_node(LogReader *reader, json_object *object, const Graph *graph) {
    json_object *properties = read_object(reader, object, "properties");
    const char *label = read_message(reader, object, "label");
    GraphNode node = {label ? label : "", read_exact_place(reader, properties, "at"),
                      read_count(reader, properties, "lane"),
                      read_flag(reader, properties, "atFault"), read_change(reader, properties)};
    if (node.lane && node.lane >= graph->lanes.count) {
        json_reject(&reader->json, "the graph \"%s\" has no lane %u", graph->name, node.lane);
    }
    return node;
}

static uint32_t read_end(LogReader *reader, json_object *edge, const char *key,
                         const Interner *ids) {
    const char *id = json_read_string(&reader->json, edge, key);
    uint32_t node = 0;
    if (!interner_find(ids, id, strlen(id), &node)) {
        json_reject(&reader->json, "an edge names the node \"%s\", which its graph lacks", id);
    }
    return node;
}

Graph read_graph(LogReader *reader, json_object *object) {
    JsonReader *json = &reader->json;
    json_object *own = read_object(reader, object, "properties");
    const char *title = read_message(reader, object, "description");
    Graph graph = {json_read_string(json, own, "name"), title ? title : "",
                   json_read_strings(json, own, "lanes"),
                   .is_compared = read_flag(reader, own, "compared")};
    if (!graph.name[0] || strchr(graph.name, '/')) {
        json_reject(json, "a graph's name must be a plain file name, not \"%s\"", graph.name);
    }
    Interner ids = {0};
    read_each(node, reader, object, "nodes") {
        intern_string(json->arena, &ids, json_read_string(json, node, "id"));
        vec_push(json->arena, &graph.nodes, read_node(reader, node, &graph));
    }
    if (ids.count != graph.nodes.count) {
        json_reject(json, "two nodes of the graph \"%s\" have one id", graph.name);
    }
    read_each(edge, reader, object, "edges") {
        json_object *properties = read_object(reader, edge, "properties");
        vec_push(json->arena, &graph.edges,
                 (GraphEdge){read_end(reader, edge, "sourceNodeId", &ids),
                             read_end(reader, edge, "targetNodeId", &ids),
                             read_message(reader, edge, "label"),
                             read_flag(reader, properties, "atFault"),
                             read_change(reader, properties)});
    }
    return graph;
}
