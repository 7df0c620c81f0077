/* Accesses to the globals that are Promela variables. Each has a number, as has each element of an
 * array. An access is either a step of its own, or rests on a guess that is checked here. */

/* C's integer semantics, where Promela's differ. None can crash past a failed check. SPIN can't
 * pass a conditional expression to an inline, so those that may be passed have none. */
#define LEAST_INT (0 - 2147483647 - 1)
#define can_divide(left, right) ((right) != 0 && ((right) != MINUS_ONE || (left) != LEAST_INT))
#define is_within(index, length) ((index) >= 0 && (index) < length)
#define quotient(left, right) (can_divide(left, right) -> (left) / (right) : 0)
#define remainder(left, right) (can_divide(left, right) -> (left) % (right) : 0)
#define within(index, length) ((index) * is_within(index, length))
#define ordered(unsigned_value) ((unsigned_value) ^ LEAST_INT)
#define shift_unsigned(value, count) ((value) >> (count) & ~((LEAST_INT >> (count)) << 1))
#define c11_result \
    (_status == 0 -> 0 : (_status == ERROR_BUSY -> 1 : (_status == ERROR_TIMED_OUT -> 4 : 2)))

/* Eraser's rule, over the whole search: while there are other threads, a variable has one user, or
 * no writer, or a lock that is held at every access. */
#define MANY_USERS 255
hidden byte _user[VARIABLE_ROOM];
hidden byte _is_written[VARIABLE_ROOM];
hidden byte _is_refuted[VARIABLE_ROOM];
hidden int _missing_locks[VARIABLE_ROOM];

inline check_guess(guessed, is_write, protecting) {
    if
    :: !is_alone && !_is_over ->
        _key = guessed;
        remember(_user, (_user[_key] == 0 || _user[_key] == _me + 1 -> _me + 1 : MANY_USERS));
        remember(_is_written, _is_written[_key] || is_write);
        remember(_missing_locks, _missing_locks[_key] | ~(protecting));
        _is_news = _user[_key] == MANY_USERS && _is_written[_key] && !~_missing_locks[_key] &&
                   !_is_refuted[_key];
        remember(_is_refuted, _is_refuted[_key] || _is_news);
        assert(!_is_news)
    :: else
    fi
}

inline reads(read_number, read_value, reading_site) {
    tell(DID_READ, reading_site, read_value);
    check_guess(read_number, 0, self.held | self.reading)
}

inline writes(written_number, written_value, writing_site) {
    tell(DID_WRITE, writing_site, written_value);
    check_guess(written_number, 1, self.held);
    note_work()
}

#define modes_race(one, another) \
    (((one) | (another)) & MODE_WRITE && !((one) & (another) & MODE_ATOMIC))

/* Two threads that stand at conflicting accesses are a race. */
inline await_access(accessed, access_mode, access_site) {
    _other = 0;
    do
    :: _other < _threads ->
        if
        :: _thread[_other].awaits >= AWAIT_ACCESS && _thread[_other].object == (accessed) + 1 &&
           modes_race(_thread[_other].awaits, access_mode) ->
            tell(DID_STAND, access_site, AWAIT_ACCESS + access_mode);
            report(MODEL_RACE, access_site, _other, _thread[_other].site)
        :: else
        fi;
        _other++
    :: else -> break
    od;
    await(AWAIT_ACCESS + access_mode, (accessed) + 1, access_site)
}
