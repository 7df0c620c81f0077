// One run of the peers, and heddle's real sockets to them, which stand in for the program's.
//
// Links are numbered from 1 in the order in which they come about.
#pragma once

#include "base/text.h"
#include "runtime/net/net_terms.h"
#include "witness/peers/world.h"

typedef struct {
    int descriptor; // -1 once it is closed.
    unsigned peer;
    bool is_datagram, is_ended;
    PeerAddress address;     // As the program knows it.
    Vec(PeerAddress) chance; // Of UDP: the addresses that NET_PEER_PORTS and so on stand for.
    Text input;              // Not yet told. Of UDP, as records.
    NetRecordKind news;      // TOLD_END or TOLD_RESET, if that is not yet told.
    bool is_new;
    NetArrival arrival;
} Link;

typedef struct {
    World *world;
    Arena *arena; // NULL between sessions.
    Vec(Link) links, listeners;
    size_t input_size; // In answer to the present action.
    int known_bindings;
} Session;

// Ends what is running, and starts the peers anew.
bool session_restart(Session *session, Error *error);
void session_end(Session *session);
// Does what the question says, and appends all that the peers then do, link by link. A link that it
// opens is told first, by a TOLD_NODE.
bool session_perform(Session *session, const NetEvent *question, Text *reactions, Error *error);
// The peer that has the address, or 0. It gives one that heddle can't see a while to get there.
unsigned session_owner(Session *session, const NetEvent *question);

// links.c
void add_record(Text *text, NetRecord head, const void *address, const void *data);
PeerAddress event_address(const NetEvent *event);
// Returns false if it was refused or failed; only a failure sets the error's message.
bool links_act(Session *session, const NetEvent *question, Error *error);
// Takes what has come, without waiting. Returns whether there was anything.
bool links_collect(Session *session, unsigned likely_peer);
void links_tell(Session *session, Text *reactions);
void links_close(Session *session);
