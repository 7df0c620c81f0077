/* What happens at the end of each step for a formula, or for liveness.
 *
 * Only fair cycles count: a thread that can go on again and again does so in the end. SPIN's weak
 * fairness would starve the waiter of a busy lock, and overlook a thread that stutters. So at any
 * step the search may begin to watch. From then on `_turn` goes round the threads, stopping at each
 * that is owed a step until it has taken one, and `_lap` is true each time that it comes round. */

#ifndef CHECKS_CYCLES

#define may_time_out true
#define may_give_up true
inline finish_step(finished_site) { observe(finished_site) }
inline note_failure(failed_site) { tell(DID_FAIL, failed_site, 0) }
inline note_work() { skip }

#else

bit _is_watching, _is_spoiled;
byte _turn;
int _owed, _ready;

/* Where some threads loop for ever by design, a cycle is at fault only if one thread, the victim,
 * gets nowhere in it. */
byte _victim;
bit _victim_moved, _victim_failed, _victim_worked;

/* In a cycle, a wait times out once a lap, and a lock is given up only if nothing else can move. */
#define may_time_out (!_is_watching || _turn == _me || _ready == 0)
#define may_give_up (!_is_watching || _ready == 0)

#define is_victim (_is_watching && _victim == _me)

inline note_work() {
    _victim_worked = _victim_worked || is_victim
}

inline note_failure(failed_site) {
    tell(DID_FAIL, failed_site, 0);
    _victim_failed = _victim_failed || is_victim
}

#define other _thread[_other]
#define awaits_lock(who) (_thread[who].awaits == AWAIT_LOCK || _thread[who].awaits == AWAIT_READ_LOCK)
#ifdef USES_NETWORK
#define other_is_ready (other.awaits == AWAIT_NETWORK -> other.is_ready : other_can_synchronise)
#else
#define other_is_ready other_can_synchronise
#endif
#define other_can_synchronise \
    (other.awaits == AWAIT_LOCK -> can_lock_as(_other, other.object) : \
    (other.awaits == AWAIT_READ_LOCK -> can_read_as(_other, other.object) : \
    (other.awaits == AWAIT_SIGNAL || other.awaits == AWAIT_BARRIER -> other.is_signalled : \
    (other.awaits == AWAIT_POST -> can_take(other.object) : \
    (other.awaits == AWAIT_ONCE -> can_pass(other.object) : \
    (other.awaits == AWAIT_JOIN -> _thread[other.object].state != LIVE : 1))))))

/* Any other thread that waits for a signal may just be an idle worker. */
#define is_kept_waiting(who) \
    (awaits_lock(who) || (who) == 0 && _thread[0].awaits >= AWAIT_SIGNAL && _thread[0].awaits <= AWAIT_BARRIER)

#ifdef HAS_VICTIM
#define lap_counts \
    (_victim_moved && (_victim_failed || !_victim_worked) || !_victim_moved && is_kept_waiting(_victim))
#define VICTIMS _threads
#else
#define lap_counts true
#define VICTIMS 1
#endif

inline maybe_watch() {
    if
    :: skip
    :: !_is_watching ->
        _is_watching = 1;
        do
        :: break
        :: _victim + 1 < VICTIMS -> _victim++
        od
    fi;
    skip
}

inline pass_turn() {
    do
    :: _turn < _threads && !(_owed & 1 << _turn) -> _turn++
    :: else -> break
    od;
    _other = 0
}

inline keep_watch() {
    _ready = 0;
    _other = 0;
    _owed = _owed & ~(1 << _me);
    do
    :: _other < _threads ->
        if
        :: other.state == LIVE && other_is_ready -> _ready = _ready | 1 << _other
        :: else -> _owed = _owed | other.is_timed << _other
        fi;
        _other++
    :: else -> break
    od;
    _owed = _owed | _ready;
    _victim_moved = _victim_moved || is_victim;
    _turn = (_turn == _me -> _turn + 1 : _turn);
    pass_turn();
    _lap = _turn >= _threads && lap_counts && !_is_spoiled && _live > 0;
    if
    :: _turn >= _threads ->
        _turn = 0;
        _victim_moved = 0;
        _victim_failed = 0;
        _victim_worked = 0
    :: else
    fi
}

inline finish_step(finished_site) {
    observe(finished_site);
    if
    :: _is_watching -> keep_watch()
    :: else
    fi;
#ifdef CHECKS_FORMULA
    /* A run that has ended stays as it is for ever. */
    _lap = (_lap || _live == 0) && !_is_over
#else
    _lap = _lap && !_is_over
#endif
}

#endif

#if defined(CHECKS_CYCLES) && !defined(CHECKS_FORMULA)
/* A cycle that draws random numbers or reads the clock is not bound to repeat. */
#define note_chance() _is_spoiled = _is_spoiled || _is_watching
#define serve(served_site) tell(DID_SERVE, served_site, 0); _is_spoiled = _is_spoiled || is_victim
#else
#define note_chance() skip
#define serve(served_site) skip
#endif
