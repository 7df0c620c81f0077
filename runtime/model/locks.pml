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

#define ONCE_RUNNING 1
#define ONCE_DONE 2
#define can_pass(once) (_sync[once].kind != ONCE_RUNNING)

/* Threads that wait for each other's locks are stuck even if others still run. */
inline check_lock_cycle(wanted, is_free, cycle_site) {
    _other = (is_free -> 0 : _sync[wanted].owner);
    _hops = 0;
    do
    :: _other != 0 && _other != _me + 1 && _hops < _threads &&
       (_thread[_other - 1].awaits == AWAIT_LOCK || _thread[_other - 1].awaits == AWAIT_READ_LOCK) &&
       !_thread[_other - 1].is_timed ->
        _other = _sync[_thread[_other - 1].object].owner;
        _hops++
    :: else -> break
    od;
    require(_other != _me + 1, MODEL_DEADLOCK, cycle_site)
}

/* `when_busy` is the result of a try or a timeout that does not get the lock. */
inline lock(taken, when_busy, lock_site) {
    tell(DID_LOCK, lock_site, taken);
    if
    :: _sync[taken].owner == 0 && _sync[taken].count == 0 ->
        _sync[taken].owner = _me + 1;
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
        self.held = self.held & ~bit_of(rwlock)
    :: _sync[rwlock].owner == 0 && _sync[rwlock].count > 0 ->
        _sync[rwlock].count--;
        self.reading = self.reading & ~bit_of(rwlock)
    :: else -> fail(MODEL_NOT_HELD, release_site)
    fi;
    tell(DID_UNLOCK, release_site, rwlock)
}

inline set_up(fresh, fresh_kind, fresh_count) {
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
    _has_woken_early = _has_woken_early || _choice;
    _choice = 0
}

inline end_wait(wake_site) {
    tell(DID_WAKE, wake_site, 0);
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
