// Mutexes, reader-writer locks and spinlocks. The real lock is always taken, by its try function,
// so it stays right for a child process and for code that the scheduler does not see.
#include <errno.h>
#include <stdio.h>

#include "runtime/hooks/hooks.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/deadlock.h"
#include "runtime/sched/handles.h"
#include "runtime/sched/misuse.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/watchdog.h"

typedef struct {
    WireKind kind;
    int (*try)(void *lock);
    // Asked when the thread itself holds the lock: EDEADLK if the lock checks for that.
    int (*try_again)(void *lock);
    bool (*must_wait)(const Thread *thread);
} LockType;

// What glibc keeps in a mutex's `__kind`.
enum {
    MUTEX_DESTROYED = -1,
    MUTEX_IS_ROBUST = 16,
};

static const struct timespec long_ago = {0};

static int try_mutex(void *lock) {
    return REAL(pthread_mutex_trylock)(lock);
}

static int try_mutex_again(void *lock) {
    return REAL(pthread_mutex_timedlock)(lock, &long_ago);
}

// Writers only ever try the real lock, so it can't know that one is waiting.
static bool yields_to_a_writer(pthread_rwlock_t *lock) {
    if (!current_thread || lock->__data.__flags != PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP ||
        !deadlock_find_holder((uintptr_t)lock, EVENT_LOCK)) {
        return false;
    }
    each_live(thread) {
        const Operation *next = &thread->operation;
        if (thread != current_thread && next->kind == EVENT_LOCK &&
            next->object == (uintptr_t)lock && !(next->flags & FLAG_MAY_FAIL)) {
            return true;
        }
    }
    return false;
}

static int try_reading(void *lock) {
    if (yields_to_a_writer(lock)) {
        return EBUSY;
    }
    return REAL(pthread_rwlock_tryrdlock)(lock);
}

static int try_writing(void *lock) {
    return REAL(pthread_rwlock_trywrlock)(lock);
}

static int try_rwlock_again(void *lock) {
    return REAL(pthread_rwlock_timedwrlock)(lock, &long_ago);
}

static int try_spinlock(void *lock) {
    return REAL(pthread_spin_trylock)(lock);
}

static int try_stream(void *stream) {
    return REAL(ftrylockfile)(stream) ? EBUSY : 0;
}

static bool is_held_by_another(const Thread *thread) {
    const Thread *holder = deadlock_find_holder(thread->operation.object, thread->operation.kind);
    return holder && holder != thread;
}

static bool is_mutex_taken(const Thread *thread) {
    const pthread_mutex_t *mutex = (const pthread_mutex_t *)thread->operation.object;
    return mutex->__data.__lock && mutex->__data.__owner != thread->kernel_id &&
           !(mutex->__data.__kind & MUTEX_IS_ROBUST);
}

static const LockType stream_type = {EVENT_LOCK, try_stream, try_stream, is_held_by_another};
static const LockType mutex_type = {EVENT_LOCK, try_mutex, try_mutex_again, is_mutex_taken};
static const LockType reading_type = {EVENT_READ_LOCK, try_reading, try_rwlock_again,
                                      is_held_by_another};
static const LockType writing_type = {EVENT_LOCK, try_writing, try_rwlock_again,
                                      is_held_by_another};
static const LockType spinlock_type = {EVENT_LOCK, try_spinlock, try_spinlock, is_held_by_another};

static int kind_of_mutex(const LockType *type, const pthread_mutex_t *mutex) {
    return type == &mutex_type ? mutex->__data.__kind : 0;
}

static int wait_for_lock(Thread *self, const LockType *type, void *lock, uint64_t deadline) {
    int result = 0;
    while ((result = type->try(lock)) == EBUSY) {
        if (deadline <= clock_now() || self->operation.ends_early) {
            return ETIMEDOUT;
        }
        const Thread *holder = deadlock_find_holder((uintptr_t)lock, type->kind);
        if (holder == self && type->try_again(lock) == EDEADLK) {
            return EDEADLK;
        }
        if (holder && holder->state == THREAD_ENDED &&
            kind_of_mutex(type, lock) & MUTEX_IS_ROBUST) {
            system_sleep(MILLISECOND); // The kernel frees a robust mutex once its holder is gone.
            if ((result = type->try(lock)) != EBUSY) {
                break;
            }
        }
        run.touched_outside |= !deadlock_find_holder((uintptr_t)lock, EVENT_LOCK);
        if (deadline == NEVER) {
            deadlock_check_cycle(self);
        }
        sync_block(self, deadline);
    }
    return result;
}

static bool drop_held(Thread *thread, uintptr_t lock, bool *was_shared) {
    for (uint32_t i = thread->held_count; i--;) {
        if (thread->held[i].lock == lock) {
            *was_shared = thread->held[i].shared;
            for (thread->held_count--; i < thread->held_count; i++) {
                thread->held[i] = thread->held[i + 1];
            }
            return true;
        }
    }
    return false;
}

// A deadline of 0 makes it a try.
static int acquire(const LockType *type, void *lock, uint64_t deadline, uintptr_t pc) {
    Thread *self = run_enter();
    sync_begin(self, (Operation){.kind = (uint8_t)type->kind,
                                 .flags = deadline == NEVER ? 0 : FLAG_MAY_FAIL,
                                 .must_wait = type->must_wait,
                                 .object = (uintptr_t)lock,
                                 .pc = pc});
    if (kind_of_mutex(type, lock) == MUTEX_DESTROYED) {
        handles_check_object(self, (uintptr_t)lock);
    }
    int result = wait_for_lock(self, type, lock, deadline);
    if (result == 0 || result == EOWNERDEAD) {
        if (self->held_count < MOST_HELD) {
            self->held[self->held_count++] =
                (Held){(uintptr_t)lock, pc, type->kind == EVENT_READ_LOCK,
                       kind_of_mutex(type, lock) & MUTEX_IS_ROBUST};
        }
        sync_end(self, 0);
    } else {
        sync_fail(self);
    }
    run_leave(self);
    return result;
}

static int acquire_by(const LockType *type, void *lock, clockid_t clock,
                      const struct timespec *time, uintptr_t pc) {
    bool is_valid = clock_is_valid(time);
    int result = acquire(type, lock, is_valid ? clock_at(clock, time) : 0, pc);
    return result == ETIMEDOUT && !is_valid ? EINVAL : result;
}

static int acquire_if_free(const LockType *type, void *lock, uintptr_t pc) {
    if (!run_is_scheduled()) {
        return type->try(lock);
    }
    int result = acquire(type, lock, 0, pc);
    return result == ETIMEDOUT ? EBUSY : result;
}

static int release(int (*unlock)(void *), void *lock, uintptr_t pc) {
    Thread *self = run_enter();
    if (!self) {
        thread_notice_foreign();
        return unlock(lock);
    }
    sync_begin(self, (Operation){.kind = EVENT_UNLOCK, .object = (uintptr_t)lock, .pc = pc});
    int result = unlock(lock);
    if (result == 0) {
        bool was_shared = false;
        if (!drop_held(self, (uintptr_t)lock, &was_shared)) {
            misuse_note_lock(self);
            Thread *holder = deadlock_find_holder((uintptr_t)lock, EVENT_LOCK);
            if (holder) {
                drop_held(holder, (uintptr_t)lock, &was_shared);
            }
        }
        scheduler_wake((uintptr_t)lock);
        sync_end(self, was_shared);
    } else {
        sync_fail(self);
    }
    run_leave(self);
    return result;
}

static int unlock_mutex(void *lock) {
    return REAL(pthread_mutex_unlock)(lock);
}

static int unlock_rwlock(void *lock) {
    return REAL(pthread_rwlock_unlock)(lock);
}

static int unlock_spinlock(void *lock) {
    return REAL(pthread_spin_unlock)(lock);
}

int mutex_lock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *time, uintptr_t pc) {
    if (run_is_scheduled()) {
        return acquire_by(&mutex_type, mutex, clock, time, pc);
    }
    return time ? REAL(pthread_mutex_clocklock)(mutex, clock, time)
                : REAL(pthread_mutex_lock)(mutex);
}

int mutex_try(pthread_mutex_t *mutex, uintptr_t pc) {
    return acquire_if_free(&mutex_type, mutex, pc);
}

int mutex_unlock(pthread_mutex_t *mutex, uintptr_t pc) {
    return release(unlock_mutex, mutex, pc);
}

INTERPOSED int pthread_mutex_lock(pthread_mutex_t *mutex) {
    return mutex_lock(mutex, CLOCK_REALTIME, NULL, CALLER);
}

INTERPOSED int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time) {
    return mutex_lock(mutex, CLOCK_REALTIME, time, CALLER);
}

INTERPOSED int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                       const struct timespec *time) {
    return mutex_lock(mutex, clock, time, CALLER);
}

INTERPOSED int pthread_mutex_trylock(pthread_mutex_t *mutex) {
    return mutex_try(mutex, CALLER);
}

INTERPOSED int pthread_mutex_unlock(pthread_mutex_t *mutex) {
    return mutex_unlock(mutex, CALLER);
}

INTERPOSED int pthread_mutex_destroy(pthread_mutex_t *mutex) {
    Thread *self = run_is_scheduled() && sites_is_instrumented(CALLER) ? run_enter() : NULL;
    if (!self) {
        return REAL(pthread_mutex_destroy)(mutex);
    }
    scheduler_use_point(
        self, &(Operation){
                  .kind = EVENT_USE, .flags = FLAG_FREE, .object = (uintptr_t)mutex, .pc = CALLER});
    int result = REAL(pthread_mutex_destroy)(mutex);
    if (result == 0) {
        handles_close_object(self, (uintptr_t)mutex);
    }
    run_leave(self);
    return result;
}

#define RWLOCK_HOOKS(side, type)                                                            \
    INTERPOSED int pthread_rwlock_##side(pthread_rwlock_t *lock) {                          \
        return run_is_scheduled() ? acquire(&(type), lock, NEVER, CALLER)                   \
                                  : REAL(pthread_rwlock_##side)(lock);                      \
    }                                                                                       \
    INTERPOSED int pthread_rwlock_try##side(pthread_rwlock_t *lock) {                       \
        return acquire_if_free(&(type), lock, CALLER);                                      \
    }                                                                                       \
    INTERPOSED int pthread_rwlock_timed##side(pthread_rwlock_t *lock,                       \
                                              const struct timespec *time) {                \
        return run_is_scheduled() ? acquire_by(&(type), lock, CLOCK_REALTIME, time, CALLER) \
                                  : REAL(pthread_rwlock_timed##side)(lock, time);           \
    }                                                                                       \
    INTERPOSED int pthread_rwlock_clock##side(pthread_rwlock_t *lock, clockid_t clock,      \
                                              const struct timespec *time) {                \
        return run_is_scheduled() ? acquire_by(&(type), lock, clock, time, CALLER)          \
                                  : REAL(pthread_rwlock_clock##side)(lock, clock, time);    \
    }

RWLOCK_HOOKS(rdlock, reading_type)
RWLOCK_HOOKS(wrlock, writing_type)

INTERPOSED int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    return release(unlock_rwlock, lock, CALLER);
}

INTERPOSED int pthread_spin_lock(pthread_spinlock_t *lock) {
    return run_is_scheduled() ? acquire(&spinlock_type, (void *)lock, NEVER, CALLER)
                              : REAL(pthread_spin_lock)(lock);
}

INTERPOSED int pthread_spin_trylock(pthread_spinlock_t *lock) {
    return acquire_if_free(&spinlock_type, (void *)lock, CALLER);
}

INTERPOSED int pthread_spin_unlock(pthread_spinlock_t *lock) {
    return release(unlock_spinlock, (void *)lock, CALLER);
}

static int unlock_stream(void *stream) {
    REAL(funlockfile)(stream);
    return 0;
}

// Another thread's `printf` would wait for the stream where there is no hook.
INTERPOSED void flockfile(FILE *stream) {
    if (run_is_scheduled()) {
        watchdog_ensure();
        acquire(&stream_type, stream, NEVER, CALLER);
    } else {
        REAL(flockfile)(stream);
    }
}

INTERPOSED int ftrylockfile(FILE *stream) {
    watchdog_ensure();
    return acquire_if_free(&stream_type, stream, CALLER);
}

INTERPOSED void funlockfile(FILE *stream) {
    release(unlock_stream, stream, CALLER);
}
