#include "mc/explore/tree_picture.h"

#include "witness/replay/story.h"

enum {
    STEM_STEPS = 4,
    MOST_NODES = 90,
};

static uint32_t add_node(TreePicture *picture, uint32_t parent, const char *label, Location at) {
    Graph *graph = &picture->graph;
    if (graph->nodes.count) {
        vec_push(picture->arena, &graph->edges, (GraphEdge){parent, graph->nodes.count});
    }
    at.file = at.file ? arena_strdup(picture->arena, at.file) : NULL;
    vec_push(picture->arena, &graph->nodes, (GraphNode){arena_strdup(picture->arena, label), at});
    return graph->nodes.count - 1;
}

void tree_picture_start(TreePicture *picture, const ScheduleStepVec *stem) {
    Arena *arena = picture->arena;
    *picture = (TreePicture){arena, picture->depth, {"explored-tree"}};
    uint32_t left_out = stem->count > STEM_STEPS ? stem->count - STEM_STEPS : 0;
    add_node(picture, 0,
             left_out ? arena_printf(arena, "the start, and %s", counted(arena, left_out, "step"))
                      : "the start",
             (Location){0});
    for (uint32_t i = left_out; i < stem->count; i++) {
        const ScheduleStep *step = &stem->items[i];
        const char *stop = step->at.file ? ""
                                         : arena_printf(arena, " its synchronisation %llu",
                                                        (unsigned long long)step->sync + 1);
        picture->root = add_node(
            picture, picture->root,
            arena_printf(arena, "replayed: %s runs up to%s", step->thread, stop), step->at);
    }
}

static const char *label_turn(const Namer *namer, const Journal *journal, const Entry *turn,
                              Location *at) {
    const Entry *next = turn + 1;
    const Entry *end = journal->entries + journal->result.entry_count;
    while (next < end && next->type == ENTRY_STOP) {
        next++;
    }
    const char *thread = name_thread(namer, turn->thread);
    if (next == end || next->type != ENTRY_OPERATION || next->kind == EVENT_START) {
        return arena_printf(namer->arena, "%s %s", thread,
                            turn->kind == EVENT_START ? "starts" : "goes on");
    }
    Step step = story_step(namer, &namer->trace->events.items[next - journal->entries]);
    *at = step.at;
    return arena_printf(namer->arena, "%s %s", thread, step.text);
}

void tree_picture_add(TreePicture *picture, const Namer *namer, const Journal *journal) {
    uint32_t first_branch = picture->root + 1;
    uint32_t node = picture->root;
    uint32_t turns = 0;
    journal_each(entry, journal) {
        if (entry->type == ENTRY_RACE) {
            picture->graph.nodes.items[node].at_fault = true;
        }
        if (entry->type != ENTRY_TURN) {
            continue;
        }
        if (++turns > picture->depth) {
            return;
        }
        uint32_t key[] = {node, entry->thread};
        uint32_t branch = 0;
        if (!interner_find(&picture->branches, key, sizeof key, &branch)) {
            if (picture->graph.nodes.count == MOST_NODES) {
                picture->is_cut = true;
                return;
            }
            Location at = {0};
            const char *label = label_turn(namer, journal, entry, &at);
            branch = intern_bytes(picture->arena, &picture->branches, key, sizeof key);
            add_node(picture, node, label, at);
        }
        node = first_branch + branch;
    }
    picture->graph.nodes.items[node].at_fault |= journal->result.ending == ENDING_FAULT;
}

Graph tree_picture_finish(const TreePicture *picture) {
    Graph graph = picture->graph;
    graph.title = arena_printf(
        picture->arena,
        "The replayed stem, and %s %s after it; red is where a race or fault comes about",
        picture->is_cut ? "the first of the ways to take" : "every way to take",
        counted(picture->arena, picture->depth, "turn"));
    return graph;
}
