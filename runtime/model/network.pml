/* Calls on sockets and pipes. runtime/net says whether a call can go on and in how many ways, and
 * does it. A call waits like any other operation, but is a step only if it may not commute. */

#define can_use_network (self.is_ready || self.is_timed && may_time_out)

inline look_at_call() { in_c(look_at_own_call) }

/* Tries each way that the call can go. One that must start again leaves `is_ready` false. */
inline make_call() {
    d_step { in_c(count_ways) };
    choose(self.ways);
    d_step {
        self.ways = _choice;
        _choice = 0;
        in_c(apply_way);
        if
        :: self.is_timed -> self.is_timed = 0; note_chance()
        :: else -> note_work()
        fi
    }
}

#define net_connect() make_call()
#define net_accept() make_call()
#define net_send() make_call()
#define net_receive() make_call()
#define net_wait() make_call()
#define net_close() make_call()
#define net_set_up() make_call()

/* Leaves the number of the process's first thread in `_status`. */
inline launch(launched_process) {
    _status = _threads;
    _thread[_status].state = LIVE;
    _thread[_status].process = launched_process;
    _threads++;
    _live++;
    _unjoined++;
    tell(DID_LAUNCH, 0, launched_process)
}

/* Its threads end where they stand, and its sockets are closed. The other processes go on. */
inline end_process(end_of_process_site) {
    tell(DID_EXIT, end_of_process_site, 1);
    in_c(end_own_process);
    finish_step(end_of_process_site);
    forget_scratch;
    tell(DID_PAUSE, end_of_process_site, 0);
    _has_ended = _has_ended || _live == 0;
    _is_over = _is_over || _live == 0
}
