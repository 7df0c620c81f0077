// The peers as processes. They are started, and started again, all together.
//
// Invariant: started again and told the same, they do the same, as far as runtime/peer can see to
// it.
#pragma once

#include "base/process.h"
#include "runtime/peer/page.h"
#include "witness/peers/peers.h"
#include "witness/peers/stillness.h"

typedef struct {
    Companion running;
    const char *log_path;
    int log;
    bool has_ended, has_failed_at_start;
} PeerProcess;

typedef struct {
    Arena *arena;
    const PeerOptions *options;
    Report *notes; // Takes the notices of peers that end badly.
    PeerPage *page;
    StringVec environment;
    int page_file, library_file;
    PeerProcess *processes;
    Vec(PeerAddress) remotes;
    Stillness stillness;
    bool is_running;
} World;

// A world must be closed, even if this fails.
bool world_open(Arena *arena, const PeerOptions *options, Report *notes, World *world,
                Error *error);
void world_close(World *world);
// Peers are numbered from 1, and then come the remote ones.
bool world_start_peer(World *world, unsigned peer, Error *error);
void world_stop(World *world);
// Whether the peer's stillness means that it has answered.
bool world_can_see(const World *world, unsigned peer);
// Lets the next thread that waits for an address look again.
void world_call_ticket(World *world);
// Ends the first sleep that is due by `horizon`. Returns whether there was one.
bool world_wake_sleeper(World *world, uint64_t horizon);
// Fails if a peer has printed without end.
bool world_check_logs(World *world, Error *error);
// Takes note of peers that have ended. Fails if one that heddle can see has failed `at_start`.
bool world_check(World *world, bool at_start, Error *error);
// The peer that has the address, or 0.
unsigned world_owner(const World *world, const PeerAddress *address, int type);
// "peer `curl ...`".
const char *world_name(const World *world, unsigned peer);
