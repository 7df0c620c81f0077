// Locks, condition variables, semaphores, barriers and `once`. Each keeps its state in words of its
// own memory, where glibc's initialisers put theirs.
#include <pthread.h>
#include <stddef.h>
#include <string.h>
#include <threads.h>

#include "extract/pushdown/builder.h"

typedef enum {
    // Its thread's number plus 1. Of a semaphore, its value; of a barrier, its size.
    WORD_OWNER = 0,
    WORD_COUNT = 4,   // Relocks, readers or arrivals.
    WORD_READERS = 8, // A bit for each, until its first release.
    WORD_KIND = 16,
    WORD_FLAGS = offsetof(pthread_rwlock_t, __data.__flags),
} Word;

// A call, with the ways that it can go from its present point.
typedef struct {
    Builder *builder;
    Exprs *exprs;
    const LibraryCall *library;
    Value object;
    Move start;
    uint32_t after;
} Sync;

static const Expr *address_of(const Sync *sync, Word word) {
    Builder *builder = sync->builder;
    return pointer_step(builder, lowered_value(builder, sync->object), number(builder, word), 1);
}

static const Expr *word_of(const Sync *sync, Word word) {
    Role role = (Role)sync->library->roles[0];
    bool is_there = word == WORD_COUNT ? role != ROLE_SYNC || sync->library->kind == CALL_BARRIER
                    : word == WORD_READERS ? role == ROLE_RWLOCK
                                           : word == WORD_OWNER || role == ROLE_MUTEX;
    return is_there ? draft_load(sync->builder, address_of(sync, word), INT_TOUCH, WIDEST)
                    : number(sync->builder, 0);
}

static void set_word(const Sync *sync, Word word, const Expr *value) {
    draft_store(sync->builder, address_of(sync, word), INT_TOUCH, value, true);
}

static const Expr *plus(const Sync *sync, const Expr *value, int amount) {
    return expr_operate(sync->exprs, OPERATOR_ADD, (Format){32, true}, value,
                        number(sync->builder, amount));
}

static void count_holds(const Sync *sync, int amount) {
    Builder *builder = sync->builder;
    uint32_t holds = builder->threads[builder->strand].holds;
    draft_put(builder, holds, plus(sync, draft_value(builder, holds), amount));
}

static const Expr *is_mine(const Sync *sync) {
    return expr_is(sync->exprs, word_of(sync, WORD_OWNER), sync->builder->strand + 1);
}

// A condition variable has no words.
static Point *arrive(Sync *sync, int awaits, bool has_words) {
    Builder *builder = sync->builder;
    uint32_t point = (uint32_t)(draft_pause(builder, awaits) - builder->system->points.items);
    check_touch(builder, address_of(sync, WORD_OWNER),
                has_words ? INT_TOUCH : (Touch){sizeof(int), .mode = TOUCH_WRITE});
    sync->start = builder->draft;
    return &builder->system->points.items[point];
}

static void way(Sync *sync, const Expr *condition, int did) {
    draft_resume(sync->builder, &sync->start);
    draft_require(sync->builder, condition);
    if (did) {
        draft_act(sync->builder, did, lowered_value(sync->builder, sync->object));
    }
}

static void set_status(Sync *sync, int status) {
    Builder *builder = sync->builder;
    if (status > 0 && sync->library->style == RESULT_ERRNO) {
        draft_store(builder, number(builder, address_of_errno(builder)), INT_TOUCH,
                    number(builder, status), false);
        status = -1;
    } else if (status && sync->library->style == RESULT_C11) {
        status = status == ERROR_BUSY        ? thrd_busy
                 : status == ERROR_TIMED_OUT ? thrd_timedout
                                             : thrd_error;
    }
    set_result(builder, number(builder, status));
}

static void finish(Sync *sync, int status) {
    if (status > 0) {
        draft_act(sync->builder, DID_FAIL, NULL);
    }
    set_status(sync, status);
    draft_go(sync->builder, sync->after);
}

static bool may_give_up(const LibraryCall *library) {
    return library->is_try || call_is_timed(library);
}

static void await_lock(Sync *sync, int awaits, bool may_block) {
    Point *point = arrive(sync, awaits, true);
    point->may_block = may_block;
    point->keeper = word_of(sync, WORD_OWNER);
    point->readers = awaits == AWAIT_LOCK ? word_of(sync, WORD_READERS) : NULL;
}

static void mark_reader(const Sync *sync, bool reads) {
    int32_t bit = (int32_t)(1U << sync->builder->strand);
    set_word(sync, WORD_READERS,
             expr_operate(sync->exprs, reads ? OPERATOR_OR : OPERATOR_AND, (Format){32, true},
                          word_of(sync, WORD_READERS), number(sync->builder, reads ? bit : ~bit)));
}

static void acquire(Sync *sync) {
    Exprs *exprs = sync->exprs;
    Builder *builder = sync->builder;
    const LibraryCall *library = sync->library;
    bool reads = library->kind == CALL_READ_LOCK;
    bool is_rwlock = library->roles[0] == ROLE_RWLOCK;
    int did = reads ? DID_READ_LOCK : DID_LOCK;
    await_lock(sync, reads ? AWAIT_READ_LOCK : AWAIT_LOCK, !may_give_up(library));
    if (is_rwlock) {
        draft_end_if(builder,
                     expr_is(exprs,
                             draft_load(builder, address_of(sync, WORD_FLAGS), INT_TOUCH, WIDEST),
                             PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP),
                     (Move){MOVE_LIMIT, .limit = "a lock that prefers writers has no model"});
        sync->start = builder->draft;
    }
    const Expr *count = word_of(sync, WORD_COUNT);
    const Expr *is_free =
        expr_and(exprs, expr_is(exprs, word_of(sync, WORD_OWNER), 0),
                 is_rwlock && !reads ? expr_and(exprs, expr_is(exprs, count, 0),
                                                expr_is(exprs, word_of(sync, WORD_READERS), 0))
                                     : number(builder, 1));
    const Expr *nests =
        expr_and(exprs, expr_is(exprs, word_of(sync, WORD_KIND), RECURSIVE), is_mine(sync));
    const Expr *is_refused = expr_and(
        exprs,
        is_rwlock ? number(builder, 1) : expr_is(exprs, word_of(sync, WORD_KIND), ERROR_CHECKING),
        is_mine(sync));
    way(sync, is_free, did);
    set_word(sync, reads ? WORD_COUNT : WORD_OWNER,
             reads ? plus(sync, count, 1) : number(builder, builder->strand + 1));
    if (reads) {
        mark_reader(sync, true);
    }
    count_holds(sync, 1);
    finish(sync, 0);
    way(sync, nests, did);
    set_word(sync, WORD_COUNT, plus(sync, count, 1));
    finish(sync, 0);
    way(sync, is_refused, did);
    finish(sync, library->is_try ? ERROR_BUSY : ERROR_DEADLOCK);
    if (may_give_up(library)) {
        builder->sees_holds = true;
        way(sync, expr_not(exprs, expr_or(exprs, is_free, expr_or(exprs, nests, is_refused))), did);
        finish(sync, library->is_try ? ERROR_BUSY : ERROR_TIMED_OUT);
    }
}

static void release(Sync *sync) {
    Exprs *exprs = sync->exprs;
    Builder *builder = sync->builder;
    bool is_rwlock = sync->library->roles[0] == ROLE_RWLOCK;
    arrive(sync, AWAIT_TURN, true)->only_releases = true;
    const Expr *count = word_of(sync, WORD_COUNT);
    const Expr *frees = expr_and(exprs, is_mine(sync), expr_is(exprs, count, 0));
    const Expr *holder =
        is_rwlock ? expr_truth(exprs, draft_value(builder, builder->threads[builder->strand].holds))
                  : is_mine(sync);
    const Expr *counts_down = expr_and(exprs, expr_truth(exprs, count), holder);
    way(sync, frees, DID_UNLOCK);
    set_word(sync, WORD_OWNER, number(builder, 0));
    count_holds(sync, -1);
    finish(sync, 0);
    way(sync, counts_down, DID_UNLOCK);
    set_word(sync, WORD_COUNT, plus(sync, count, -1));
    if (is_rwlock) {
        mark_reader(sync, false);
        count_holds(sync, -1);
    }
    finish(sync, 0);
    way(sync, expr_not(exprs, expr_or(exprs, frees, counts_down)), 0);
    draft_fault_if(builder, expr_is(exprs, word_of(sync, WORD_KIND), 0), MODEL_NOT_HELD);
    draft_act(builder, DID_UNLOCK, lowered_value(builder, sync->object));
    finish(sync, ERROR_PERMISSION);
}

static uint32_t waiting_of(const Sync *sync, uint32_t strand) {
    return sync->builder->threads[strand].waiting_on;
}

// Whether a wait ends spuriously is settled at its start, so that it is never the way out of a
// deadlock.
static void begin_wait(Sync *sync, Sync *mutex) {
    Builder *builder = sync->builder;
    uint32_t waiting = new_point(builder);
    arrive(sync, AWAIT_TURN, false);
    check_touch(builder, address_of(mutex, WORD_OWNER), INT_TOUCH);
    draft_fault_if(builder, expr_not(sync->exprs, is_mine(mutex)), MODEL_NOT_HELD);
    sync->start = builder->draft;
    for (int is_spurious = 0; is_spurious < 2; is_spurious++) {
        way(sync,
            is_spurious ? expr_is(sync->exprs, draft_value(builder, builder->woke_early), 0)
                        : number(builder, 1),
            0);
        draft_act(builder, DID_WAKE_EARLY, number(builder, is_spurious));
        draft_act(builder, DID_WAIT, NULL);
        draft_act(builder, DID_UNLOCK, lowered_value(builder, mutex->object));
        set_word(mutex, WORD_OWNER, number(builder, 0));
        draft_put(builder, is_spurious ? builder->woke_early : waiting_of(sync, builder->strand),
                  is_spurious ? number(builder, 1) : lowered_value(builder, sync->object));
        draft_go(builder, waiting);
    }
    note_bound(builder, "one spurious wake-up on a path");
    draft_begin(builder, waiting);
}

static void wait_for_signal(Sync *sync) {
    Builder *builder = sync->builder;
    Sync mutex = {builder, sync->exprs, sync->library,
                  argument_in(builder, sync->library, ROLE_MUTEX)};
    uint32_t own = waiting_of(sync, builder->strand);
    uint32_t woken = new_point(builder);
    begin_wait(sync, &mutex);
    draft_pause(builder, AWAIT_SIGNAL)->may_block = true;
    sync->start = builder->draft;
    for (int is_late = 0; is_late <= may_give_up(sync->library); is_late++) {
        const Expr *waits = expr_truth(sync->exprs, expr_variable(sync->exprs, own));
        way(sync, is_late ? waits : expr_not(sync->exprs, waits), DID_WAKE);
        if (is_late) {
            draft_act(builder, DID_FAIL, NULL);
            draft_put(builder, own, number(builder, 0));
        }
        set_status(sync, is_late ? ERROR_TIMED_OUT : 0);
        draft_go(builder, woken);
    }
    draft_begin(builder, woken);
    await_lock(&mutex, AWAIT_LOCK, true);
    way(&mutex, expr_is(sync->exprs, word_of(&mutex, WORD_OWNER), 0), DID_LOCK);
    set_word(&mutex, WORD_OWNER, number(builder, builder->strand + 1));
    draft_go(builder, sync->after);
}

static const Expr *is_waiter(const Sync *sync, uint32_t strand) {
    Builder *builder = sync->builder;
    return strand == builder->strand
               ? number(builder, 0)
               : expr_operate(sync->exprs, OPERATOR_EQUAL, WIDEST,
                              expr_variable(sync->exprs, waiting_of(sync, strand)),
                              lowered_value(builder, sync->object));
}

static void wake_all(Sync *sync) {
    Builder *builder = sync->builder;
    for (uint32_t strand = 0; strand < builder->system->strands.count; strand++) {
        uint32_t waiting = waiting_of(sync, strand);
        if (strand != builder->strand) {
            draft_put(builder, waiting,
                      expr_select(sync->exprs, is_waiter(sync, strand), number(builder, 0),
                                  draft_value(builder, waiting)));
        }
    }
}

static void wake_one(Sync *sync) {
    Builder *builder = sync->builder;
    const Expr *any_waits = number(builder, 0);
    for (uint32_t strand = 0; strand < builder->system->strands.count; strand++) {
        draft_resume(builder, &sync->start);
        any_waits = expr_or(sync->exprs, any_waits, is_waiter(sync, strand));
        way(sync, is_waiter(sync, strand), DID_SIGNAL);
        draft_put(builder, waiting_of(sync, strand), number(builder, 0));
        finish(sync, 0);
    }
    way(sync, expr_not(sync->exprs, any_waits), DID_SIGNAL);
    finish(sync, 0);
}

static void take(Sync *sync) {
    arrive(sync, AWAIT_POST, true)->may_block = !may_give_up(sync->library);
    const Expr *value = word_of(sync, WORD_OWNER);
    way(sync, expr_truth(sync->exprs, value), DID_TAKE);
    set_word(sync, WORD_OWNER, plus(sync, value, -1));
    finish(sync, 0);
    if (may_give_up(sync->library)) {
        way(sync, expr_is(sync->exprs, value, 0), DID_TAKE);
        finish(sync, sync->library->is_try ? ERROR_AGAIN : ERROR_TIMED_OUT);
    }
}

static void pass_barrier(Sync *sync) {
    Builder *builder = sync->builder;
    Exprs *exprs = sync->exprs;
    uint32_t own = waiting_of(sync, builder->strand);
    uint32_t arrived = new_point(builder);
    arrive(sync, AWAIT_TURN, true);
    draft_fault_if(builder, expr_is(exprs, word_of(sync, WORD_OWNER), 0), MODEL_NOT_SET_UP);
    sync->start = builder->draft;
    const Expr *count = plus(sync, word_of(sync, WORD_COUNT), 1);
    const Expr *is_full =
        expr_operate(exprs, OPERATOR_GREATER_EQUAL, WIDEST, count, word_of(sync, WORD_OWNER));
    way(sync, is_full, DID_ARRIVE);
    set_word(sync, WORD_COUNT, number(builder, 0));
    wake_all(sync);
    set_status(sync, -1);
    draft_go(builder, arrived);
    way(sync, expr_not(exprs, is_full), DID_ARRIVE);
    set_word(sync, WORD_COUNT, count);
    draft_put(builder, own, lowered_value(builder, sync->object));
    set_status(sync, 0);
    draft_go(builder, arrived);
    draft_begin(builder, arrived);
    draft_pause(builder, AWAIT_BARRIER)->may_block = true;
    draft_require(builder, expr_is(exprs, draft_value(builder, own), 0));
    draft_act(builder, DID_LEAVE, NULL);
    draft_go(builder, sync->after);
}

static void run_once(Sync *sync) {
    enum {
        RUNNING = 1,
        DONE = 2
    };
    Builder *builder = sync->builder;
    arrive(sync, AWAIT_ONCE, true)->may_block = true;
    way(sync, expr_is(sync->exprs, word_of(sync, WORD_OWNER), DONE), DID_ONCE);
    finish(sync, 0);
    draft_resume(builder, &sync->start);
    way(sync, expr_is(sync->exprs, word_of(sync, WORD_OWNER), 0), DID_ONCE);
    set_word(sync, WORD_OWNER, number(builder, RUNNING));
    call_routine(builder, lowered_role(builder, sync->library, ROLE_ROUTINE), number(builder, 0),
                 NOWHERE);
    set_word(sync, WORD_OWNER, number(builder, DONE));
    draft_act(builder, DID_ONCE_DONE, NULL);
    finish(sync, 0);
}

static void set_up(Sync *sync, const char *name) {
    Builder *builder = sync->builder;
    const LibraryCall *library = sync->library;
    bool has_words = !strstr(name, "cond") && !strstr(name, "cnd");
    arrive(sync, AWAIT_PLAIN, has_words);
    if (library->roles[0] != ROLE_SYNC) {
        builder->sees_holds = true;
        draft_fault_if(builder,
                       expr_and(sync->exprs, expr_truth(sync->exprs, word_of(sync, WORD_OWNER)),
                                expr_not(sync->exprs, is_mine(sync))),
                       MODEL_IN_USE);
    }
    const Expr *given = lowered_role(builder, library, ROLE_NUMBER);
    const Expr *attributes = lowered_role(builder, library, ROLE_ATTRIBUTES);
    if (library->kind == CALL_SET_UP && has_words) {
        set_word(sync, WORD_OWNER, library->roles[0] == ROLE_SYNC ? given : number(builder, 0));
    }
    if (library->kind == CALL_SET_UP && library->roles[0] == ROLE_MUTEX) {
        set_word(
            sync, WORD_KIND,
            library->style == RESULT_C11
                ? expr_operate(sync->exprs, OPERATOR_AND, WIDEST, given, number(builder, RECURSIVE))
                : expr_operate(sync->exprs, OPERATOR_REMAINDER, WIDEST,
                               draft_load(builder, attributes, INT_TOUCH, WIDEST),
                               number(builder, 3)));
    }
    finish(sync, 0);
}

static void tell_value(Sync *sync) {
    Builder *builder = sync->builder;
    arrive(sync, AWAIT_PLAIN, true);
    const Expr *place = lowered_role(builder, sync->library, ROLE_VALUE);
    check_touch(builder, place, INT_TOUCH);
    draft_store(builder, place, INT_TOUCH, word_of(sync, WORD_OWNER), false);
    finish(sync, 0);
}

void translate_sync_call(Builder *builder, const LibraryCall *library, const char *name) {
    Sync sync = {builder, builder->exprs, library,
                 argument_in(builder, library, (Role)library->roles[0]),
                 .after = new_point(builder)};
    switch (library->kind) {
    case CALL_LOCK:
    case CALL_READ_LOCK:
        acquire(&sync);
        break;
    case CALL_UNLOCK:
        release(&sync);
        break;
    case CALL_WAIT:
        wait_for_signal(&sync);
        break;
    case CALL_SIGNAL:
        arrive(&sync, AWAIT_TURN, false);
        wake_one(&sync);
        break;
    case CALL_BROADCAST:
        arrive(&sync, AWAIT_TURN, false);
        draft_act(builder, DID_BROADCAST, NULL);
        wake_all(&sync);
        finish(&sync, 0);
        break;
    case CALL_TAKE:
        take(&sync);
        break;
    case CALL_POST:
        arrive(&sync, AWAIT_TURN, true);
        draft_act(builder, DID_POST, NULL);
        set_word(&sync, WORD_OWNER, plus(&sync, word_of(&sync, WORD_OWNER), 1));
        finish(&sync, 0);
        break;
    case CALL_SEMAPHORE_VALUE:
        tell_value(&sync);
        break;
    case CALL_BARRIER:
        pass_barrier(&sync);
        break;
    case CALL_ONCE:
        run_once(&sync);
        break;
    default:
        set_up(&sync, name);
    }
    draft_begin(builder, sync.after);
}
