// Between a call and the program's memory: its arguments as POSIX lays them out, and its results.
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/uio.h>

#include "net_inner.h"

enum {
    MOST_VECTORS = 1024,
    SECONDS = 1000 * MILLISECONDS,
};

#define FETCH(net, address, variable) \
    memcpy(&(variable), (net)->host->view((address), sizeof(variable), false), sizeof(variable))
#define STORE(net, address, variable) \
    (net)->host->put((address), &(variable), sizeof(variable), false)

// Where the bytes of a call lie, and the address that they go to or came from.
typedef struct {
    int64_t vectors, count; // Or, if `count` is negative, one buffer.
    int64_t size;
    int64_t name, name_size;
} Layout;

static bool has_message(const NetCall *call) {
    return call->function == NET_sendmsg || call->function == NET_recvmsg;
}

static Layout layout_of(const Net *net, const NetCall *call) {
    const int64_t *argument = call->arguments;
    if (has_message(call)) {
        struct msghdr message;
        FETCH(net, argument[1], message);
        return (Layout){(int64_t)message.msg_iov, (int64_t)(message.msg_iovlen & INT32_MAX), 0,
                        (int64_t)message.msg_name,
                        call->function == NET_sendmsg
                            ? message.msg_namelen
                            : argument[1] + (int64_t)offsetof(struct msghdr, msg_namelen)};
    }
    if (call->function == NET_readv || call->function == NET_writev) {
        return (Layout){argument[1], argument[2] & INT32_MAX};
    }
    bool is_named = call->function == NET_sendto || call->function == NET_recvfrom;
    return (Layout){argument[1], -1, argument[2], is_named ? argument[4] : 0, argument[5]};
}

static size_t buffer_count(const Layout *layout) {
    return layout->count < 0              ? 1
           : layout->count < MOST_VECTORS ? (size_t)layout->count
                                          : MOST_VECTORS;
}

static int64_t buffer_at(const Net *net, const Layout *layout, size_t index, size_t *size) {
    struct iovec vector = {NULL, (size_t)layout->size};
    if (layout->count >= 0) {
        FETCH(net, layout->vectors + (int64_t)(index * sizeof vector), vector);
    }
    *size = vector.iov_len < INT32_MAX ? vector.iov_len : INT32_MAX;
    return layout->count < 0 ? layout->vectors : (int64_t)vector.iov_base;
}

static void read_address(const Net *net, NetCall *call, int64_t place, socklen_t size) {
    Address address = address_of(net, 0);
    size = size < sizeof address.local ? size : sizeof address.local;
    if (size >= sizeof address.any.sa_family) {
        memcpy(&address, net->host->view(place, size, true), size);
    }
    unsigned family = address.any.sa_family;
    if (size < (family == AF_INET6  ? sizeof address.six
                : family == AF_INET ? sizeof address.four
                                    : 3)) {
        call_fails(call, EINVAL);
    } else {
        call->address = address_keep(net, &address, size);
    }
}

static void read_transfer(const Net *net, NetCall *call, bool sends) {
    Layout layout = layout_of(net, call);
    bool is_plain = call->function == NET_read || call->function == NET_write ||
                    (layout.count >= 0 && !has_message(call));
    call->operation = sends ? OPERATION_SEND : OPERATION_RECEIVE;
    call->flags = is_plain ? 0 : (int)call->arguments[has_message(call) ? 2 : 3];
    call->fault = call->flags & (MSG_OOB | MSG_ERRQUEUE) ? NET_UNMODELLED : NET_FINE;
    if (call->function == NET_sendmsg) {
        struct msghdr message;
        FETCH(net, call->arguments[1], message);
        call->fault = message.msg_controllen ? NET_UNMODELLED : call->fault;
    }
    if (sends && layout.name) {
        read_address(net, call, layout.name, (socklen_t)layout.name_size);
    }
    // A view of a payload may let other threads run, so none comes between two uses of the scratch.
    for (size_t i = 0; i < buffer_count(&layout) && !call->fault; i++) {
        size_t size = 0;
        int64_t buffer = buffer_at(net, &layout, i, &size);
        call->size += (int64_t)size;
        if (sends && call->size > NET_LONGEST_DATA) {
            call->fault = NET_NO_ROOM;
        } else if (sends && size) {
            const void *bytes = net->host->view(buffer, size, true);
            memcpy(net_scratch + kept_copy(net, call->data, net_scratch), bytes, size);
            call->data = net->host->keep(net_scratch, (size_t)call->size);
        }
    }
}

static int64_t from_milliseconds(int64_t argument) {
    return (int)argument < 0 ? -1 : (int64_t)(int)argument * MILLISECONDS;
}

static void read_polled(const Net *net, NetCall *call) {
    Watch watches[MOST_WATCHED];
    size_t count = 0;
    for (size_t i = 0; i < (size_t)call->arguments[1] && !call->fault; i++) {
        struct pollfd polled;
        FETCH(net, call->arguments[0] + (int64_t)(i * sizeof polled), polled);
        if (polled.fd >= 0 && count == MOST_WATCHED) {
            call->fault = NET_NO_ROOM;
        } else if (polled.fd >= 0) {
            watches[count++] = (Watch){i, polled.fd, (uint16_t)polled.events};
        }
    }
    call->data = net->host->keep(watches, count * sizeof *watches);
    call->timeout = from_milliseconds(call->arguments[2]);
}

static const uint32_t selected_events[] = {POLLIN, POLLOUT, POLLPRI};

static void read_selected(const Net *net, NetCall *call) {
    Watch watches[MOST_WATCHED];
    fd_set sets[3];
    size_t count = 0;
    memset(sets, 0, sizeof sets);
    for (int set = 0; set < 3; set++) {
        if (call->arguments[set + 1]) {
            FETCH(net, call->arguments[set + 1], sets[set]);
        }
    }
    for (int descriptor = 0; descriptor < (int)call->arguments[0] && descriptor < NET_DESCRIPTORS;
         descriptor++) {
        watches[count] = (Watch){.descriptor = descriptor};
        for (int set = 0; set < 3; set++) {
            watches[count].events |= FD_ISSET(descriptor, &sets[set]) ? selected_events[set] : 0;
        }
        count += watches[count].events != 0;
    }
    call->data = net->host->keep(watches, count * sizeof *watches);
    if (call->arguments[4]) {
        struct timeval time;
        FETCH(net, call->arguments[4], time);
        call->timeout = (time.tv_sec & INT32_MAX) * SECONDS + (time.tv_usec & INT32_MAX) * 1000;
    }
}

static void read_control(const Net *net, NetCall *call) {
    const int64_t *argument = call->arguments;
    call->operation = OPERATION_CONTROL;
    if (call->function == NET_ioctl && argument[1] == FIONBIO) {
        FETCH(net, argument[2], call->flags);
    } else if (call->function == NET_setsockopt && (socklen_t)argument[4]) {
        struct timeval value = {0};
        size_t size = (socklen_t)argument[4] < sizeof value ? (socklen_t)argument[4] : sizeof value;
        memcpy(&value, net->host->view(argument[3], size, false), size);
        call->data = net->host->keep(&value, sizeof value);
    } else if (call->function == NET_epoll_ctl) {
        struct epoll_event event = {0};
        if ((int)argument[1] != EPOLL_CTL_DEL) {
            FETCH(net, argument[3], event);
        }
        call->data = net->host->keep(&(Watch){event.data.u64, (int)argument[2], event.events},
                                     sizeof(Watch));
    }
}

static int64_t read_length(const Net *net, int64_t place) {
    struct timespec time = {-1};
    if (place) {
        FETCH(net, place, time);
    }
    return time.tv_sec < 0 ? -1 : (time.tv_sec & INT32_MAX) * SECONDS + (time.tv_nsec & INT32_MAX);
}

static NetCall prepare_plain(const Net *net, NetFunction function, unsigned process,
                             const int64_t arguments[6]) {
    NetCall call = {.timeout = -1,
                    .descriptor = function >= NET_bind ? (int)arguments[0] : -1,
                    .function = (uint8_t)function,
                    .process = (uint8_t)process};
    memcpy(call.arguments, arguments, sizeof call.arguments);
    if (function < NET_poll) {
        call.flags = function == NET_pipe || function > NET_eventfd ? 0 : (int)arguments[1];
    } else if (function <= NET_select) {
        call.operation = OPERATION_WAIT;
        (function == NET_poll ? read_polled : read_selected)(net, &call);
    } else if (function == NET_epoll_wait) {
        call.operation = OPERATION_WAIT;
        call.size = (int)arguments[2];
        call.timeout = from_milliseconds(arguments[3]);
    } else if (function == NET_bind || function == NET_connect) {
        call.operation = function == NET_bind ? OPERATION_BIND : OPERATION_CONNECT;
        read_address(net, &call, arguments[1], (socklen_t)arguments[2]);
    } else if (function <= NET_accept4) {
        call.operation = function == NET_listen ? OPERATION_LISTEN : OPERATION_ACCEPT;
        call.flags = function == NET_accept4 ? (int)arguments[3] : 0;
    } else if (function <= NET_readv) {
        read_transfer(net, &call, function < NET_recv);
    } else if (function <= NET_close) {
        call.operation = function == NET_close ? OPERATION_CLOSE : OPERATION_SHUTDOWN;
    } else {
        read_control(net, &call);
    }
    return call;
}

// For an address or an option, whose room the program gives at `size_place`.
static void write_sized(const Net *net, Kept value, int64_t place, int64_t size_place) {
    if (place && size_place) {
        Address bytes;
        socklen_t room = 0;
        socklen_t size = (socklen_t)kept_copy(net, value, &bytes);
        FETCH(net, size_place, room);
        net->host->put(place, &bytes, size < room ? size : room, true);
        STORE(net, size_place, size);
    }
}

static void write_received(const Net *net, const NetCall *call) {
    Layout layout = layout_of(net, call);
    size_t total = kept_size(net, call->data);
    for (size_t i = 0, done = 0; i < buffer_count(&layout) && done < total; i++) {
        size_t size = 0;
        int64_t buffer = buffer_at(net, &layout, i, &size);
        size = size < total - done ? size : total - done;
        net->host->put(buffer, (const uint8_t *)net->host->bytes(call->data, &total) + done, size,
                       true);
        done += size;
    }
    write_sized(net, call->address, layout.name, layout.name_size);
    if (has_message(call)) {
        int flags = call->is_truncated ? MSG_TRUNC : 0;
        size_t no_control = 0;
        STORE(net, call->arguments[1] + (int64_t)offsetof(struct msghdr, msg_flags), flags);
        STORE(net, call->arguments[1] + (int64_t)offsetof(struct msghdr, msg_controllen),
              no_control);
    }
}

static int64_t write_selected(const Net *net, const NetCall *call, const Watch *watches,
                              size_t count) {
    int64_t ready = 0;
    for (int set = 0; set < 3; set++) {
        fd_set bits;
        memset(&bits, 0, sizeof bits);
        for (size_t i = 0; i < count; i++) {
            if (watches[i].events & selected_events[set]) {
                FD_SET(watches[i].descriptor, &bits);
                ready++;
            }
        }
        if (call->arguments[set + 1]) {
            STORE(net, call->arguments[set + 1], bits);
        }
    }
    struct timeval none = {0};
    if (call->arguments[4] && !ready) {
        STORE(net, call->arguments[4], none);
    }
    return ready;
}

static int64_t write_waited(const Net *net, const NetCall *call) {
    Watch watches[MOST_WATCHED];
    size_t count = kept_copy(net, call->data, watches) / sizeof *watches;
    if (call->function == NET_select) {
        return write_selected(net, call, watches, count);
    }
    for (size_t i = 0; call->function == NET_epoll_wait && i < count; i++) {
        struct epoll_event event = {watches[i].events, {.u64 = watches[i].data}};
        STORE(net, call->arguments[1] + (int64_t)(i * sizeof event), event);
    }
    for (size_t i = 0, next = 0; call->function == NET_poll && i < (size_t)call->arguments[1];
         i++) {
        short events =
            (short)(next < count && watches[next].data == i ? watches[next++].events : 0);
        STORE(net,
              call->arguments[0] +
                  (int64_t)(i * sizeof(struct pollfd) + offsetof(struct pollfd, revents)),
              events);
    }
    return call->result;
}

// No signal arrives, so a mask changes nothing.
NetCall net_prepare(const Net *net, NetFunction function, unsigned process,
                    const int64_t arguments[6]) {
    const int64_t *given = arguments;
    NetCall call;
    if (function == NET_ppoll || function == NET_pause) {
        call =
            prepare_plain(net, NET_poll, process, function == NET_pause ? (int64_t[6]){0} : given);
        call.timeout = function == NET_pause ? -1 : read_length(net, given[2]);
    } else if (function == NET_pselect) {
        call = prepare_plain(net, NET_select, process,
                             (int64_t[6]){given[0], given[1], given[2], given[3]});
        call.timeout = read_length(net, given[4]);
    } else if (function == NET_eventfd_read) {
        call = prepare_plain(net, NET_read, process,
                             (int64_t[6]){given[0], given[1], sizeof(uint64_t)});
    } else if (function == NET_eventfd_write) {
        call = prepare_plain(net, NET_write, process, (int64_t[6]){given[0]});
        call.size = sizeof(uint64_t);
        call.data = net->host->keep(&given[1], sizeof(uint64_t));
    } else {
        call = prepare_plain(net, function == NET_epoll_pwait ? NET_epoll_wait : function, process,
                             given);
    }
    call.variant = (uint8_t)function;
    return call;
}

int64_t net_finish(const Net *net, const NetCall *call) {
    const int64_t *argument = call->arguments;
    if (call->error) {
        return -1;
    }
    if (call->operation == OPERATION_WAIT) {
        return write_waited(net, call);
    }
    if (call->operation == OPERATION_RECEIVE) {
        write_received(net, call);
    } else if (call->operation == OPERATION_ACCEPT || call->function == NET_getsockname ||
               call->function == NET_getpeername) {
        write_sized(net, call->address, argument[1], argument[2]);
    } else if (call->function == NET_getsockopt) {
        write_sized(net, call->data, argument[3], argument[4]);
    } else if (call->data && (call->operation == OPERATION_OPEN || call->function == NET_ioctl)) {
        int numbers[2];
        size_t size = kept_copy(net, call->data, numbers);
        net->host->put(argument[call->function == NET_socketpair ? 3
                                : call->function == NET_ioctl    ? 2
                                                                 : 0],
                       numbers, size, false);
    }
    return call->variant >= NET_eventfd_read ? 0 : call->result;
}
