// What was really said to the peers, and saying it again.
#include "runtime/net/net_quote.h"
#include "witness/peers/tree.h"

// A peer's threads may race, so one difference proves little.
enum {
    RESTORE_ATTEMPTS = 3
};

void journal_take_reactions(Tree *tree, const Text *reactions) {
    Arena *arena = tree->session.arena;
    const uint8_t *next = (const uint8_t *)text_string(reactions);
    const uint8_t *end = next + reactions->length;
    while (tree->places.count < tree->session.links.count) {
        vec_push(arena, &tree->places, (LinkPlace){.heard.arena = arena});
    }
    for (NetEvent event; net_take_event(&next, end, &event);) {
        LinkPlace *place = event.head.link ? &tree->places.items[event.head.link - 1] : NULL;
        event.head.link = 0;
        if (place && event.head.kind == TOLD_DATA && event.head.address_size) {
            add_record(&place->heard, event.head, event.address, event.data);
        } else if (place && event.head.kind == TOLD_DATA) {
            text_add_bytes(&place->heard, event.data, event.head.size);
        } else if (place && (event.head.kind == TOLD_END || event.head.kind == TOLD_RESET)) {
            place->end = event.head.kind;
        }
    }
}

static void stand_at(Tree *tree, uint32_t number) {
    const Node *node = &tree->nodes.items[number];
    if (node->link) {
        tree->places.items[node->link - 1].node = number;
    }
    vec_each(opened, &node->opened) {
        stand_at(tree, *opened);
    }
}

static const char *describe_event(Arena *arena, const NetEvent *event, size_t offset) {
    char quotation[NET_QUOTATION_SIZE];
    if (event->head.kind == TOLD_DATA && offset < event->head.size) {
        net_quote(event->data + offset, event->head.size - offset, quotation);
        return arena_strdup(arena, quotation);
    }
    switch (event->head.kind) {
    case TOLD_END:
        return "the end of the stream";
    case TOLD_RESET:
        return "a reset";
    case TOLD_CONNECTION:
        return "a new connection";
    case TOLD_REFUSED:
        return "a refusal";
    default:
        return "nothing";
    }
}

static bool tell_difference(Tree *tree, const Text *before, const Text *now, Error *error) {
    const uint8_t *next[] = {(const uint8_t *)text_string(before),
                             (const uint8_t *)text_string(now)};
    const uint8_t *ends[] = {next[0] + before->length, next[1] + now->length};
    NetEvent events[2];
    size_t offset = 0;
    do {
        for (int i = 0; i < 2; i++) {
            if (!net_take_event(&next[i], ends[i], &events[i])) {
                events[i] = (NetEvent){0};
            }
        }
        for (offset = 0; offset < events[0].head.size && offset < events[1].head.size &&
                         events[0].data[offset] == events[1].data[offset];) {
            offset++;
        }
    } while (events[0].head.kind &&
             memcmp(&events[0].head, &events[1].head, sizeof(NetRecord)) == 0 &&
             offset == events[0].head.size);
    const NetRecord *head = &events[events[0].head.link ? 0 : 1].head;
    bool is_known = head->link && head->link <= tree->places.count && !head->address_size;
    return fail(error,
                "%s answers differently when it is started again and sent the same: at byte %zu of "
                "its connection %u it gave %s, and now gives %s. "
                "heddle pins its clock and its random numbers, but not its process id, its files "
                "or the order of its threads",
                world_name(tree->session.world, head->peer ? head->peer : 1),
                offset + (is_known ? tree->places.items[head->link - 1].heard.length : 0),
                head->link ? head->link : 1, describe_event(tree->arena, &events[0], offset),
                describe_event(tree->arena, &events[1], offset));
}

static bool perform_again(Tree *tree, uint32_t number, bool *differs, Error *error) {
    const Entry *entry = &tree->entries.items[number];
    Text reactions = {.arena = tree->session.arena};
    if (!session_perform(&tree->session, &entry->action, &reactions, error)) {
        return false;
    }
    *differs = reactions.length != entry->reactions.length ||
               memcmp(reactions.data, entry->reactions.data, reactions.length) != 0;
    if (*differs) {
        return tell_difference(tree, &entry->reactions, &reactions, error);
    }
    journal_take_reactions(tree, &entry->reactions);
    stand_at(tree, entry->node);
    tree->entry = number;
    return true;
}

bool journal_restore(Tree *tree, uint32_t entry, Error *error) {
    if (tree->session.arena && tree->entry == entry) {
        return true;
    }
    Arena *scratch = arena_create();
    IndexVec path = {0};
    for (uint32_t number = entry; number; number = tree->entries.items[number].before) {
        vec_push(scratch, &path, number);
    }
    bool done = false;
    bool differs = true;
    for (int attempt = 0; attempt < RESTORE_ATTEMPTS && differs; attempt++) {
        tree->restarts += tree->session.arena != NULL;
        memset(&tree->places, 0, sizeof tree->places);
        tree->entry = 0;
        differs = false;
        done = session_restart(&tree->session, error);
        for (uint32_t i = path.count; done && i--;) {
            done = perform_again(tree, path.items[i], &differs, error);
        }
    }
    arena_destroy(scratch);
    return done;
}

static void add_opened_links(Tree *tree, uint32_t number, const Text *reactions) {
    const uint8_t *next = (const uint8_t *)text_string(reactions);
    const uint8_t *end = next + reactions->length;
    for (NetEvent event; net_take_event(&next, end, &event);) {
        Node *node = &tree->nodes.items[number];
        node->is_refused |= event.head.kind == TOLD_REFUSED;
        node->peer = event.head.kind == TOLD_NODE ? event.head.peer : node->peer;
        if (event.head.kind == TOLD_NODE && event.head.link) {
            node->link = event.head.link;
            node->root = number;
        } else if (event.head.kind == TOLD_CONNECTION && !tree->options->is_shared) {
            uint32_t opened = tree->nodes.count;
            vec_push(tree->arena, &node->opened, opened);
            vec_push(
                tree->arena, &tree->nodes,
                (Node){number, event, 0, tree->entry, event.head.link, opened, event.head.peer});
        }
    }
}

// What comes on one link may be due to another. It then goes to the node at which its link stands,
// whose answer changes.
static bool share_out(Tree *tree, uint32_t first_new, Error *error) {
    vec_each(place, &tree->places) {
        Node *node = &tree->nodes.items[place->node];
        const Node *hearer = tree_hearer(tree, place->node);
        size_t common =
            place->heard.length < hearer->heard.length ? place->heard.length : hearer->heard.length;
        if (memcmp(text_string(&place->heard), text_string(&hearer->heard), common) != 0) {
            return fail(
                error,
                "what %s sends on one connection depends on its others; give --peer-state shared",
                world_name(tree->session.world, node->peer));
        }
        if (place->heard.length > hearer->heard.length ||
            (place->end > hearer->end && common == hearer->heard.length)) {
            node->heard = (Text){.arena = tree->arena};
            text_add_bytes(&node->heard, text_string(&place->heard), place->heard.length);
            node->end = place->end;
            node->entry = tree->entry;
            tree->revision += place->node < first_new;
        }
    }
    return true;
}

bool journal_perform(Tree *tree, uint32_t node, uint32_t link, Error *error) {
    Entry entry = {tree->entry, node, tree->nodes.items[node].question, {.arena = tree->arena}};
    entry.action.head.link = link;
    tree->misses++;
    if (!session_perform(&tree->session, &entry.action, &entry.reactions, error)) {
        return false;
    }
    vec_push(tree->arena, &tree->entries, entry);
    tree->entry = tree->nodes.items[node].entry = tree->entries.count - 1;
    journal_take_reactions(tree, &entry.reactions);
    add_opened_links(tree, node, &entry.reactions);
    stand_at(tree, node);
    return tree->options->is_shared || share_out(tree, node, error);
}
