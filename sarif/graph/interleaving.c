#include "sarif/graph/interleaving.h"

#include <string.h>

#include "base/text.h"

static const char *lane_title(Arena *arena, const Finding *finding, const char *thread) {
    vec_each(side, &finding->sides) {
        if (same_string(side->thread, thread) && side->path.count && side->spawned_at.file) {
            return arena_printf(arena, "%s (%s)", thread, vec_last(&side->path).function);
        }
    }
    return thread;
}

static uint32_t lane_of(const StringVec *threads, const char *thread) {
    uint32_t lane = 0;
    while (lane < threads->count && !same_string(threads->items[lane], thread)) {
        lane++;
    }
    return lane;
}

static int compare_spawn_paths(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

Graph interleaving_graph(Arena *arena, const Finding *finding) {
    Graph graph = {
        .name = finding_file_stem(arena, finding),
        .title = arena_printf(arena, "%s\n%s", finding->message, finding_standing(finding)),
    };
    StringVec threads = {0};
    vec_each(step, &finding->steps) {
        if (!strings_contain(&threads, step->thread)) {
            vec_push(arena, &threads, step->thread);
        }
    }
    vec_sort(&threads, compare_spawn_paths);
    vec_each(thread, &threads) {
        vec_push(arena, &graph.lanes, lane_title(arena, finding, *thread));
    }
    for (uint32_t i = 0; i < finding->steps.count; i++) {
        const Step *step = &finding->steps.items[i];
        const char *label = arena_printf(arena, "%u. %s", i + 1, step->text);
        if (step->left_out_before) {
            label = arena_printf(arena, "(after %s)\n%s",
                                 counted(arena, step->left_out_before, "other step"), label);
        }
        vec_push(arena, &graph.nodes,
                 (GraphNode){label, step->at, lane_of(&threads, step->thread), step->at_fault});
        if (i > 0) {
            bool clash = step->at_fault && step[-1].at_fault;
            vec_push(arena, &graph.edges, (GraphEdge){i - 1, i, .at_fault = clash});
        }
    }
    return graph;
}
