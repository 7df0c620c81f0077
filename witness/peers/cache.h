// The live peer cache. It owns the peers, and answers the verifiers that ask it over a socket.
//
// Invariant: no peer outlives heddle.
#pragma once

#include "base/file.h"
#include "witness/peers/peers.h"

typedef struct PeerCache PeerCache;

// The peers are started when they are first needed. NULL on failure.
PeerCache *peer_cache_open(const PeerOptions *options, Error *error);
void peer_cache_close(PeerCache *cache);
// NAME=value, by which a verifier finds the cache.
const char *peer_cache_variable(const PeerCache *cache);
// Fails once a peer has.
bool peer_cache_check(PeerCache *cache, Error *error);
// Changes when an answer does. A search during which it changed must start again.
unsigned peer_cache_revision(PeerCache *cache);
// Why a question went unanswered, or NULL.
const char *peer_cache_refusal(PeerCache *cache, Arena *arena);
// Whether peers that are sent only the requests of these nodes answer as the cache says. That can
// be otherwise if they share state between connections, and the cache takes them not to.
bool peer_cache_audit(PeerCache *cache, const IndexVec *path, bool *holds, Error *error);
// The file that stands in for the peers.
FileContents peer_cache_save(PeerCache *cache, Arena *arena);
// Adds the statistics, and what there is to say of the peers. `hits` are those that verifiers had.
void peer_cache_report(PeerCache *cache, uint64_t hits, Report *report);
Graph peer_cache_draw(PeerCache *cache, Arena *arena);
