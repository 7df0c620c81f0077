#include "sarif/details.h"

#include "base/utf8.h"

const char *const sarif_actions[] = {
    [ACTION_READ] = "read",       [ACTION_WRITE] = "write",   [ACTION_ACQUIRE] = "acquire",
    [ACTION_WAIT] = "wait",       [ACTION_FAIL] = "fail",     [ACTION_END] = "end",
    [ACTION_FREE] = "free",       [ACTION_TAKE] = "take",     [ACTION_KEEP] = "keep",
    [ACTION_RELEASE] = "release", [ACTION_SIGNAL] = "signal", [ACTION_SET_UP] = "set-up",
    [ACTION_USE] = "use",         [ACTION_CLOSE] = "close",   [ACTION_CALL] = "call",
    [ACTION_RECEIVE] = "receive", [ACTION_RETRY] = "retry",
};

const char *const sarif_changes[] = {[CHANGE_ADDED] = "added", [CHANGE_REMOVED] = "removed"};

const char *const sarif_notice_levels[] = {
    [NOTICE_NOTE] = "note", [NOTICE_WARNING] = "warning", [NOTICE_SKIPPED] = "error"};

static void set_flag(json_object *object, const char *key, bool is_raised) {
    if (is_raised) {
        json_set_bool(object, key, true);
    }
}

// An empty list is left out, so this makes the list with its first item.
static json_object *append_to(json_object *object, const char *key) {
    json_object *list = json_object_object_get(object, key);
    return json_append_object(list ? list : json_set_array(object, key));
}

static void set_marked_place(SarifPlaces *places, json_object *object, const Location *at,
                             LineMark mark) {
    sarif_set_exact_place(places, object, "at", at);
    if (mark.text) {
        json_set_string(object, "mark",
                        arena_printf(places->arena, "%08x%08x", mark.text, mark.surroundings));
    }
}

static void fill_side(SarifPlaces *places, json_object *object, const Side *side) {
    Arena *arena = places->arena;
    set_marked_place(places, object, &side->at, side->mark);
    json_set_string(object, "action", sarif_actions[side->action]);
    sarif_set_text(arena, object, "object", side->object);
    sarif_set_text(arena, object, "thread", side->thread);
    sarif_set_exact_place(places, object, "spawnedAt", &side->spawned_at);
    vec_each(frame, &side->path) {
        json_object *entry = append_to(object, "path");
        sarif_set_text(arena, entry, "function", frame->function);
        set_marked_place(places, entry, &frame->at, frame->mark);
    }
    vec_each(lock, &side->held) {
        json_object *entry = append_to(object, "held");
        sarif_set_text(arena, entry, "name", lock->name);
        set_marked_place(places, entry, &lock->taken_at, lock->mark);
        set_flag(entry, "shared", lock->shared);
    }
}

void sarif_fill_details(SarifPlaces *places, json_object *details, const Finding *finding) {
    Arena *arena = places->arena;
    sarif_set_text(arena, details, "subject", finding->subject);
    sarif_set_text(arena, details, "message", finding->message);
    for (uint32_t i = 0; i < finding_place_count(finding); i++) {
        fill_side(places, append_to(details, i < finding->sides.count ? "sides" : "others"),
                  finding_place(finding, i));
    }
    vec_each(step, &finding->steps) {
        json_object *entry = append_to(details, "steps");
        sarif_set_text(arena, entry, "thread", step->thread);
        sarif_set_exact_place(places, entry, "at", &step->at);
        sarif_set_text(arena, entry, "text", step->text);
        set_flag(entry, "atFault", step->at_fault);
        if (step->left_out_before) {
            json_set_number(entry, "leftOutBefore", step->left_out_before);
        }
    }
}

// Fills what a node and an edge have in common, and returns their properties.
static json_object *fill_part(Arena *arena, json_object *part, uint32_t index, const char *label,
                              bool at_fault, Change change) {
    json_set_string(part, "id", arena_printf(arena, "%u", index));
    if (label) {
        sarif_set_message(part, "label", sarif_inert(arena, label));
    }
    json_object *properties = json_set_object(part, "properties");
    set_flag(properties, "atFault", at_fault);
    json_set_string(properties, "change", sarif_changes[change]);
    return properties;
}

static void fill_graph(SarifPlaces *places, json_object *object, const Graph *graph) {
    Arena *arena = places->arena;
    sarif_set_message(object, "description", sarif_inert(arena, graph->title));
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const GraphNode *node = &graph->nodes.items[i];
        json_object *entry = append_to(object, "nodes");
        json_object *properties =
            fill_part(arena, entry, i, node->label, node->at_fault, node->change);
        sarif_set_exact_place(places, properties, "at", &node->at);
        if (graph->lanes.count) {
            json_set_number(properties, "lane", node->lane);
        }
        if (node->at.file) {
            sarif_fill_location(places, json_set_object(entry, "location"), &node->at, NULL);
        }
    }
    for (uint32_t i = 0; i < graph->edges.count; i++) {
        const GraphEdge *edge = &graph->edges.items[i];
        json_object *entry = append_to(object, "edges");
        fill_part(arena, entry, i, edge->label, edge->at_fault, edge->change);
        json_set_string(entry, "sourceNodeId", arena_printf(arena, "%u", edge->from));
        json_set_string(entry, "targetNodeId", arena_printf(arena, "%u", edge->to));
    }
    json_object *properties = json_set_object(object, "properties");
    sarif_set_text(arena, properties, "name", graph->name);
    set_flag(properties, "compared", graph->is_compared);
    StringVec lanes = {0};
    vec_each(lane, &graph->lanes) {
        vec_push(arena, &lanes, utf8_printable(arena, *lane));
    }
    json_set_strings(properties, "lanes", &lanes);
}

void sarif_add_graphs(SarifPlaces *places, json_object *run, const GraphVec *graphs) {
    vec_each(graph, graphs) {
        fill_graph(places, append_to(run, "graphs"), graph);
    }
}
