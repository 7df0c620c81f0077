// From what the user says of the network to the processes, the peers and their cache.
#pragma once

#include "jobs/verify.h"
#include "runtime/net/net_terms.h"
#include "witness/peers/cache.h"

typedef struct {
    Target target; // With its processes, and with ports in place of their names.
    NetSettings settings;
    PeerOptions peer_options;
    PeerCache *cache; // NULL if there are no peers.
} Networking;

// Builds the peers that are given as sources. `networking` must not move, and must be closed even
// if this fails.
bool networking_open(const Target *target, const VerifyOptions *options, Networking *networking,
                     Report *report, Error *error);
// Starts again with an empty cache, for peers whose answers depend on all connections, and says so.
bool networking_share_state(Networking *networking, Report *report, Error *error);
void networking_close(Networking *networking);
