// A counterexample as a message sequence chart: a lane for each thread that talks, and for each
// peer.
#include <string.h>

#include "base/text.h"
#include "mc/spin/state_space.h"

enum {
    MOST_MESSAGES = 24,
    CHANNELS = 256,
};

typedef struct {
    IndexVec sent; // Nodes.
    uint32_t taken;
} Channel;

typedef struct {
    Arena *arena;
    const Model *model;
    const StringVec *peers;
    Standing standing;
    Graph graph;
    IntMap lanes;
    Channel channels[CHANNELS];
} Chart;

static uint32_t peer_of(const ModelEvent *event) {
    return (uint32_t)event->value >> TRAFFIC_PEER_SHIFT & UINT8_MAX;
}

static uint32_t lane_of(Chart *chart, bool is_peer, uint32_t number) {
    uint32_t lane = int_map_get_or_put(chart->arena, &chart->lanes, pair_key(is_peer, number),
                                       chart->graph.lanes.count);
    if (lane == chart->graph.lanes.count) {
        const TrailThread *thread = standing_thread(&chart->standing, is_peer ? 0 : number);
        vec_push(chart->arena, &chart->graph.lanes,
                 !is_peer
                     ? arena_printf(
                           chart->arena, "%s%s", thread->name,
                           thread->spawn_site
                               ? arena_printf(
                                     chart->arena, " (%s)",
                                     site_function(&chart->model->sites.items[thread->start_site]))
                               : "")
                 : number <= chart->peers->count
                     ? arena_printf(chart->arena, "peer %.60s", chart->peers->items[number - 1])
                     : "a peer");
    }
    return lane;
}

static uint32_t add_node(Chart *chart, GraphNode node) {
    vec_push(chart->arena, &chart->graph.nodes, node);
    return chart->graph.nodes.count - 1;
}

static void add_arrow(Chart *chart, uint32_t from, uint32_t to) {
    if (chart->graph.nodes.items[from].lane != chart->graph.nodes.items[to].lane) {
        vec_push(chart->arena, &chart->graph.edges, (GraphEdge){from, to});
    }
}

static void add_message(Chart *chart, const ModelEvent *event, const char *words) {
    NetTraffic traffic = event->value & UINT8_MAX;
    uint32_t number = (uint32_t)event->value >> TRAFFIC_CHANNEL_SHIFT & UINT8_MAX;
    Channel *channel = &chart->channels[number];
    uint32_t peer = peer_of(event);
    GraphNode own = {words, chart->model->sites.items[event->site].at,
                     lane_of(chart, false, event->thread)};
    if (peer && traffic == TRAFFIC_IN && !channel->sent.count) {
        vec_push(chart->arena, &channel->sent,
                 add_node(chart, (GraphNode){"has sent", .lane = lane_of(chart, true, peer)}));
    }
    uint32_t node = add_node(chart, own);
    if (traffic == TRAFFIC_IN && channel->sent.count) {
        // One message may be read in several parts.
        channel->taken += channel->taken < channel->sent.count;
        add_arrow(chart, channel->sent.items[channel->taken - 1], node);
    } else if (traffic == TRAFFIC_OUT) {
        uint32_t source = node;
        if (peer) {
            source = add_node(chart, (GraphNode){number ? "answers" : "gets it",
                                                 .lane = lane_of(chart, true, peer)});
            add_arrow(chart, node, source);
        }
        vec_push(chart->arena, &channel->sent, source);
    }
}

// The other processes are on the left of the main one, and the peers on its right.
static void order_lanes(Chart *chart, const ModelEvent *rows, uint32_t count) {
    for (uint32_t turn = 1; turn <= chart->model->process_names.count; turn++) {
        for (uint32_t i = 0; i < count; i++) {
            if (standing_thread(&chart->standing, rows[i].thread)->process ==
                turn % chart->model->process_names.count) {
                lane_of(chart, false, rows[i].thread);
            }
        }
    }
}

// The reads with which a thread takes one message byte by byte are one row.
static bool continues(const ModelEvent *event, const ModelEvent *last) {
    return last && last->thread == event->thread && last->site == event->site &&
           last->value == event->value;
}

static const char *joined_words(Arena *arena, const char *first, const char *second) {
    const char *quotation = strchr(second, '"');
    if (ends_with(first, "\"") && quotation && strlen(first) < 48) {
        return arena_printf(arena, "%.*s%s", (int)strlen(first) - 1, first, quotation + 1);
    }
    return same_string(first, second) ? first : NULL;
}

Graph messages_draw(Arena *arena, const Model *model, const Counterexample *example,
                    const StringVec *peers) {
    const Trail *trail = &example->trail;
    Chart *chart = arena_new(arena, Chart);
    *chart = (Chart){
        arena, model, peers, standing_after(arena, trail, trail->events.count), {"messages"}};
    Vec(ModelEvent) rows = {0};
    StringVec words = {0};
    IndexVec sites = {0};
    Standing so_far = {arena};
    vec_each(event, &trail->events) {
        standing_take(&so_far, event, NULL);
        const char *phrase = event->did == DID_NETWORK ? event_words(arena, event) : NULL;
        const char *joined = phrase && continues(event, rows.count ? &vec_last(&rows) : NULL)
                                 ? joined_words(arena, vec_last(&words), phrase)
                                 : NULL;
        if (joined) {
            vec_last(&words) = joined;
        } else if (phrase) {
            vec_push(arena, &rows, *event);
            vec_push(arena, &words, phrase);
            vec_push(arena, &sites, standing_place(&so_far, event).site);
        }
    }
    uint32_t first = rows.count > MOST_MESSAGES ? rows.count - MOST_MESSAGES : 0;
    if (rows.count) {
        order_lanes(chart, rows.items + first, rows.count - first);
    }
    for (uint32_t i = first; i < rows.count; i++) {
        rows.items[i].site = sites.items[i];
        add_message(chart, &rows.items[i], words.items[i]);
    }
    const Finding *finding = &example->finding;
    vec_each(side, &finding->sides) {
        for (uint32_t thread = 0; thread < chart->standing.threads.count; thread++) {
            if (same_string(chart->standing.threads.items[thread].name, side->thread)) {
                add_node(chart, (GraphNode){side_describe(arena, &(Side){.action = side->action,
                                                                         .object = side->object}),
                                            side->at, lane_of(chart, false, thread), true});
            }
        }
    }
    chart->graph.title = arena_printf(
        arena, "%s before: %s",
        first ? arena_printf(arena, "The last %d messages", MOST_MESSAGES) : "The messages",
        finding->message);
    return chart->graph;
}
