#include "witness/peers/tree.h"

#include <arpa/inet.h>

#include "runtime/net/net_quote.h"

enum {
    LONGEST_CONVERSATION = 2000 // In requests.
};

void tree_start(Arena *arena, World *world, Tree *tree) {
    *tree = (Tree){arena, world->options, {world}};
    vec_push(arena, &tree->nodes, (Node){0});
    vec_push(arena, &tree->entries, (Entry){0});
}

const Node *tree_hearer(const Tree *tree, uint32_t number) {
    const Node *best = &tree->nodes.items[number];
    for (const Node *node = best; node->root && node != &tree->nodes.items[node->root];) {
        node = &tree->nodes.items[node->parent];
        best = node->heard.length > best->heard.length ||
                       (node->heard.length == best->heard.length && node->end > best->end)
                   ? node
                   : best;
    }
    return best;
}

static void tell_input(const Tree *tree, uint32_t number, Text *answer) {
    static const Node silence;
    const Node *node = &tree->nodes.items[number];
    const Node *now = tree_hearer(tree, number);
    const Node *before = node->root == number ? &silence : tree_hearer(tree, node->parent);
    const uint8_t *next = (const uint8_t *)text_string(&now->heard) + before->heard.length;
    const uint8_t *end = (const uint8_t *)text_string(&now->heard) + now->heard.length;
    if (tree->nodes.items[node->root].question.head.kind == ASK_BIND) {
        for (NetEvent datagram; net_take_event(&next, end, &datagram);) {
            datagram.head.link = node->root;
            add_record(answer, datagram.head, datagram.address, datagram.data);
        }
    } else if (next < end) {
        add_record(answer,
                   (NetRecord){TOLD_DATA, 0, node->root, node->peer, 0, (uint32_t)(end - next)},
                   NULL, next);
    }
    if (now->end != before->end) {
        add_record(answer, (NetRecord){now->end, 0, node->root, node->peer}, NULL, NULL);
    }
}

void tree_tell_node(const Tree *tree, uint32_t number, Text *answer) {
    const Node *node = &tree->nodes.items[number];
    if (node->is_refused) {
        add_record(answer, (NetRecord){TOLD_REFUSED}, NULL, NULL);
        return;
    }
    bool is_shared = tree->options->is_shared;
    add_record(answer,
               (NetRecord){TOLD_NODE, number,
                           node->root != number ? 0
                           : is_shared          ? node->link
                                                : number,
                           node->peer},
               NULL, NULL);
    if (is_shared) {
        const Text *reactions = &tree->entries.items[node->entry].reactions;
        text_add_bytes(answer, reactions->data + sizeof(NetRecord),
                       reactions->length - sizeof(NetRecord));
        return;
    }
    if (node->root) {
        tell_input(tree, number, answer);
    }
    vec_each(opened, &node->opened) {
        NetEvent arrival = tree->nodes.items[*opened].question;
        arrival.head.node = arrival.head.link = *opened;
        add_record(answer, arrival.head, arrival.address, arrival.data);
        tell_input(tree, *opened, answer);
    }
}

static NetEvent question_of(const Tree *tree, uint32_t number) {
    const uint8_t *next = (const uint8_t *)interned_text(&tree->questions, number);
    NetEvent question = {0};
    net_take_event(&next, next + tree->questions.strings[number].length, &question);
    return question;
}

void tree_known_answer(const Tree *tree, uint32_t number, Text *answer) {
    uint32_t result = tree->question_nodes.items[number];
    if (result == NO_ANSWER) {
        add_record(answer, (NetRecord){TOLD_UNKNOWN}, NULL, NULL);
    } else if (question_of(tree, number).head.kind == ASK_SERVED) {
        add_record(answer, (NetRecord){result ? TOLD_NODE : TOLD_REFUSED, .peer = result}, NULL,
                   NULL);
    } else {
        tree_tell_node(tree, result, answer);
    }
}

static uint32_t refuse(Tree *tree, const char *reason) {
    tree->refusal = tree->refusal ? tree->refusal : reason;
    return NO_ANSWER;
}

static uint32_t find_server(Tree *tree, const NetEvent *question) {
    PeerAddress address = event_address(question);
    unsigned owner = session_owner(&tree->session, question);
    if (owner || peer_address_is_local(&address)) {
        return owner;
    }
    char text[INET6_ADDRSTRLEN] = "";
    bool is_six = address.any.sa_family == AF_INET6;
    inet_ntop(address.any.sa_family,
              is_six ? (void *)&address.six.sin6_addr : &address.four.sin_addr, text, sizeof text);
    return refuse(tree, arena_printf(tree->arena,
                                     "the program wants an address beyond loopback, which heddle "
                                     "reaches only with --remote %s%s%s:%u",
                                     is_six ? "[" : "", text, is_six ? "]" : "",
                                     peer_address_port(&address)));
}

static void add_sent(const Tree *tree, const Node *node, uint32_t link, Text *sent) {
    if (node->depth > 1) {
        add_sent(tree, &tree->nodes.items[node->parent], link, sent);
    }
    if (node->question.head.kind == ASK_SEND && node->question.head.link == link) {
        text_add_bytes(sent, node->question.data, node->question.head.size);
    }
}

// A linear cache has one stream of requests for each link, however it is cut into sends.
static const char *find_branching(Tree *tree, const Node *node) {
    uint32_t link = node->question.head.link;
    while (tree->longest_sent.count <= link) {
        vec_push(tree->arena, &tree->longest_sent, (Text){.arena = tree->arena});
    }
    Text *known = &tree->longest_sent.items[link];
    Text sent = {.arena = tree->arena};
    add_sent(tree, node, link, &sent);
    size_t same = 0;
    while (same < sent.length && same < known->length && sent.data[same] == known->data[same]) {
        same++;
    }
    if (same == sent.length || same == known->length) {
        *known = same == known->length ? sent : *known;
        return NULL;
    }
    char now[NET_QUOTATION_SIZE];
    char before[NET_QUOTATION_SIZE];
    net_quote(sent.data + same, sent.length - same, now);
    net_quote(known->data + same, known->length - same, before);
    return arena_printf(tree->arena,
                        "from byte %zu of this connection on, the program sends %s, but on another "
                        "schedule it sent %s; "
                        "a linear cache holds one stream, so use --cache branching",
                        same, now, before);
}

// A link that already stands at the node serves as it is, whatever the others have done since.
static bool bring_back(Tree *tree, uint32_t number, Error *error) {
    const Node *node = &tree->nodes.items[number];
    const LinkPlace *place =
        node->link && node->link <= tree->places.count ? &tree->places.items[node->link - 1] : NULL;
    bool stands_there =
        !tree->options->is_shared && tree->session.arena &&
        (!number || (place && place->node == number && place->heard.length >= node->heard.length));
    return stands_there || journal_restore(tree, node->entry, error);
}

static bool is_sound(const Tree *tree, const NetRecord *head) {
    if (head->kind < ASK_SERVED || head->kind > ASK_RESET || head->node >= tree->nodes.count) {
        return false;
    }
    return head->kind < ASK_SEND ||
           (head->link && (tree->options->is_shared || tree->nodes.items[head->node].link));
}

static bool find_answer(Tree *tree, const NetEvent *question, uint32_t *result, Error *error) {
    const NetRecord *head = &question->head;
    if (!is_sound(tree, head)) {
        return fail(error, "the peer cache was asked what it can't understand");
    }
    if (head->kind == ASK_SERVED) {
        bool is_running = tree->session.arena || journal_restore(tree, 0, error);
        *result = is_running ? find_server(tree, question) : NO_ANSWER;
        return is_running;
    }
    const Node *parent = &tree->nodes.items[head->node];
    Node node = {head->node, *question, parent->depth + 1};
    if (head->kind >= ASK_SEND && !tree->options->is_shared) {
        node.link = parent->link;
        node.root = parent->root;
    }
    const char *reason =
        node.depth > LONGEST_CONVERSATION
            ? arena_printf(tree->arena,
                           "the program makes more than %d requests in a row of a peer",
                           LONGEST_CONVERSATION)
        : tree->options->is_linear && head->kind == ASK_SEND ? find_branching(tree, &node)
                                                             : NULL;
    if (reason) {
        *result = refuse(tree, reason);
        return true;
    }
    if (!bring_back(tree, head->node, error)) {
        return false;
    }
    *result = tree->nodes.count;
    vec_push(tree->arena, &tree->nodes, node);
    return journal_perform(tree, *result, tree->options->is_shared ? head->link : node.link, error);
}

bool tree_answer(Tree *tree, const void *question, size_t size, Text *answer, Error *error) {
    uint32_t number = intern_bytes(tree->arena, &tree->questions, question, size);
    NetEvent event = question_of(tree, number);
    if (number == tree->question_nodes.count) {
        vec_push(tree->arena, &tree->question_nodes, NO_ANSWER);
        if (!find_answer(tree, &event, &tree->question_nodes.items[number], error)) {
            return false;
        }
    } else {
        tree->hits += event.head.kind != ASK_SERVED;
    }
    tree_known_answer(tree, number, answer);
    return true;
}
