/* Mutexes, reader-writer locks, condition variables, semaphores, barriers and `once`. Each is a
 * place in `_sync`, and an operation leaves its error number in `_status`. */

#define checks_relocks(lock) (_sync[lock].kind != 0)
#define can_lock_as(who, lock) \
    (_sync[lock].owner == 0 && _sync[lock].count == 0 || \
     _sync[lock].owner == (who) + 1 && checks_relocks(lock))
#define can_read_as(who, lock) (_sync[lock].owner == 0 || _sync[lock].owner == (who) + 1)
#define can_lock(lock) can_lock_as(_me, lock)
#define can_read(lock) can_read_as(_me, lock)
#define can_take(semaphore) (_sync[semaphore].count > 0)

#define wants_lock(who) \
    ((_thread[who].awaits == AWAIT_LOCK || _thread[who].awaits == AWAIT_READ_LOCK) && \
     !_thread[who].is_timed || _thread[who].awaits == AWAIT_SIGNAL && _thread[who].is_signalled)

#define ONCE_RUNNING 1
#define ONCE_DONE 2
#define can_pass(once) (_sync[once].kind != ONCE_RUNNING)

/* Replaces `_other`, a lock, by 1 + a thread that keeps others from it, or 0. Of its readers, it
 * takes this thread, or else one that waits too. */
inline find_keeper(wants_to_write) {
    _key = _other;
    _other = _sync[_key].owner;
    _rounds = (_other == 0 && wants_to_write -> _threads : 0);
    do
    :: _rounds > 0 ->
        _rounds--;
        _other = (_thread[_rounds].reading & bit_of(_key) && _other != _me + 1 &&
                  (_rounds == _me || wants_lock(_rounds) || _thread[_rounds].awaits == AWAIT_JOIN)
                  -> _rounds + 1 : _other)
    :: else -> break
    od;
    skip
}

/* Threads that wait for each other's locks, or ends, are stuck even if others still run. This
 * thread is about to wait for thread `_other` - 1. */
inline check_cycle(cycle_site) {
    _hops = 0;
    do
    :: _other != 0 && _other != _me + 1 && _hops < _threads ->
        _hops++;
        _is_news = _other - 1;
        if
        :: wants_lock(_is_news) ->
            _other = (_thread[_is_news].awaits == AWAIT_SIGNAL -> _thread[_is_news].mutex
                                                               : _thread[_is_news].object);
            find_keeper(_thread[_is_news].awaits != AWAIT_READ_LOCK)
        :: _thread[_is_news].awaits == AWAIT_JOIN && !can_join(_thread[_is_news].object) ||
           _thread[_is_news].awaits == AWAIT_JOIN && _thread[_is_news].object == _me ->
            _other = _thread[_is_news].object + 1
        :: else -> _other = 0
        fi
    :: else -> break
    od;
    require(_other != _me + 1, MODEL_DEADLOCK, cycle_site)
}

inline check_lock_cycle(wanted, is_free, is_for_writing, lock_cycle_site) {
    if
    :: is_free
    :: else ->
        _other = wanted;
        find_keeper(is_for_writing);
        check_cycle(lock_cycle_site)
    fi
}

inline check_join_cycle(join_cycle_site) {
    _other = (can_join(_object) -> 0 : _object + 1);
    check_cycle(join_cycle_site)
}

/* `when_busy` is the result of a try or a timeout that does not get the lock. */
inline lock(taken, when_busy, lock_site) {
    tell(DID_LOCK, lock_site, taken);
    if
    :: _sync[taken].owner == 0 && _sync[taken].count == 0 ->
        _sync[taken].owner = _me + 1;
        self.holds++;
        self.held = self.held | bit_of(taken)
    :: _sync[taken].owner == _me + 1 && _sync[taken].kind == RECURSIVE ->
        require(_sync[taken].count < 32767, LIMIT_COUNT, lock_site);
        _sync[taken].count++
    :: else ->
        _status = (can_lock(taken) && when_busy != ERROR_BUSY -> ERROR_DEADLOCK : when_busy);
        note_failure(lock_site)
    fi
}

inline lock_for_reading(shared, when_written, read_site) {
    tell(DID_READ_LOCK, read_site, shared);
    require(_sync[shared].kind != PREFERS_WRITERS, LIMIT_UNMODELLED, read_site);
    if
    :: _sync[shared].owner == 0 ->
        require(_sync[shared].count < 32767, LIMIT_COUNT, read_site);
        _sync[shared].count++;
        self.holds++;
        self.read_holds++;
        self.reading = self.reading | bit_of(shared)
    :: else ->
        _status = (can_read(shared) && when_written != ERROR_BUSY -> ERROR_DEADLOCK : when_written);
        note_failure(read_site)
    fi
}

inline unlock(released, unlock_site) {
    if
    :: _sync[released].owner == _me + 1 && _sync[released].count > 0 ->
        tell(DID_UNLOCK, unlock_site, released);
        _sync[released].count--
    :: _sync[released].owner == _me + 1 && _sync[released].count == 0 ->
        tell(DID_UNLOCK, unlock_site, released);
        _sync[released].owner = 0;
        self.holds--;
        self.held = self.held & ~bit_of(released)
    :: else ->
        require(checks_relocks(released), MODEL_NOT_HELD, unlock_site);
        tell(DID_UNLOCK, unlock_site, released);
        _status = ERROR_PERMISSION
    fi
}

/* A thread that reads twice over loses its bit at the first release, so the bit can't tell who may
 * release. */
inline unlock_either_side(rwlock, release_site) {
    if
    :: _sync[rwlock].owner == _me + 1 ->
        _sync[rwlock].owner = 0;
        self.holds--;
        self.held = self.held & ~bit_of(rwlock)
    :: _sync[rwlock].owner == 0 && _sync[rwlock].count > 0 && self.read_holds > 0 ->
        self.holds--;
        self.read_holds--;
        _sync[rwlock].count--;
        self.reading = self.reading & ~bit_of(rwlock)
    :: else -> fail(MODEL_NOT_HELD, release_site)
    fi;
    tell(DID_UNLOCK, release_site, rwlock)
}

/* Before a lock or the like is set up, or destroyed. */
inline claim(claimed, is_global, claim_site) {
    _sets_up_late = _sets_up_late || is_global && !is_alone && !_is_over && MERGES_STEPS;
    require(_sync[claimed].owner == 0 || _sync[claimed].owner == _me + 1, MODEL_IN_USE, claim_site)
}

inline set_up(fresh, fresh_kind, fresh_count) {
    self.holds = self.holds - (_sync[fresh].owner == _me + 1);
    self.held = self.held & ~bit_of(fresh);
    _sync[fresh].owner = 0;
    _sync[fresh].kind = fresh_kind;
    _sync[fresh].count = fresh_count
}

/* Whether the wait ends spuriously is settled at its start, so that a spurious wake-up is never the
 * way out of a deadlock. */
inline begin_wait(waited_mutex, wait_site) {
    tell(DID_WAKE_EARLY, wait_site, _choice);
    tell(DID_WAIT, wait_site, 0);
    unlock(waited_mutex, wait_site);
    self.is_signalled = _choice && !_status;
    self.mutex = waited_mutex;
    _has_woken_early = _has_woken_early || _choice;
    _choice = 0
}

inline end_wait(wake_site) {
    tell(DID_WAKE, wake_site, 0);
    self.mutex = 0;
    if
    :: !self.is_signalled ->
        _status = ERROR_TIMED_OUT;
        note_failure(wake_site)
    :: else -> self.is_signalled = 0
    fi
}

#define is_waiting(who, kind, awaited) \
    (_thread[who].awaits == kind && _thread[who].object == (awaited) && !_thread[who].is_signalled)

/* Wakes the waiter of that rank, or all for MINUS_ONE, and leaves their number in `_hops`. */
inline wake(waiter_kind, waited_object, rank) {
    _other = 0;
    _hops = 0;
    do
    :: _other < _threads ->
        if
        :: is_waiting(_other, waiter_kind, waited_object) ->
            _thread[_other].is_signalled = ((rank) == MINUS_ONE || (rank) == _hops);
            _hops++
        :: else
        fi;
        _other++
    :: else -> break
    od;
    _other = 0
}

inline count_waiters(counted) {
    wake(AWAIT_SIGNAL, counted, THREAD_ROOM);
    _status = _hops
}

inline signal(signalled, signal_site) {
    tell(DID_SIGNAL, signal_site, signalled);
    wake(AWAIT_SIGNAL, signalled, _choice);
    _choice = 0;
    _status = 0
}

inline broadcast(condition_variable, broadcast_site) {
    tell(DID_BROADCAST, broadcast_site, condition_variable);
    wake(AWAIT_SIGNAL, condition_variable, MINUS_ONE)
}

inline take(semaphore, when_empty, take_site) {
    tell(DID_TAKE, take_site, semaphore);
    if
    :: can_take(semaphore) -> _sync[semaphore].count--
    :: else ->
        _status = when_empty;
        note_failure(take_site)
    fi
}

inline post(posted, post_site) {
    tell(DID_POST, post_site, posted);
    require(_sync[posted].count < 32767, LIMIT_COUNT, post_site);
    _sync[posted].count++
}

inline arrive(barrier, arrive_site) {
    require(_sync[barrier].kind > 0, MODEL_NOT_SET_UP, arrive_site);
    tell(DID_ARRIVE, arrive_site, barrier);
    _sync[barrier].count++;
    if
    :: _sync[barrier].count >= _sync[barrier].kind ->
        _sync[barrier].count = 0;
        wake(AWAIT_BARRIER, barrier, MINUS_ONE);
        self.is_signalled = 1;
        _status = MINUS_ONE
    :: else
    fi
}

inline leave(leave_site) {
    tell(DID_LEAVE, leave_site, 0);
    self.is_signalled = 0
}
