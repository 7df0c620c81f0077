#include "extract/calls.h"

#include <string.h>

#include "base/text.h"
#include "base/words.h"
#include "runtime/model/libc.h"
#include "runtime/net/net_terms.h"

#define NAME_OF(function) #function " "

const LibraryCall call_of_nothing = {"", CALL_NOTHING, ""};
const LibraryCall call_without_model = {"", CALL_UNMODELLED, ""};

static const LibraryCall calls[] = {
    {"pthread_create", CALL_CREATE, "hafx"},
    {"thrd_create", CALL_CREATE, "hfx", RESULT_C11},
    {"pthread_join", CALL_JOIN, "np"},
    {"thrd_join", CALL_JOIN, "np", RESULT_C11},
    {"pthread_detach thrd_detach", CALL_DETACH, "n"},
    {"pthread_self thrd_current", CALL_SELF, ""},
    {"pthread_equal thrd_equal", CALL_EQUAL, "nn"},
    {"pthread_exit thrd_exit", CALL_END_THREAD, "y"},
    {"exit _exit _Exit quick_exit err errx", CALL_EXIT, ""},
    {"abort trap", CALL_ABORT, ""},
    {"__assert_fail", CALL_ASSERT_FAIL, "-"},
    {"heddle_choose", CALL_CHOOSE, "n"},
    {"rand random", CALL_RANDOM, ""},

    {"pthread_mutex_init", CALL_SET_UP, "ma"},
    {"mtx_init", CALL_SET_UP, "mn", RESULT_C11},
    {"pthread_rwlock_init", CALL_SET_UP, "ra"},
    {"pthread_spin_init pthread_cond_init cnd_init", CALL_SET_UP, "o"},
    {"pthread_mutex_destroy mtx_destroy", CALL_DESTROY, "m"},
    {"pthread_rwlock_destroy", CALL_DESTROY, "r"},
    {"pthread_spin_destroy pthread_barrier_destroy sem_destroy pthread_cond_destroy cnd_destroy",
     CALL_DESTROY, "o"},
    {"sem_init", CALL_SET_UP, "o-n", RESULT_ERRNO},
    {"pthread_barrier_init", CALL_SET_UP, "o-n"},

    {"pthread_mutex_lock", CALL_LOCK, "m"},
    {"pthread_mutex_trylock", CALL_LOCK, "m", .is_try = true},
    {"pthread_mutex_timedlock", CALL_LOCK, "mt"},
    {"pthread_mutex_clocklock", CALL_LOCK, "m-t"},
    {"pthread_mutex_unlock", CALL_UNLOCK, "m"},
    {"mtx_lock", CALL_LOCK, "m", RESULT_C11},
    {"mtx_trylock", CALL_LOCK, "m", RESULT_C11, true},
    {"mtx_timedlock", CALL_LOCK, "mt", RESULT_C11},
    {"mtx_unlock", CALL_UNLOCK, "m", RESULT_C11},
    {"pthread_spin_lock", CALL_LOCK, "o"},
    {"pthread_spin_trylock", CALL_LOCK, "o", .is_try = true},
    {"pthread_spin_unlock", CALL_UNLOCK, "o"},
    {"pthread_rwlock_wrlock", CALL_LOCK, "r"},
    {"pthread_rwlock_trywrlock", CALL_LOCK, "r", .is_try = true},
    {"pthread_rwlock_timedwrlock", CALL_LOCK, "rt"},
    {"pthread_rwlock_clockwrlock", CALL_LOCK, "r-t"},
    {"pthread_rwlock_rdlock", CALL_READ_LOCK, "r"},
    {"pthread_rwlock_tryrdlock", CALL_READ_LOCK, "r", .is_try = true},
    {"pthread_rwlock_timedrdlock", CALL_READ_LOCK, "rt"},
    {"pthread_rwlock_clockrdlock", CALL_READ_LOCK, "r-t"},
    {"pthread_rwlock_unlock", CALL_UNLOCK, "r"},

    {"pthread_cond_wait", CALL_WAIT, "om"},
    {"pthread_cond_timedwait", CALL_WAIT, "omt"},
    {"pthread_cond_clockwait", CALL_WAIT, "om-t"},
    {"cnd_wait", CALL_WAIT, "om", RESULT_C11},
    {"cnd_timedwait", CALL_WAIT, "omt", RESULT_C11},
    {"pthread_cond_signal cnd_signal", CALL_SIGNAL, "o"},
    {"pthread_cond_broadcast cnd_broadcast", CALL_BROADCAST, "o"},
    {"sem_wait", CALL_TAKE, "o", RESULT_ERRNO},
    {"sem_trywait", CALL_TAKE, "o", RESULT_ERRNO, true},
    {"sem_timedwait", CALL_TAKE, "ot", RESULT_ERRNO},
    {"sem_clockwait", CALL_TAKE, "o-t", RESULT_ERRNO},
    {"sem_post", CALL_POST, "o", RESULT_ERRNO},
    {"sem_getvalue", CALL_SEMAPHORE_VALUE, "ov", .is_try = true},
    {"pthread_barrier_wait", CALL_BARRIER, "o"},
    {"pthread_once call_once", CALL_ONCE, "of"},

    {"sleep", CALL_SLEEP, "s"},
    {"usleep", CALL_SLEEP, "u"},
    {"nanosleep thrd_sleep", CALL_SLEEP, "d"},
    {"sched_yield pthread_yield thrd_yield", CALL_YIELD, ""},

    {NET_FUNCTIONS(NAME_OF), CALL_NETWORK, ""},
    {LIBC_ADDRESSES(NAME_OF), CALL_LIBC, ""},

    {"printf puts perror putchar", CALL_PRINT, ""},
    {"fprintf", CALL_PRINT, "-"},
    {"fputs fputc putc", CALL_PRINT, "v-"},
    {"fwrite", CALL_PRINT, "vvv-"},
    {"vfprintf", CALL_LIBC, "-"},
    {LIBC_ALLOCATIONS(NAME_OF), CALL_ALLOCATE, ""},
    {LIBC_CLOCKS(NAME_OF), CALL_CLOCK, ""},
    {LIBC_STRINGS(NAME_OF) LIBC_NUMBERS(NAME_OF) LIBC_FORMATS(NAME_OF) LIBC_OTHERS(NAME_OF),
     CALL_LIBC, ""},
    {"expect expect_with_probability assume_aligned", CALL_FIRST_ARGUMENT, ""},
    {"abs labs llabs difftime isalnum isalpha isblank iscntrl isdigit isgraph islower isprint "
     "ispunct isspace isupper isxdigit tolower toupper sqrt sqrtf cbrt pow powf exp exp2 log log2 "
     "log10 sin cos tan asin acos atan atan2 sinh cosh tanh hypot fabs fabsf floor floorf ceil "
     "ceilf round roundf lround trunc fmod fmin fmax ldexp htons ntohs htonl ntohl",
     CALL_PURE, ""},

    // The model sends no signal, so what a program does about them changes nothing.
    {"signal __sysv_signal sigaction sigemptyset sigfillset sigaddset sigdelset sigprocmask "
     "pthread_sigmask prctl pthread_setname_np getenv secure_getenv srand srandom fflush setbuf "
     "setvbuf setlinebuf syslog openlog closelog tzset prefetch ia32_pause unlink alarm "
     "pthread_condattr_init pthread_condattr_setclock pthread_condattr_destroy "
     "pthread_mutexattr_destroy pthread_rwlockattr_destroy pthread_attr_destroy "
     "pthread_attr_setstacksize pthread_attr_setscope pthread_attr_setguardsize "
     "pthread_setconcurrency pthread_setcancelstate pthread_setcanceltype pthread_testcancel "
     "__sigsetjmp_cancel __pthread_register_cancel __pthread_unregister_cancel",
     CALL_NOTHING, ""},
};

const LibraryCall *library_call_find(const char *name, const StringVec *harmless) {
    if (strings_contain(harmless, name)) {
        return &call_of_nothing;
    }
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (word_is_listed(name, calls[i].names)) {
            return &calls[i];
        }
    }
    return &call_without_model;
}

const char *library_call_name(const Function *function) {
    static const char *const prefixes[] = {"__builtin_", "__isoc99_", "__isoc23_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (starts_with(function->name, prefixes[i])) {
            return function->name + strlen(prefixes[i]);
        }
    }
    return same_string(function->symbol, "__xpg_strerror_r") ? function->symbol : function->name;
}

Role library_call_role(const LibraryCall *call, uint32_t argument) {
    if (argument < strlen(call->roles)) {
        return (Role)call->roles[argument];
    }
    return call_runs_in_c(call->kind) || call->kind == CALL_NETWORK ? ROLE_VALUE : ROLE_IGNORED;
}

int library_call_argument(const LibraryCall *call, Role role) {
    const char *found = strchr(call->roles, (int)role);
    return found ? (int)(found - call->roles) : -1;
}

bool has_stand_in(const char *name) {
    return word_is_listed(name, "qsort bsearch getopt pthread_key_create dprintf gethostbyname "
                                "getnameinfo gethostname bcopy");
}

bool has_bytewise_stand_in(const char *name) {
    return word_is_listed(
        name, "strlen strnlen strcmp strncmp strcpy strncpy strcat strchr memcmp memcpy "
              "memmove memset abs labs isdigit isupper islower isalpha isalnum isspace "
              "tolower toupper atoi popcount popcountl popcountll");
}

const char *library_call_bound(const char *name) {
    return word_is_listed(name, "getenv secure_getenv")                   ? "an empty environment"
           : word_is_listed(name, "signal __sysv_signal sigaction alarm") ? "no signal from outside"
                                                                          : NULL;
}

bool is_mere_question(const char *name) {
    return word_is_listed(name, "getpid getppid gettid getuid geteuid getgid sched_getcpu clock");
}
