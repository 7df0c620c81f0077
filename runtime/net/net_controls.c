// Opening descriptors, and the calls that only set or ask about one.
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/time.h>

#include "net_inner.h"

enum {
    TYPE_BITS = 0xF,
    BUFFER_SIZE = 1 << 16,
};

static unsigned kind_to_open(const NetCall *call, unsigned *family) {
    if (call->function == NET_socket || call->function == NET_socketpair) {
        int type = (int)call->arguments[1] & TYPE_BITS;
        *family = (unsigned)call->arguments[0];
        bool is_known = *family == AF_UNIX || (call->function == NET_socket &&
                                               (*family == AF_INET || *family == AF_INET6));
        return !is_known             ? KIND_FREE
               : type == SOCK_STREAM ? KIND_STREAM
               : type == SOCK_DGRAM  ? KIND_DATAGRAM
                                     : KIND_FREE;
    }
    return call->function == NET_eventfd                               ? KIND_COUNTER
           : call->function == NET_pipe || call->function == NET_pipe2 ? KIND_STREAM
                                                                       : KIND_EPOLL;
}

void apply_open(Net *net, NetCall *call) {
    unsigned family = AF_UNSPEC;
    unsigned kind = kind_to_open(call, &family);
    bool is_pipe = kind == KIND_STREAM && !family;
    int count = is_pipe || call->function == NET_socketpair ? 2 : 1;
    Socket *ends[2];
    int descriptors[2];
    call->fault = kind == KIND_FREE ? NET_UNMODELLED : NET_FINE;
    for (int i = 0; i < count; i++) {
        if (call->fault || !(ends[i] = socket_create(net, call, kind, family))) {
            return;
        }
        ends[i]->flags = (call->flags & O_NONBLOCK ? IS_NONBLOCKING : 0) |
                         (is_pipe ? IS_PIPE | (i ? IS_WRITE_END : 0) : 0);
        socket_open(net, call, ends[i], 0);
        descriptors[i] = (int)call->result;
    }
    if (count == 2) {
        socket_pair(net, ends[0], ends[1]);
        call->data = net->host->keep(descriptors, sizeof descriptors);
        call->result = 0;
    } else if (kind == KIND_COUNTER) {
        ends[0]->counter = (uint32_t)call->arguments[0];
        ends[0]->flags |= call->flags & EFD_SEMAPHORE ? IS_SEMAPHORE : 0;
    }
}

static void set_flag(Socket *socket, uint32_t flag, bool is_on) {
    if (socket->kind != KIND_CONSOLE) {
        socket->flags = is_on ? socket->flags | flag : socket->flags & ~flag;
    }
}

static void give_number(const Net *net, NetCall *call, int number) {
    call->data = net->host->keep(&number, sizeof number);
}

static void duplicate(Net *net, NetCall *call, const Socket *socket, int least) {
    if (socket->kind == KIND_CONSOLE) {
        call->fault = NET_UNMODELLED;
        return;
    }
    if (call->function == NET_dup2 && least == call->descriptor) {
        call->result = least;
        return;
    }
    if (call->function == NET_dup2 && socket_at(net, call->process, least)) {
        descriptor_close(net, call, least);
    }
    socket_open(net, call, socket, least);
}

static void control_file(Net *net, NetCall *call, Socket *socket) {
    int command = (int)call->arguments[1];
    if (command == F_GETFL) {
        call->result = O_RDWR | (socket->flags & IS_NONBLOCKING ? O_NONBLOCK : 0);
    } else if (command == F_SETFL) {
        set_flag(socket, IS_NONBLOCKING, call->arguments[2] & O_NONBLOCK);
    } else if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) {
        duplicate(net, call, socket, (int)call->arguments[2]);
    } else if (command != F_GETFD && command != F_SETFD) {
        call->fault = NET_UNMODELLED;
    }
}

static void control_device(Net *net, NetCall *call, Socket *socket) {
    if (call->arguments[1] == FIONBIO) {
        set_flag(socket, IS_NONBLOCKING, call->flags);
    } else if (call->arguments[1] == FIONREAD && socket->kind == KIND_STREAM) {
        net_note(net, KEY_LEVEL, socket->serial, TOUCH_READ);
        net_note(net, KEY_INPUT, socket->serial, TOUCH_READ);
        socket->known = NET_WAY_KIND(call->way) == WAY_SHORT
                            ? NET_WAY_AMOUNT(call->way)
                            : (uint32_t)socket_input_size(net, socket);
        socket->flags |= socket->known && socket->link ? IS_PROMISED : 0;
        give_number(net, call, (int)socket->known);
    } else {
        call->fault = NET_UNMODELLED;
    }
}

// The other options change nothing that the model shows.
static void set_option(const Net *net, NetCall *call, Socket *socket) {
    struct timeval value = {0};
    kept_copy(net, call->data, &value);
    call->data = 0;
    int level = (int)call->arguments[1];
    int option = (int)call->arguments[2];
    if (level == SOL_SOCKET && option == SO_RCVTIMEO) {
        socket->timeout = (uint32_t)value.tv_sec * 1000 + (uint32_t)(value.tv_usec + 999) / 1000;
    } else if (level == SOL_SOCKET && option == SO_LINGER) {
        struct linger linger;
        memcpy(&linger, &value, sizeof linger);
        set_flag(socket, IS_ABRUPT, linger.l_onoff && !linger.l_linger);
    } else if (level == SOL_SOCKET && option == SO_REUSEPORT) {
        set_flag(socket, IS_SHARING_PORT, (int)value.tv_sec);
    } else if (level == IPPROTO_IPV6 && option == IPV6_V6ONLY) {
        set_flag(socket, IS_IPV6_ONLY, (int)value.tv_sec);
    } else if (level == IPPROTO_IP && option == IP_ADD_MEMBERSHIP) {
        call->fault = NET_UNMODELLED;
    }
}

static void get_option(const Net *net, NetCall *call, Socket *socket) {
    int option = (int)call->arguments[1] == SOL_SOCKET ? (int)call->arguments[2] : 0;
    if (option == SO_ERROR) {
        give_number(net, call, socket->error);
        socket->error = 0;
    } else if (option == SO_TYPE) {
        give_number(net, call, socket->kind == KIND_DATAGRAM ? SOCK_DGRAM : SOCK_STREAM);
    } else if (option == SO_RCVBUF || option == SO_SNDBUF) {
        give_number(net, call, BUFFER_SIZE);
    } else {
        call->fault = NET_UNMODELLED;
    }
}

void apply_control(Net *net, NetCall *call, Socket *socket) {
    switch (call->function) {
    case NET_dup:
    case NET_dup2:
        duplicate(net, call, socket, call->function == NET_dup ? 0 : (int)call->arguments[1]);
        break;
    case NET_fcntl:
        control_file(net, call, socket);
        break;
    case NET_ioctl:
        control_device(net, call, socket);
        break;
    case NET_setsockopt:
        set_option(net, call, socket);
        break;
    case NET_getsockopt:
        get_option(net, call, socket);
        break;
    case NET_getsockname:
        call->address = socket->local ? socket->local : address_loopback(net, socket->family, 0);
        break;
    case NET_getpeername:
        call->address = socket->remote;
        if (!(socket->flags & IS_CONNECTED)) {
            call_fails(call, ENOTCONN);
        }
        break;
    default:
        apply_epoll_control(net, call, socket);
        call->data = 0;
    }
}
