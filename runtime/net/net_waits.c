// poll, select and epoll.
#include "net_inner.h"

static size_t list_of(const Net *net, Kept kept, Watch *watches) {
    return kept_copy(net, kept, watches) / sizeof *watches;
}

size_t wait_list(Net *net, const NetCall *call, Watch watches[MOST_WATCHED]) {
    if (call->operation != OPERATION_WAIT) {
        watches[0] = (Watch){.descriptor = call->descriptor, .events = POLLIN};
        return 1;
    }
    const Socket *set = socket_at(net, call->process, call->descriptor);
    return list_of(net,
                   call->function != NET_epoll_wait ? call->data
                   : set && set->kind == KIND_EPOLL ? set->queue
                                                    : 0,
                   watches);
}

Socket *watched_socket(Net *net, const NetCall *call, const Watch *watch) {
    return call->function == NET_epoll_wait ? &net->state->sockets[watch->slot]
                                            : socket_at(net, call->process, watch->descriptor);
}

static uint32_t events_of(Net *net, const NetCall *call, const Watch *watch) {
    const Socket *socket = watched_socket(net, call, watch);
    if (!socket) {
        return watch->descriptor < 0 ? 0 : POLLNVAL;
    }
    uint32_t events = socket_events(socket);
    if (call->function == NET_select) {
        events |= (events & (POLLHUP | POLLERR) ? POLLIN : 0) | (events & POLLERR ? POLLOUT : 0);
        return events & watch->events;
    }
    events &= watch->events | POLLERR | POLLHUP;
    return events & ~watch->spent ? events : 0;
}

bool wait_is_over(Net *net, const NetCall *call) {
    Watch watches[MOST_WATCHED];
    for (size_t i = wait_list(net, call, watches); i--;) {
        const Socket *socket = watched_socket(net, call, &watches[i]);
        if (events_of(net, call, &watches[i]) || (socket && socket->held)) {
            return true;
        }
    }
    return false;
}

unsigned wait_ways(Net *net, const NetCall *call, uint32_t *ways) {
    Watch watches[MOST_WATCHED];
    size_t watched = wait_list(net, call, watches);
    size_t ready = 0;
    unsigned count = 0;
    for (size_t i = 0; i < watched; i++) {
        ready += events_of(net, call, &watches[i]) != 0;
    }
    for (size_t i = 0; i < watched; i++) {
        const Socket *socket = watched_socket(net, call, &watches[i]);
        if (!socket || !(events_of(net, call, &watches[i]) & POLLIN)) {
            continue;
        }
        if (socket_may_lag(net, socket) && (ready > 1 || call->timeout >= 0)) {
            ways[count++] = NET_WAY(WAY_LATE, i);
        }
        if (datagram_may_be_lost(net, socket)) {
            ways[count++] = NET_WAY(WAY_LOSS, i);
        }
    }
    return count;
}

// Returns whether the wait starts again.
static bool meet_faults(Net *net, NetCall *call, const Watch *watches, size_t count) {
    if (NET_WAY_KIND(call->way) == WAY_LOSS) {
        datagram_lose(net, call, watched_socket(net, call, &watches[NET_WAY_AMOUNT(call->way)]));
        return true;
    }
    for (size_t i = 0; i < count && NET_WAY_KIND(call->way) == WAY_USUAL; i++) {
        Socket *socket = watched_socket(net, call, &watches[i]);
        if (socket && socket->held && !socket->queue) {
            peers_release(net, call, socket);
            return true;
        }
    }
    return false;
}

static void check_watched(const Net *net, NetCall *call, const Socket *socket, const Watch *watch) {
    if (socket && (socket->kind == KIND_EPOLL || socket->kind == KIND_CONSOLE) &&
        watch->events & POLLIN) {
        call->fault = NET_UNMODELLED;
    } else if (!socket && watch->descriptor >= 0 && watch->descriptor < NET_DESCRIPTORS &&
               net->state->descriptors[call->process][watch->descriptor] == WAS_CLOSED) {
        call->fault = NET_CLOSED;
        call->descriptor = watch->descriptor;
    }
}

// Leaves in `data` a Watch for each descriptor, or for epoll for each that is ready.
void apply_wait(Net *net, NetCall *call) {
    Watch watches[MOST_WATCHED];
    Watch results[MOST_WATCHED];
    size_t count = wait_list(net, call, watches);
    size_t listed = 0;
    bool is_epoll = call->function == NET_epoll_wait;
    if (meet_faults(net, call, watches, count)) {
        call->is_done = false;
        return;
    }
    for (size_t i = 0; i < count && (!is_epoll || call->result < call->size); i++) {
        Watch *watch = &watches[i];
        Socket *socket = watched_socket(net, call, watch);
        uint32_t events = events_of(net, call, watch);
        events &= call->way == NET_WAY(WAY_LATE, i) ? POLLOUT : ~0U;
        check_watched(net, call, socket, watch);
        if (socket && events & POLLIN && (socket->peer || socket->kind == KIND_DATAGRAM)) {
            socket->flags |= IS_PROMISED;
        }
        if (events || !is_epoll) {
            results[listed++] = (Watch){watch->data, watch->descriptor, events};
        }
        watch->spent |= events && watch->events & EPOLLONESHOT ? ~0U
                        : watch->events & EPOLLET              ? events
                                                               : 0;
        call->result += events != 0;
    }
    if (is_epoll) {
        socket_at(net, call->process, call->descriptor)->queue =
            net->host->keep(watches, count * sizeof *watches);
    }
    call->data = net->host->keep(results, listed * sizeof *results);
    call->has_waited = !call->result;
    call->traffic = call->result || !count ? TRAFFIC_NONE : TRAFFIC_OWN;
}

void apply_epoll_control(Net *net, NetCall *call, Socket *set) {
    Watch wanted = {0};
    Watch watches[MOST_WATCHED];
    kept_copy(net, call->data, &wanted);
    const Socket *socket = socket_at(net, call->process, wanted.descriptor);
    check_watched(net, call, socket, &wanted);
    if (set->kind != KIND_EPOLL || !socket || socket->kind == KIND_CONSOLE) {
        call_fails(call, set->kind != KIND_EPOLL ? EINVAL : socket ? EPERM : EBADF);
        return;
    }
    net_note(net, KEY_LIFE, socket->serial, TOUCH_READ);
    size_t count = list_of(net, set->queue, watches);
    size_t place = 0;
    while (place < count && watches[place].descriptor != wanted.descriptor) {
        place++;
    }
    int operation = (int)call->arguments[1];
    if ((operation == EPOLL_CTL_ADD) != (place == count)) {
        call_fails(call, place == count ? ENOENT : EEXIST);
        return;
    }
    wanted.slot = socket_slot(net, socket);
    watches[place] = wanted;
    count += operation == EPOLL_CTL_ADD;
    if (operation == EPOLL_CTL_DEL) {
        memmove(watches + place, watches + place + 1, (--count - place) * sizeof *watches);
    }
    set->queue = net->host->keep(watches, count * sizeof *watches);
}

// The watch goes to the end, since Linux reports in the order in which descriptors became ready.
void watches_renew(Net *net, const Socket *socket, bool is_gone) {
    each_socket(set, net) {
        Watch watches[MOST_WATCHED];
        size_t count = set->kind == KIND_EPOLL ? list_of(net, set->queue, watches) : 0;
        for (size_t i = count; i--;) {
            Watch watch = watches[i];
            if (watch.slot != socket_slot(net, socket)) {
                continue;
            }
            memmove(watches + i, watches + i + 1, (count - i - 1) * sizeof watch);
            watch.spent = watch.spent == ~0U ? ~0U : 0;
            watches[count - 1] = watch;
            count -= is_gone;
            set->queue = net->host->keep(watches, count * sizeof watch);
        }
    }
}
