// The cache's tree as a picture: an edge is a request, and a node its answer.
#include "runtime/net/net_quote.h"
#include "witness/peers/tree.h"

enum {
    MOST_NODES = 40,
    MOST_LINES = 4,
};

static const char *quoted(Arena *arena, const char *verb, const NetEvent *event) {
    char quotation[NET_QUOTATION_SIZE];
    net_quote(event->data, event->head.size, quotation);
    return arena_printf(arena, "%s%s", verb, quotation);
}

static const char *describe_request(Arena *arena, const NetEvent *request) {
    static const char *const verbs[] = {
        [ASK_CONNECT] = "connect", [ASK_BIND] = "bind",   [ASK_LISTEN] = "listen",
        [ASK_SHUT] = "shut down",  [ASK_CLOSE] = "close", [ASK_RESET] = "reset"};
    NetRecordKind kind = request->head.kind;
    return kind == ASK_SEND          ? quoted(arena, "send ", request)
           : kind == TOLD_CONNECTION ? "a peer connects"
                                     : verbs[kind];
}

static const char *describe_event(Arena *arena, const NetEvent *event, bool tells_arrivals) {
    switch (event->head.kind) {
    case TOLD_DATA:
        return quoted(arena, "", event);
    case TOLD_END:
        return "end of stream";
    case TOLD_RESET:
        return "reset";
    case TOLD_REFUSED:
        return "refused";
    default:
        return event->head.kind == TOLD_CONNECTION && tells_arrivals ? "a peer connects" : NULL;
    }
}

// Only what comes on `link`, unless it `numbers_links`.
static const char *describe_answer(Arena *arena, const Text *answer, uint32_t link,
                                   bool numbers_links) {
    const uint8_t *next = (const uint8_t *)text_string(answer);
    const uint8_t *end = next + answer->length;
    StringVec lines = {0};
    for (NetEvent event; lines.count <= MOST_LINES && net_take_event(&next, end, &event);) {
        const char *line = describe_event(arena, &event, numbers_links);
        if (line && (numbers_links || event.head.link == link)) {
            vec_push(arena, &lines,
                     lines.count == MOST_LINES ? "and more"
                     : numbers_links ? arena_printf(arena, "%u: %s", event.head.link, line)
                                     : line);
        }
    }
    return lines.count ? strings_join(arena, &lines, "\n") : "(nothing)";
}

Graph tree_draw(Arena *arena, const Tree *tree) {
    Graph graph = {"peer-cache"};
    uint32_t count = tree->nodes.count < MOST_NODES ? tree->nodes.count : MOST_NODES;
    bool is_shared = tree->options->is_shared;
    vec_push(arena, &graph.nodes, (GraphNode){"start"});
    for (uint32_t i = 1; i < count; i++) {
        const Node *node = &tree->nodes.items[i];
        Text answer = {.arena = arena};
        tree_tell_node(tree, node->question.head.kind == TOLD_CONNECTION ? node->parent : i,
                       &answer);
        const char *request = describe_request(arena, &node->question);
        if (is_shared && node->question.head.kind >= ASK_SEND) {
            request = arena_printf(arena, "%u: %s", node->question.head.link, request);
        }
        vec_push(arena, &graph.nodes,
                 (GraphNode){describe_answer(arena, &answer, node->root, is_shared)});
        vec_push(arena, &graph.edges, (GraphEdge){node->parent, i, request});
    }
    graph.title = arena_printf(
        arena, "The peer cache: %s%s and what the peers answered%s",
        count < tree->nodes.count ? arena_printf(arena, "the first %u of ", count - 1) : "",
        counted(arena, tree->nodes.count - 1, "request"),
        is_shared ? ", by the number of their connection" : "");
    return graph;
}
