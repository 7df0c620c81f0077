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
    Sources sources = {.awaits_newcomer = call && call->variant == NET_pause};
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

// A client has come, or has asked, and nobody in the process will look at it.
static bool neglects_client(Net *net, unsigned process, const NetWaiter *waiters, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (waiters[i].process == process && waiters[i].awaits_peer &&
            waiters[i].call->operation != OPERATION_WAIT) {
            return false; // It may come to that when a peer lets it.
        }
    }
    each_socket(socket, net) {
        if (socket->process == process && socket->queue &&
            (socket->kind == KIND_LISTENER || socket->flags & IS_ACCEPTED)) {
            return true;
        }
    }
    return false;
}

// The workers are at fault, if there are any; else the thread that waits for the network.
static void blame_neglect(NetWaiter *waiters, size_t count, unsigned process) {
    bool has_workers = false;
    for (size_t i = 0; i < count; i++) {
        has_workers |= waiters[i].process == process && !waiters[i].call;
    }
    for (size_t i = 0; i < count; i++) {
        waiters[i].is_idle &= waiters[i].process != process || (has_workers && waiters[i].call);
    }
}

// In a program that can run to its end, a `main` that waits for its own threads waits in vain.
static void blame_hang(const Net *net, NetWaiter *waiters, size_t count) {
    for (NetWaiter *first = waiters; first < waiters + count; first++) {
        if (!first->is_main || first->call || !net->settings.must_end || net->state->faults) {
            continue;
        }
        for (NetWaiter *waiter = waiters; waiter < waiters + count; waiter++) {
            waiter->is_idle &= waiter != first && !(first->joins && !waiter->process);
        }
    }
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
    for (unsigned process = 0; process < net->settings.process_count; process++) {
        if (neglects_client(net, process, waiters, count)) {
            blame_neglect(waiters, count, process);
        }
    }
    blame_hang(net, waiters, count);
    bool are_all_idle = true;
    for (NetWaiter *waiter = waiters; waiter < waiters + count; waiter++) {
        if (waiter->wants_lock) {
            waiter->is_idle &= waiter->holder >= 0 && waiters[waiter->holder].call &&
                               waiters[waiter->holder].is_idle;
        }
        are_all_idle &= waiter->is_idle;
    }
    return are_all_idle;
}
