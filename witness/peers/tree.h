// The peer cache's tree: what the peers answer after each series of requests.
//
// If a peer's answers depend only on its connection, each link has a subtree of its own; else the
// links share one. Beside the tree there is a journal of what was really done, in which an entry
// follows the one before it in its session. To bring the peers back to a node, they are started
// again and its entries are performed, each of which must have the reactions that it had.
#pragma once

#include "base/map.h"
#include "witness/peers/session.h"

typedef struct {
    uint32_t parent;
    NetEvent question; // Of kind TOLD_CONNECTION, for a link that a peer has opened.
    uint32_t depth;
    uint32_t entry; // After which the peers stand here.
    uint32_t link;  // In that session, or 0.
    uint32_t root;  // The node that opened the link, or 0.
    unsigned peer;
    bool is_refused;
    Text heard; // If links are apart: all the link's input up to here. Of UDP, as records.
    NetRecordKind end;
    IndexVec opened; // The links that the peers open in answer.
} Node;

typedef struct {
    uint32_t before, node;
    NetEvent action;
    Text reactions;
} Entry;

// Where a link of the running session stands.
typedef struct {
    uint32_t node;
    Text heard;
    NetRecordKind end;
} LinkPlace;

typedef struct {
    Arena *arena;
    const PeerOptions *options;
    Session session;
    Vec(Node) nodes;    // The first is the root.
    Vec(Entry) entries; // The first is the start of a session.
    Interner questions;
    IndexVec question_nodes; // For each question, its node; for ASK_SERVED, the peer.
    uint32_t entry;          // The last of the running session.
    Vec(LinkPlace) places;   // For each of its links.
    Vec(Text) longest_sent;  // For each link, in a linear cache.
    uint64_t hits, misses, restarts;
    unsigned revision;   // Counts the answers that have changed since they were given.
    const char *refusal; // Why a question first went unanswered, or NULL.
} Tree;

#define NO_ANSWER UINT32_MAX

// tree.c
void tree_start(Arena *arena, World *world, Tree *tree);
// Appends the answer, asking the peers if it is not known.
bool tree_answer(Tree *tree, const void *question, size_t size, Text *answer, Error *error);
// The present answer to the question of that number.
void tree_known_answer(const Tree *tree, uint32_t number, Text *answer);
void tree_tell_node(const Tree *tree, uint32_t number, Text *answer);
// The node up the link's path that has heard most, since a node may hear more after its children.
const Node *tree_hearer(const Tree *tree, uint32_t number);

// journal.c
// Brings the peers to where the entry left them.
bool journal_restore(Tree *tree, uint32_t entry, Error *error);
// Performs the node's question on the link, as a new entry.
bool journal_perform(Tree *tree, uint32_t node, uint32_t link, Error *error);
// Adds them to the places of the links.
void journal_take_reactions(Tree *tree, const Text *reactions);

// audit.c
// Whether peers that are started anew, and sent only the requests of these nodes, answer as the
// tree says. Where links are apart, its answers come from sessions in which others did otherwise.
bool tree_audit(Tree *tree, const IndexVec *path, bool *holds, Error *error);

// tree_graph.c
Graph tree_draw(Arena *arena, const Tree *tree);
