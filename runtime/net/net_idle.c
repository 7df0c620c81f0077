// Telling a program that waits for new work from one whose threads wait for each other.
//
// A peer may speak at any time, so whoever waits for one is idle, and so is whoever waits for such
// a process. A listener only makes its own process idle: a client that waits for it is stuck.
#include "net_inner.h"

typedef struct {
    bool awaits_peer, awaits_newcomer;
    unsigned processes; // A bit for each that it waits for through the network.
} Sources;

static Sources sources_of(Net *net, const NetCall *call) {
    Sources sources = {0};
    Watch watches[MOST_WATCHED];
    for (size_t i = call ? wait_list(net, call, watches) : 0; i--;) {
        const Socket *socket = watched_socket(net, call, &watches[i]);
        const Socket *other = socket ? socket_other(net, socket) : NULL;
        if (!socket || !socket->family) {
            continue;
        }
        if (socket->link) {
            sources.awaits_peer = true;
        } else if (socket->kind == KIND_LISTENER || (socket->was_bound && !socket->remote)) {
            sources.awaits_newcomer = true;
        } else if (!other) {
            sources.processes = ~0U;
        } else if (other->process != socket->process || socket_is_internet(socket)) {
            sources.processes |= 1U << other->process;
        }
    }
    return sources;
}

bool net_find_idle(Net *net, NetWaiter *waiters, size_t count) {
    unsigned fed = 0;
    unsigned open = 0;
    for (unsigned round = 0; round < net->settings.process_count; round++) {
        for (size_t i = 0; i < count; i++) {
            Sources sources = sources_of(net, waiters[i].call);
            bool is_fed = sources.awaits_peer || sources.processes & fed;
            fed |= (unsigned)is_fed << waiters[i].process;
            open |= (unsigned)(is_fed || sources.awaits_newcomer) << waiters[i].process;
        }
    }
    for (size_t i = 0; i < count; i++) {
        Sources sources = sources_of(net, waiters[i].call);
        waiters[i].awaits_peer = sources.awaits_peer;
        waiters[i].is_idle =
            sources.awaits_peer || sources.awaits_newcomer ||
            (sources.processes ? sources.processes & fed : open >> waiters[i].process & 1);
    }
    bool are_all_idle = true;
    for (NetWaiter *waiter = waiters; waiter < waiters + count; waiter++) {
        if (waiter->wants_lock) {
            waiter->is_idle = waiter->holder >= 0 && waiters[waiter->holder].call &&
                              waiters[waiter->holder].is_idle;
        }
        are_all_idle &= waiter->is_idle;
    }
    return are_all_idle;
}
