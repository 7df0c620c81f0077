/* Threads, and the steps that they take in turn.
 *
 * A step is one `atomic` block. It ends with `await`, which says what the thread needs in order to
 * go on, and the next begins with `resume`. Every variable that is dead between two steps is zero.
 * The names of the model's own variables begin with an underscore. */

typedef Wide { int low; int high } /* A pointer, a long, a floating number or a whole record. */

typedef Thread {
    byte state;
    byte parent;
    byte joiner; /* 1 + that thread, if it has no bit in a mask. */
    byte awaits;
    bit is_detached;
    bit is_signalled;
    bit is_timed;  /* Its wait may end by itself, at any moment. */
    short object;  /* What it awaits; or, before a native access, 1 + the variable's number. */
    int site;
    int held;      /* A bit for each lock that it holds, */
    int reading;   /* and for each that it holds for reading. */
    short holds, read_holds; /* How many it holds in all, and for reading. */
    short mutex; /* That a condition wait will take again. */
    int joined;    /* A bit for each thread that it knows to have been joined. */
    int footprint; /* The memory that it is about to touch. */
#ifdef USES_NETWORK
    byte process;
    bit is_ready; /* Its call can go on. */
    short ways;
    int call;
#endif
    Wide value     /* Its argument, and later its result. */
}

typedef Sync {
    byte owner; /* 1 + the thread that holds it. */
    byte kind;  /* A mutex's type, a barrier's size, or how far a `once` has come. */
    short count
}

Thread _thread[THREAD_ROOM];
Sync _sync[SYNC_ROOM];
byte _threads = 1; /* How many have been created, */
byte _started;     /* have taken their first step, */
byte _live = 1;    /* have not ended, */
byte _unjoined;    /* and have not been joined. */
bit _is_over;
bit _has_woken_early;
bit _has_failed_allocation;
byte _clock_jumps;
#ifdef USES_NETWORK
byte _urgent; /* 1 + the thread that goes next, if one must, */
byte _hurry;  /* and how many have in a row. */
bit _is_unstuck;
#endif
int _memory; /* All of the program's memory, as a hash-consed value. */

/* These are outside the state: they last for the whole search, or for one d_step. */
hidden byte _is_reported[FAULT_KEYS];
hidden byte _lacks_thread_room, _has_ended, _sets_up_late;

#ifndef HAS_LOOSE_STATEMENTS
hidden int _key, _other, _hops, _rounds, _actor, _is_news;
#define remember(table, value) table[_key] = value
#define forget_scratch skip
#else
/* SPIN takes only so many d_steps. It undoes each statement outside them when it backtracks, so
 * what must be undone rightly is in the state, and what must last is written from C. */
int _key, _other, _hops, _rounds, _actor, _is_news, _lasting;
#define remember(table, value) _lasting = value; c_code { table[now._key] = now._lasting; }
#define forget_scratch \
    _key = 0; _other = 0; _hops = 0; _rounds = 0; _actor = 0; _is_news = 0; _lasting = 0
#endif

#define OWN_VARIABLES Wide _result; int _status, _choice; short _object, _mutex, _fuel; byte _depth

#define self _thread[_me]
#define bit_of(number) ((number) < MASK_BITS -> 1 << (number) : 0)
#define MINUS_ONE (0 - 1) /* SPIN mangles a sign at the start of some expressions. */

#ifdef UNREDUCED
#define is_alone false
#else
#define is_alone (_me == 0 && _unjoined == 0)
#endif

/* SPIN takes the last state of a path to repeat for ever, which must not pass for a cycle. */
#ifdef CHECKS_CYCLES
bit _lap;
#define cut_path _is_over = 1; _lap = 0
#else
#define cut_path _is_over = 1
#endif

#define tell(did, site, value) printf("@ %d %d %d %d\n", did, _me, site, value)
#define clear_wide(variable) variable.low = 0; variable.high = 0
#define clear_array(array, length) for (_hops : 0 .. length - 1) { array[_hops] = 0 }; _hops = 0

/* Fails an assertion the first time that the search meets the fault. */
inline report(fault_kind, fault_site, other_thread, other_site) {
    if
    :: !_is_over ->
        tell(DID_FAULT, fault_site, fault_kind + FAULT_THREAD * (other_thread));
        _key = (fault_kind * 769 + (fault_site) + (other_site) +
                ((fault_site) % 89) * ((other_site) % 89) * 97) % FAULT_KEYS;
        _is_news = !_is_reported[_key];
        remember(_is_reported, 1);
        assert(!_is_news)
    :: else
    fi
}

/* The path ends here. The step runs on to its end, but nothing that it does counts. */
inline fail(fatal_kind, fatal_site) {
    report(fatal_kind, fatal_site, 0, 0);
    cut_path
}

inline require(condition, broken_kind, broken_site) {
    if
    :: !(condition) -> fail(broken_kind, broken_site)
    :: else
    fi
}

/* A new thread takes its first step before any other goes on: up to then, it shares nothing. */
#define may_start (!_is_over && _started == _me)
#ifdef USES_NETWORK
#define may_resume \
    (!_is_over && _started == _threads && self.state == LIVE && (!_urgent || _urgent == _me + 1))
#define note_turn _hurry = (_urgent -> _hurry + 1 : 0); _urgent = 0
#define inherit_process _thread[_status].process = self.process
#else
#define may_resume (!_is_over && _started == _threads)
#define note_turn skip
#define inherit_process skip
#endif

inline start(start_site) {
    tell(DID_RESUME, start_site, 0);
    _started++;
    self.state = LIVE;
    tell(DID_START, start_site, 0)
}

inline await(awaited_kind, awaited_object, await_site) {
    self.awaits = awaited_kind;
    self.object = awaited_object;
    self.site = await_site;
    _fuel = 0;
    finish_step(await_site);
    forget_scratch;
    tell(DID_PAUSE, await_site, self.awaits)
}

inline resume() {
    tell(DID_RESUME, self.site, 0);
    note_turn;
    self.awaits = 0;
    self.object = 0;
    self.site = 0;
    self.footprint = 0;
    self.is_timed = 0
}

/* Sets `_choice` to each of 0 to count - 1. */
inline choose(choice_count) {
    do
    :: break
    :: _choice + 1 < (choice_count) -> _choice++
    od;
    skip
}

/* The same for 0 and 1, where 1 is something rare that the path may still have room for. */
inline choose_rarely(has_room) {
    if
    :: skip
    :: has_room -> _choice = 1
    fi;
    skip
}

/* Leaves the new thread's number in `_status`, or 0 if there is no room for it. */
inline create(create_site) {
    if
    :: _threads < THREAD_ROOM && !_is_over ->
        _status = _threads;
        _thread[_status].state = LIVE;
        _thread[_status].parent = _me;
        inherit_process;
        _thread[_status].joined = self.joined;
        _threads++;
        _live++;
        _unjoined++;
        tell(DID_CREATE, create_site, _status)
    :: else ->
        _lacks_thread_room = _lacks_thread_room || !_is_over;
        fail(LIMIT_THREADS, create_site)
    fi
}

inline end_thread(end_site) {
    require(self.holds == 0, MODEL_STILL_HELD, end_site);
    tell(DID_END, end_site, 0);
    self.state = ENDED;
    _live--;
    _has_ended = _has_ended || _live == 0;
    _fuel = 0;
    _depth = 0;
    finish_step(end_site);
    forget_scratch;
    tell(DID_PAUSE, end_site, 0)
}

inline exit_process(exit_site) {
    tell(DID_EXIT, exit_site, 0);
    _has_ended = 1;
    _live = 0;
    finish_step(exit_site);
    tell(DID_PAUSE, exit_site, 0);
    _is_over = 1
}

/* A pthread_t is 1 + the thread's number. */
#define is_thread(handle) ((handle) > 0 && (handle) <= _threads)
#define can_join(number) \
    (_thread[number].state != LIVE || _thread[number].is_detached || (number) == _me)

inline find_thread(handle, find_site) {
    if
    :: is_thread(handle) && _thread[(handle) - 1].state != JOINED -> _object = (handle) - 1
    :: else -> fail(MODEL_BAD_THREAD, find_site)
    fi
}

inline join(join_site) {
    if
    :: _object == _me -> _status = ERROR_DEADLOCK
    :: _object != _me && _thread[_object].is_detached -> fail(MODEL_BAD_THREAD, join_site)
    :: else ->
        tell(DID_JOIN, join_site, _object);
        _thread[_object].state = JOINED;
        _thread[_object].joiner = (_object < MASK_BITS -> 0 : _me + 1);
        self.joined = self.joined | _thread[_object].joined | bit_of(_object);
        _unjoined = (_object > 0 -> _unjoined - 1 : _unjoined)
    fi
}

/* No thread can go on. Which sites they stand at tells one deadlock from another. */
active proctype deadlock_watch() {
    byte _me;
end:
    atomic { timeout && !_is_over && _live > 0 ->
#ifdef USES_NETWORK
        d_step { in_c(judge_standstill) };
        if
        :: _is_unstuck -> _is_unstuck = 0; goto end
        :: else
        fi;
        skip;
#endif
        d_step {
        _hops = 0;
        _other = 0;
        do
        :: _other < _threads ->
            _hops = _hops + (_thread[_other].awaits == AWAIT_JOIN -> 0 : _thread[_other].site);
            _other++
        :: else -> break
        od;
        report(MODEL_DEADLOCK, 0, 0, _hops);
        cut_path
    } }
end_of_watch:
    false
}
