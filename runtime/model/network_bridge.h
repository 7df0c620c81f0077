// The segments of network.pml, which join Promela's threads to runtime/net.
#pragma once

#include "network.h"

enum {
    LONGEST_HURRY = 100 // Steps in a row that no other thread may come between.
};

static void print_once(int news, int site) {
    static unsigned char is_printed[SITE_COUNT];
    if (!(is_printed[site] & 1 << news)) {
        is_printed[site] |= 1 << news;
        printf("@traffic %d %d\n", news, site);
    }
}

static void set_readiness(Net *net, struct Thread *thread) {
    NetCall call = model_call_of(thread->call).call;
    NetReadiness readiness = net_readiness(net, &call);
    thread->is_ready = readiness == NET_READY;
    thread->is_timed = readiness == NET_TIMED;
}

// A call that commutes with all others loses nothing by going first.
static void refresh_waiters(Net *net) {
    now._urgent = 0;
    for (int i = now._threads; i--;) {
        struct Thread *thread = &now._thread[i];
        if (thread->awaits == AWAIT_NETWORK) {
            set_readiness(net, thread);
            if (thread->is_ready && !model_settings.is_visible[thread->site] &&
                now._hurry < LONGEST_HURRY) {
                now._urgent = (uchar)(i + 1);
            }
        }
    }
}

static void look_at_own_call(void) {
    ModelCall own = model_call_of(now._thread[_actor].call);
    Net *net = model_net_load((int)own.site);
    net_touch(net, &own.call);
    set_readiness(net, &now._thread[_actor]);
}

static void count_ways(void) {
    uint32_t ways[NET_MOST_WAYS];
    ModelCall own = model_call_of(now._thread[_actor].call);
    now._thread[_actor].ways = (short)net_ways(model_net_load((int)own.site), &own.call, ways);
}

static void judge_call(const ModelCall *done) {
    static const int faults[] = {
        [NET_CLOSED] = MODEL_CLOSED,         [NET_BROKEN_PIPE] = MODEL_BROKEN_PIPE,
        [NET_UNMODELLED] = LIMIT_UNMODELLED, [NET_NO_ROOM] = LIMIT_NETWORK,
        [NET_UNANSWERED] = LIMIT_PEER,
    };
    const NetCall *call = &done->call;
    // An exported model has only the answers that heddle needed.
    if (call->fault == NET_UNANSWERED && model_net_settings.has_peers &&
        !getenv(NET_SERVICE_VARIABLE)) {
        cut_path_in_c();
    } else if (call->fault) {
        model_fail(faults[call->fault], (int)done->site);
    } else if (call->function == NET_connect && call->traffic) {
        print_once(call->traffic == TRAFFIC_OUT ? NEWS_CONNECTED : NEWS_REFUSED, (int)done->site);
    } else if (call->traffic == TRAFFIC_IN && call->result > 0) {
        print_once(call->function == NET_accept || call->function == NET_accept4 ? NEWS_ACCEPTED
                                                                                 : NEWS_FED,
                   (int)done->site);
    }
}

static void tell_call(const Net *net, const ModelCall *done) {
    const NetCall *call = &done->call;
    char text[NET_DESCRIPTION_SIZE];
    net_describe(net, call, text);
    Printf("@ %d %d %d %d\n", DID_FARE, _actor, (int)done->site, (int)call->way);
    if (!call->fault) {
        Printf("@ %d %d %d %d\t%s\n", DID_NETWORK, _actor, (int)done->site,
               call->traffic | call->peer << TRAFFIC_PEER_SHIFT |
                   call->channel << TRAFFIC_CHANNEL_SHIFT,
               text);
    }
}

static void apply_way(void) {
    struct Thread *own = &now._thread[_actor];
    uint32_t ways[NET_MOST_WAYS];
    ModelCall waiting = model_call_of(own->call);
    ModelCall done = waiting;
    Net *net = model_net_load((int)done.site);
    net_ways(net, &done.call, ways);
    net_apply(net, &done.call, ways[own->ways]);
    if (done.call.fault == NET_BROKEN_PIPE && SURVIVORS_OF_SIGPIPE >> own->process & 1) {
        done.call.fault = NET_FINE;
    }
    _has_ended |= done.call.has_waited; // To poll for new work is as good as to wait for it.
    own->ways = 0;
    if (model_actor.is_logging) {
        tell_call(net, &done);
    }
    judge_call(&done);
    own->is_ready = done.call.is_done;
    own->is_timed = done.call.has_waited;
    own->call = model_call_keep(done.call.is_done ? &done : &waiting);
#ifdef READS_CLOCK
    model_sleep(done.call.has_waited ? done.call.timeout : 0);
#endif
    model_net_store();
    refresh_waiters(net);
}

static void settle_own_process(void) {
    Net *net = model_net_load(0);
    net_settle(net, now._thread[_actor].process);
    model_net_store();
    refresh_waiters(net);
}

static void close_own_process(void) {
    Net *net = model_net_load(0);
    net_end_process(net, now._thread[_actor].process);
    model_net_store();
    refresh_waiters(net);
}

enum {
    ENDS_IN_SUCCESS = 1,
    ENDS_WITH_MAIN_STUCK = 2,
};

static void note_ending(const Net *net, unsigned ending) {
    static unsigned endings;
    endings |= net->state->faults ? 0 : ending;
    if (endings == (ENDS_IN_SUCCESS | ENDS_WITH_MAIN_STUCK) && !net->settings.must_end) {
        model_refute(GUESS_ENDLESS, 0);
    }
}

static void note_success(void) {
    note_ending(model_net_load(0), ENDS_IN_SUCCESS);
}

static int is_companion(int thread) {
    return now._thread[thread].state == LIVE &&
           now._thread[thread].process == now._thread[_actor].process;
}

static void end_own_process(void) {
    uchar process = now._thread[_actor].process;
    for (int i = 0; i < now._threads; i++) {
        if (is_companion(i)) {
            struct Thread *thread = &now._thread[i];
            memset(thread, 0, sizeof *thread);
            thread->state = ENDED;
            thread->process = process;
            now._live--;
        }
    }
    close_own_process();
}

static void leave_own_process(void) {
    for (int i = 0; i < now._threads; i++) {
        if (i != _actor && is_companion(i)) {
            return;
        }
    }
    close_own_process();
}

// No thread can go on. The path is over if all are idle, and goes on if a connection that was
// waiting for a listener can now be refused.
static void judge_standstill(void) {
    static NetWaiter waiters[THREAD_ROOM];
    static NetCall calls[THREAD_ROOM];
    int places[THREAD_ROOM];
    size_t count = 0;
    Net *net = model_net_load(0);
    for (int i = 0; i < now._threads; i++) {
        places[i] = now._thread[i].state == LIVE ? (int)count++ : -1;
    }
    for (int i = 0; i < now._threads; i++) {
        const struct Thread *thread = &now._thread[i];
        int wants_lock = thread->awaits == AWAIT_LOCK || thread->awaits == AWAIT_READ_LOCK;
        int owner = wants_lock ? now._sync[thread->object].owner : 0;
        if (places[i] < 0) {
            continue;
        }
        waiters[places[i]] = (NetWaiter){NULL,       thread->process,
                                         wants_lock, owner ? places[owner - 1] : -1,
                                         i == 0,     thread->awaits == AWAIT_JOIN};
        if (thread->awaits == AWAIT_NETWORK) {
            calls[i] = model_call_of(thread->call).call;
            waiters[places[i]].call = &calls[i];
        }
        if (thread->awaits == AWAIT_NETWORK && net_readiness(net, &calls[i]) == NET_PATIENT) {
            net->state->settled = UINT16_MAX;
            model_net_store();
            refresh_waiters(net);
            now._is_unstuck = 1;
            return;
        }
    }
    now._is_over = net_find_idle(net, waiters, count);
    _has_ended |= now._is_over;
    if (now._is_over && places[0] >= 0 && !waiters[0].call) {
        note_ending(net, ENDS_WITH_MAIN_STUCK);
    }
#ifdef CHECKS_FORMULA
    now._is_unstuck = now._is_over; // As a run that has ended, it stays as it is for ever.
#ifdef CHECKS_CYCLES
    now._lap = now._is_over;
#endif
#endif
    for (int i = 0; i < now._threads; i++) {
        if (places[i] >= 0 && waiters[places[i]].is_idle) {
            Printf("@ %d %d 0 0\n", DID_IDLE, i);
        }
        if (now._is_over && now._thread[i].awaits == AWAIT_NETWORK) {
            print_once(calls[i].function >= NET_recv && calls[i].function <= NET_readv &&
                               waiters[places[i]].awaits_peer
                           ? NEWS_SILENT
                           : NEWS_IDLE,
                       now._thread[i].site);
        }
    }
}
