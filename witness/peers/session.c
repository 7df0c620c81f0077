// Waiting until the peers have answered.
#include "witness/peers/session.h"

#include "base/clock.h"

enum {
    RESTLESS_SECONDS = 10,
    SHORT_WAITS = 16, // These and the next two are for each action.
    MOST_WAKINGS = 200,
    SLEEP_HORIZON_SECONDS = 2,
    STARTING_SECONDS = 3, // For a peer that heddle can't see.
};

// How long a peer that heddle can't see must be silent.
static const double quiet_seconds = 0.06;
static const double remote_quiet_seconds = 0.25;

static bool await_rest(Session *session, unsigned peer, Error *error) {
    World *world = session->world;
    double start = clock_seconds();
    double last_news = start;
    for (useconds_t nap = 20;; nap += nap < 1000 ? nap / 4 : 0) {
        bool is_still = stillness_holds(&world->stillness);
        bool has_news = links_collect(session, peer);
        double now = clock_seconds();
        last_news = has_news || !is_still ? now : last_news;
        double window = peer > world->options->peers.count ? remote_quiet_seconds
                        : world_can_see(world, peer)       ? 0
                                                           : quiet_seconds;
        if (is_still && !has_news && now - last_news >= window) {
            return true;
        }
        if (session->input_size > NET_LONGEST_DATA) {
            return fail(error,
                        "%s floods the program: one answer is over %d MB, or holds too many "
                        "connections or datagrams",
                        world_name(world, peer), NET_LONGEST_DATA >> 20);
        }
        if (now > start + RESTLESS_SECONDS) {
            return fail(error, "%s has not come to rest in %d s; a peer must wait for its input",
                        world_name(world, peer), RESTLESS_SECONDS);
        }
        if (nap >= 1000 && !is_still && !world_check_logs(world, error)) {
            return false;
        }
        if (!is_still || !has_news) {
            usleep(nap);
        }
    }
}

// One at a time, so that their connections come in one order. A peer that could not wait for the
// address has given up, and is started again.
static bool ring_peers(Session *session, Error *error) {
    World *world = session->world;
    session->known_bindings = world->page->binding_count;
    for (int last = world->page->tickets; world->page->called_ticket < last;) {
        world_call_ticket(world);
        if (!await_rest(session, 1, error)) {
            return false;
        }
    }
    for (unsigned peer = 1; peer <= world->options->peers.count; peer++) {
        if (world->processes[peer - 1].has_failed_at_start &&
            (!world_start_peer(world, peer, error) || !await_rest(session, peer, error))) {
            return false;
        }
    }
    return true;
}

static bool settle(Session *session, unsigned peer, bool has_new_address, Error *error) {
    World *world = session->world;
    uint64_t horizon = world->page->now + (uint64_t)SLEEP_HORIZON_SECONDS * 1000000000;
    unsigned wakings = 0;
    do {
        if (!await_rest(session, peer, error) ||
            ((has_new_address || world->page->binding_count != session->known_bindings) &&
             !ring_peers(session, error))) {
            return false;
        }
        has_new_address = false;
    } while (wakings++ < MOST_WAKINGS && world_wake_sleeper(world, horizon));
    return true;
}

void session_end(Session *session) {
    if (session->arena) {
        world_stop(session->world);
        links_close(session);
        arena_destroy(session->arena);
    }
    *session = (Session){session->world};
}

bool session_restart(Session *session, Error *error) {
    World *world = session->world;
    session_end(session);
    session->arena = arena_create();
    for (unsigned peer = 1; peer <= world->options->peers.count; peer++) {
        if (!world_start_peer(world, peer, error)) {
            return false;
        }
        world->page->short_waits = SHORT_WAITS;
        if (!settle(session, peer, false, error) || !world_check(world, true, error)) {
            return false;
        }
    }
    return true;
}

bool session_perform(Session *session, const NetEvent *question, Text *reactions, Error *error) {
    World *world = session->world;
    NetRecordKind kind = question->head.kind;
    bool opens = kind == ASK_CONNECT || kind == ASK_BIND;
    world->page->short_waits = SHORT_WAITS;
    if (!links_act(session, question, error)) {
        add_record(reactions, (NetRecord){TOLD_REFUSED}, NULL, NULL);
        return !error->message[0] && world_check(world, false, error);
    }
    uint32_t link = opens ? session->links.count : kind == ASK_LISTEN ? 0 : question->head.link;
    unsigned peer = link ? session->links.items[link - 1].peer : 0;
    add_record(reactions, (NetRecord){TOLD_NODE, 0, opens ? link : 0, peer}, NULL, NULL);
    bool done = settle(session, peer ? peer : 1, kind == ASK_LISTEN || kind == ASK_BIND, error) &&
                world_check(world, false, error);
    links_tell(session, reactions);
    return done;
}

unsigned session_owner(Session *session, const NetEvent *question) {
    World *world = session->world;
    PeerAddress address = event_address(question);
    bool is_worth_waiting = false;
    for (unsigned peer = 1; peer <= world->options->peers.count; peer++) {
        is_worth_waiting |= !world_can_see(world, peer) && !world->processes[peer - 1].has_ended;
    }
    for (double deadline = clock_seconds() + STARTING_SECONDS;; usleep(5000)) {
        unsigned owner =
            world_owner(world, &address, question->head.link ? SOCK_DGRAM : SOCK_STREAM);
        if (owner || !is_worth_waiting || clock_seconds() > deadline) {
            return owner;
        }
    }
}
