// What a call did, in words.
#include <stdio.h>

#include "net_inner.h"
#include "net_quote.h"

static void describe_address(const Net *net, Kept kept, char text[NET_QUOTATION_SIZE]) {
    Address address = address_of(net, kept);
    if (address.any.sa_family == AF_UNIX) {
        net_quote(address.local.sun_path,
                  strnlen(address.local.sun_path + 1, sizeof address.local.sun_path - 1) + 1, text);
    } else {
        snprintf(text, NET_QUOTATION_SIZE, "port %u", address_port(&address));
    }
}

static const char *remark_on(const NetCall *call) {
    bool sends = call->operation == OPERATION_SEND;
    switch (NET_WAY_KIND(call->way)) {
    case WAY_SHORT:
        return sends ? ", a short write" : ", a short read";
    case WAY_LOSS:
        return ", which is lost";
    case WAY_DUP:
        return sends ? ", which arrives twice" : ", which will come again";
    case WAY_REORDER:
        return sends ? ", which is delayed" : ", out of order";
    default:
        return "";
    }
}

static const char *describe_failure(const NetCall *call) {
    switch (call->error) {
    case ECONNRESET:
        return "finds the connection reset";
    case EPIPE:
        return "writes to a broken connection";
    case ECONNREFUSED:
    case ENOENT:
        return "is refused";
    default:
        return "fails";
    }
}

void net_describe(const Net *net, const NetCall *call, char text[NET_DESCRIPTION_SIZE]) {
    static const char *const verbs[OPERATION_WAIT + 1] = {
        [OPERATION_BIND] = "binds ",
        [OPERATION_LISTEN] = "listens on ",
        [OPERATION_CONNECT] = "connects to ",
        [OPERATION_SEND] = "sends ",
        [OPERATION_RECEIVE] = "receives ",
        [OPERATION_ACCEPT] = "accepts descriptor ",
        [OPERATION_SHUTDOWN] = "shuts down descriptor ",
        [OPERATION_CLOSE] = "closes descriptor ",
    };
    char object[NET_QUOTATION_SIZE] = "";
    const char *verb = verbs[call->operation];
    const char *remark = "";
    if (!call->traffic || call->fault || !call->is_done) {
        verb = call->traffic && !call->fault ? "loses a datagram" : "";
    } else if (call->has_waited) {
        verb = call->timeout > 0 ? "times out" : "finds nothing yet";
    } else if (call->error && (call->error != EINPROGRESS || call->traffic != TRAFFIC_OUT)) {
        verb = describe_failure(call);
    } else if (call->operation == OPERATION_RECEIVE && !call->result && !call->address) {
        verb = "finds the end of the stream";
    } else if (call->operation == OPERATION_SEND || call->operation == OPERATION_RECEIVE) {
        size_t size = 0;
        const void *bytes = call->data ? net->host->bytes(call->data, &size) : "";
        net_quote(bytes, size, object);
        remark = remark_on(call);
    } else if (call->operation == OPERATION_ACCEPT || call->operation > OPERATION_RECEIVE) {
        snprintf(object, sizeof object, "%d",
                 call->operation == OPERATION_ACCEPT ? (int)call->result : call->descriptor);
    } else {
        describe_address(net, call->address, object);
    }
    snprintf(text, NET_DESCRIPTION_SIZE, "%s%s%s", verb ? verb : "", object, remark);
}
