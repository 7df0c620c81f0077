// What the user says of the peers.
#pragma once

#include "core/report.h"
#include "witness/peers/ports.h"

typedef struct {
    const char *name; // The command, as the user gave it.
    StringVec command;
} Peer;

typedef struct {
    Vec(Peer) peers;
    StringVec remotes; // "ADDRESS:PORT" of servers that heddle may reach but does not start.
    Ports ports;
    bool is_linear;
    bool is_shared; // An answer may depend on all connections.
    const char *directory, *out_dir;
} PeerOptions;
