// Putting the requests of one path to fresh peers, to see whether they answer as the tree says.
#include "witness/peers/tree.h"

typedef struct {
    Tree *tree;
    IntMap links;     // For each root on the path, its link in this session.
    IndexVec awaited; // The roots of connections that the peers should open; 0 once one has come.
    IndexVec lasts;   // For each link, from 1, the node at which it stands.
} Audit;

static void give_link(Audit *audit, uint32_t root, uint32_t link) {
    Arena *arena = audit->tree->session.arena;
    int_map_put(arena, &audit->links, root, link);
    while (audit->lasts.count <= link) {
        vec_push(arena, &audit->lasts, 0);
    }
    audit->lasts.items[link] = root;
}

static void take_links(Audit *audit, uint32_t node, const Text *reactions) {
    const uint8_t *next = (const uint8_t *)text_string(reactions);
    const uint8_t *end = next + reactions->length;
    for (NetEvent event; net_take_event(&next, end, &event);) {
        if (event.head.kind == TOLD_NODE && event.head.link) {
            give_link(audit, node, event.head.link);
        }
        for (uint32_t i = 0; event.head.kind == TOLD_CONNECTION && i < audit->awaited.count; i++) {
            uint32_t *root = &audit->awaited.items[i];
            if (*root && audit->tree->nodes.items[*root].peer == event.head.peer) {
                give_link(audit, *root, event.head.link);
                *root = 0;
                break;
            }
        }
    }
}

static bool has_heard_the_same(const Audit *audit) {
    const Tree *tree = audit->tree;
    for (uint32_t link = 1; link < audit->lasts.count; link++) {
        const Text *cached = &tree_hearer(tree, audit->lasts.items[link])->heard;
        const Text *heard = &tree->places.items[link - 1].heard;
        if (heard->length < cached->length ||
            memcmp(text_string(heard), text_string(cached), cached->length) != 0) {
            return false;
        }
    }
    return true;
}

bool tree_audit(Tree *tree, const IndexVec *path, bool *holds, Error *error) {
    Audit audit = {tree};
    memset(&tree->places, 0, sizeof tree->places);
    bool done = session_restart(&tree->session, error);
    *holds = true;
    for (uint32_t i = 0; done && *holds && i < path->count; i++) {
        const Node *node = &tree->nodes.items[path->items[i]];
        NetEvent action = node->question;
        Text reactions = {.arena = tree->session.arena};
        bool has_link = action.head.kind >= ASK_SEND;
        *holds = !has_link || int_map_get(&audit.links, node->root, &action.head.link);
        if (*holds && (done = session_perform(&tree->session, &action, &reactions, error))) {
            vec_append(reactions.arena, &audit.awaited, &node->opened);
            journal_take_reactions(tree, &reactions);
            take_links(&audit, path->items[i], &reactions);
            if (has_link && action.head.link < audit.lasts.count) {
                audit.lasts.items[action.head.link] = path->items[i];
            }
        }
    }
    *holds = *holds && has_heard_the_same(&audit);
    session_end(&tree->session);
    memset(&tree->places, 0, sizeof tree->places);
    return done;
}
