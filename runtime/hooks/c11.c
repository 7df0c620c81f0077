// C11 threads. glibc builds them on its POSIX types, but by inner calls that pass the hooks by.
#include <errno.h>
#include <threads.h>

#include "runtime/hooks/hooks.h"

static int as_status(int failure) {
    switch (failure) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ENOMEM:
        return thrd_nomem;
    case ETIMEDOUT:
        return thrd_timedout;
    default:
        return thrd_error;
    }
}

INTERPOSED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument) {
    if (!run_is_scheduled()) {
        return REAL(thrd_create)(thread, routine, argument);
    }
    void *(*disguised)(void *) = (void *(*)(void *))(void (*)(void))routine;
    return as_status(thread_create(thread, NULL, disguised, argument, true, CALLER));
}

INTERPOSED int thrd_join(thrd_t thread, int *result) {
    void *returned = NULL;
    int failure = thread_join(thread, &returned, NULL, CALLER);
    if (result && !failure) {
        *result = (int)(intptr_t)returned;
    }
    return as_status(failure);
}

INTERPOSED int thrd_sleep(const struct timespec *length, struct timespec *left) {
    int failure = time_sleep(length, left, CALLER);
    return failure == 0 ? 0 : failure == EINTR ? -1 : -2;
}

INTERPOSED void thrd_yield(void) {
    time_yield(CALLER);
}

INTERPOSED int mtx_lock(mtx_t *mutex) {
    return as_status(mutex_lock((pthread_mutex_t *)mutex, CLOCK_REALTIME, NULL, CALLER));
}

INTERPOSED int mtx_timedlock(mtx_t *mutex, const struct timespec *time) {
    return as_status(mutex_lock((pthread_mutex_t *)mutex, CLOCK_REALTIME, time, CALLER));
}

INTERPOSED int mtx_trylock(mtx_t *mutex) {
    return as_status(mutex_try((pthread_mutex_t *)mutex, CALLER));
}

INTERPOSED int mtx_unlock(mtx_t *mutex) {
    return as_status(mutex_unlock((pthread_mutex_t *)mutex, CALLER));
}

INTERPOSED int cnd_wait(cnd_t *condition, mtx_t *mutex) {
    return as_status(condition_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex,
                                    CLOCK_REALTIME, NULL, CALLER));
}

INTERPOSED int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *time) {
    return as_status(condition_wait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex,
                                    CLOCK_REALTIME, time, CALLER));
}

INTERPOSED int cnd_signal(cnd_t *condition) {
    return as_status(condition_signal((pthread_cond_t *)condition, false, CALLER));
}

INTERPOSED int cnd_broadcast(cnd_t *condition) {
    return as_status(condition_signal((pthread_cond_t *)condition, true, CALLER));
}

INTERPOSED void call_once(once_flag *flag, void (*routine)(void)) {
    once_run((pthread_once_t *)flag, routine, CALLER);
}
