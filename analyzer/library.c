#include "analyzer/library.h"

#include <string.h>

#include "base/text.h"

const LibraryObject library_constants = {"string literals", .is_read_only = true};
const LibraryObject library_thread_results = {"thread results"};
const LibraryObject library_specific_values = {"thread-specific values", .is_thread_local = true};
const LibraryObject library_default_loop = {"default event loop"};
const LibraryObject library_exit_handlers = {"exit handlers"};
const LibraryObject library_atomic_section = {"atomic section"};

const LibraryFunction library_assumption = {"assume", "v", ROLE_ASSUME};

static const LibraryObject error_number = {"errno", .is_thread_local = true};
static const LibraryObject time_buffer = {"static buffer of gmtime and localtime"};
static const LibraryObject time_text = {"static buffer of asctime and ctime"};
static const LibraryObject token_position = {"static state of strtok"};
static const LibraryObject host_entry = {"static buffer of gethostbyname"};
static const LibraryObject service_entry = {"static buffer of getservbyname"};
static const LibraryObject protocol_entry = {"static buffer of getprotobyname"};
static const LibraryObject user_entry = {"static buffer of getpwnam"};
static const LibraryObject group_entry = {"static buffer of getgrnam"};
static const LibraryObject terminal_name = {"static buffer of ttyname"};
static const LibraryObject password_hash = {"static buffer of crypt"};
static const LibraryObject environment = {"environ"};
static const LibraryObject random_state = {"static state of drand48"};

enum {
    TRY = TRAIT_MAY_FAIL,
    TRY_TRUE = TRAIT_MAY_FAIL | TRAIT_TRUE_IS_OK,
    FIRST = TRAIT_RETURNS_FIRST,
    SECOND = TRAIT_RETURNS_SECOND,
    STATE = TRAIT_RETURNS_STATE,
};

static const LibraryFunction functions[] = {
    // POSIX threads.
    {"pthread_create", "H-fv", ROLE_SPAWN},
    {"pthread_join", "hR", ROLE_JOIN},
    {"pthread_tryjoin_np", "hR", ROLE_JOIN, TRY},
    {"pthread_timedjoin_np", "hRr", ROLE_JOIN, TRY},
    {"pthread_exit", "v", ROLE_THREAD_EXIT},
    {"pthread_cancel", "v", ROLE_CANCEL},
    {"__pthread_register_cancel", "", ROLE_CLEAN_UP},
    {"__pthread_cleanup_routine", "", ROLE_CLEAN_UP},
    {"_pthread_cleanup_push", "", ROLE_CLEAN_UP},
    {"pthread_setcancelstate", "-w", ROLE_CLEAN_UP},
    {"pthread_mutexattr_setrobust", "", ROLE_CLEAN_UP},
    {"pthread_mutexattr_settype", "", ROLE_LOCK_TYPE},
    {"pthread_mutexattr_setkind_np", "", ROLE_LOCK_TYPE},
    {"pthread_mutexattr_init", "", ROLE_LOCK_ATTRIBUTES},
    {"pthread_once", "of", ROLE_ONCE},
    {"pthread_key_create", "w-"},
    {"pthread_setspecific", "-v", ROLE_SET_SPECIFIC},
    {"pthread_getspecific", "-", ROLE_GET_SPECIFIC},
    {"pthread_mutex_init", "ov", ROLE_LOCK_INIT},
    {"pthread_mutex_destroy", "o", ROLE_DESTROY},
    {"pthread_mutex_lock", "o", ROLE_LOCK},
    {"pthread_mutex_trylock", "o", ROLE_LOCK, TRY},
    {"pthread_mutex_timedlock", "or", ROLE_LOCK, TRY},
    {"pthread_mutex_clocklock", "o-r", ROLE_LOCK, TRY},
    {"pthread_mutex_unlock", "o", ROLE_UNLOCK},
    {"pthread_spin_init", "o", ROLE_SYNC_INIT},
    {"pthread_spin_destroy", "o", ROLE_DESTROY},
    {"pthread_spin_lock", "o", ROLE_LOCK},
    {"pthread_spin_trylock", "o", ROLE_LOCK, TRY},
    {"pthread_spin_unlock", "o", ROLE_UNLOCK},
    {"pthread_rwlock_init", "o", ROLE_SYNC_INIT},
    {"pthread_rwlock_destroy", "o", ROLE_DESTROY},
    {"pthread_rwlock_rdlock", "o", ROLE_LOCK, TRAIT_SHARED},
    {"pthread_rwlock_tryrdlock", "o", ROLE_LOCK, TRAIT_SHARED | TRY},
    {"pthread_rwlock_timedrdlock", "or", ROLE_LOCK, TRAIT_SHARED | TRY},
    {"pthread_rwlock_clockrdlock", "o-r", ROLE_LOCK, TRAIT_SHARED | TRY},
    {"pthread_rwlock_wrlock", "o", ROLE_LOCK},
    {"pthread_rwlock_trywrlock", "o", ROLE_LOCK, TRY},
    {"pthread_rwlock_timedwrlock", "or", ROLE_LOCK, TRY},
    {"pthread_rwlock_clockwrlock", "o-r", ROLE_LOCK, TRY},
    {"pthread_rwlock_unlock", "o", ROLE_UNLOCK},
    {"pthread_cond_init", "o", ROLE_SYNC_INIT},
    {"pthread_cond_destroy", "o", ROLE_DESTROY},
    {"pthread_cond_wait", "ov", ROLE_CONDITION_WAIT},
    {"pthread_cond_timedwait", "ovr", ROLE_CONDITION_WAIT, TRY},
    {"pthread_cond_clockwait", "ov-r", ROLE_CONDITION_WAIT, TRY},
    {"pthread_cond_signal", "o", ROLE_NOTIFY},
    {"pthread_cond_broadcast", "o", ROLE_NOTIFY, TRAIT_WAKES_ALL},
    {"pthread_barrier_init", "o", ROLE_SYNC_INIT},
    {"pthread_barrier_destroy", "o", ROLE_DESTROY},
    {"pthread_barrier_wait", "o", ROLE_BARRIER},
    {"sem_init", "o-v", ROLE_SEMAPHORE_INIT},
    {"sem_destroy", "o", ROLE_DESTROY},
    {"sem_wait", "o", ROLE_SEMAPHORE_WAIT},
    {"sem_trywait", "o", ROLE_SEMAPHORE_WAIT, TRY},
    {"sem_timedwait", "or", ROLE_SEMAPHORE_WAIT, TRY},
    {"sem_post", "o", ROLE_SEMAPHORE_POST},
    {"flockfile", "o", ROLE_LOCK, TRAIT_RECURSIVE},
    {"ftrylockfile", "o", ROLE_LOCK, TRAIT_RECURSIVE | TRY},
    {"funlockfile", "o", ROLE_UNLOCK},
    // C11 threads.
    {"thrd_create", "Hfv", ROLE_SPAWN},
    {"thrd_join", "hw", ROLE_JOIN},
    {"thrd_exit", "-", ROLE_THREAD_EXIT},
    {"call_once", "of", ROLE_ONCE},
    {"tss_create", "w-"},
    {"tss_set", "-v", ROLE_SET_SPECIFIC},
    {"tss_get", "-", ROLE_GET_SPECIFIC},
    {"mtx_init", "ov", ROLE_LOCK_INIT},
    {"mtx_destroy", "o", ROLE_DESTROY},
    {"mtx_lock", "o", ROLE_LOCK},
    {"mtx_trylock", "o", ROLE_LOCK, TRY},
    {"mtx_timedlock", "or", ROLE_LOCK, TRY},
    {"mtx_unlock", "o", ROLE_UNLOCK},
    {"cnd_init", "o", ROLE_SYNC_INIT},
    {"cnd_destroy", "o", ROLE_DESTROY},
    {"cnd_wait", "ov", ROLE_CONDITION_WAIT},
    {"cnd_timedwait", "ovr", ROLE_CONDITION_WAIT, TRY},
    {"cnd_signal", "o", ROLE_NOTIFY},
    {"cnd_broadcast", "o", ROLE_NOTIFY, TRAIT_WAKES_ALL},
    // GLib.
    {"g_thread_new", "-fv", ROLE_SPAWN},
    {"g_thread_try_new", "-fv", ROLE_SPAWN},
    {"g_thread_join", "h", ROLE_JOIN},
    {"g_mutex_init", "o", ROLE_LOCK_INIT},
    {"g_mutex_clear", "o", ROLE_DESTROY},
    {"g_rec_mutex_init", "o", ROLE_LOCK_INIT, TRAIT_RECURSIVE},
    {"g_rec_mutex_clear", "o", ROLE_DESTROY},
    {"g_rw_lock_init", "o", ROLE_SYNC_INIT},
    {"g_rw_lock_clear", "o", ROLE_DESTROY},
    {"g_cond_init", "o", ROLE_SYNC_INIT},
    {"g_cond_clear", "o", ROLE_DESTROY},
    {"g_mutex_lock", "o", ROLE_LOCK},
    {"g_mutex_trylock", "o", ROLE_LOCK, TRY_TRUE},
    {"g_mutex_unlock", "o", ROLE_UNLOCK},
    {"g_rec_mutex_lock", "o", ROLE_LOCK, TRAIT_RECURSIVE},
    {"g_rec_mutex_trylock", "o", ROLE_LOCK, TRAIT_RECURSIVE | TRY_TRUE},
    {"g_rec_mutex_unlock", "o", ROLE_UNLOCK},
    {"g_rw_lock_reader_lock", "o", ROLE_LOCK, TRAIT_SHARED},
    {"g_rw_lock_reader_trylock", "o", ROLE_LOCK, TRAIT_SHARED | TRY_TRUE},
    {"g_rw_lock_reader_unlock", "o", ROLE_UNLOCK},
    {"g_rw_lock_writer_lock", "o", ROLE_LOCK},
    {"g_rw_lock_writer_trylock", "o", ROLE_LOCK, TRY_TRUE},
    {"g_rw_lock_writer_unlock", "o", ROLE_UNLOCK},
    {"g_cond_wait", "ov", ROLE_CONDITION_WAIT},
    {"g_cond_wait_until", "ov", ROLE_CONDITION_WAIT, TRY_TRUE},
    {"g_cond_signal", "o", ROLE_NOTIFY},
    {"g_cond_broadcast", "o", ROLE_NOTIFY, TRAIT_WAKES_ALL},
    {"g_malloc", "", ROLE_ALLOCATE},
    {"g_malloc0", "", ROLE_ALLOCATE},
    {"g_malloc_n", "", ROLE_ALLOCATE},
    {"g_malloc0_n", "", ROLE_ALLOCATE},
    {"g_realloc", "o", ROLE_ALLOCATE},
    {"g_strdup", "r", ROLE_ALLOCATE},
    {"g_free", "o", ROLE_FREE},
    {"g_idle_add", "fv", ROLE_REGISTER},
    {"g_timeout_add", "-fv", ROLE_REGISTER},
    {"g_main_loop_run", "", ROLE_RUN_LOOP},
    // libuv.
    {"uv_thread_create", "Hfv", ROLE_SPAWN},
    {"uv_thread_join", "H", ROLE_JOIN},
    {"uv_once", "of", ROLE_ONCE},
    {"uv_thread_create_ex", "H-fv", ROLE_SPAWN},
    {"uv_queue_work", "-vf", ROLE_SPAWN},
    {"uv_mutex_init", "o", ROLE_LOCK_INIT},
    {"uv_mutex_destroy", "o", ROLE_DESTROY},
    {"uv_rwlock_init", "o", ROLE_SYNC_INIT},
    {"uv_rwlock_destroy", "o", ROLE_DESTROY},
    {"uv_cond_init", "o", ROLE_SYNC_INIT},
    {"uv_cond_destroy", "o", ROLE_DESTROY},
    {"uv_sem_destroy", "o", ROLE_DESTROY},
    {"uv_sem_trywait", "o", ROLE_SEMAPHORE_WAIT, TRY},
    {"uv_mutex_lock", "o", ROLE_LOCK},
    {"uv_mutex_trylock", "o", ROLE_LOCK, TRY},
    {"uv_mutex_unlock", "o", ROLE_UNLOCK},
    {"uv_mutex_init_recursive", "o", ROLE_LOCK_INIT, TRAIT_RECURSIVE},
    {"uv_rwlock_rdlock", "o", ROLE_LOCK, TRAIT_SHARED},
    {"uv_rwlock_tryrdlock", "o", ROLE_LOCK, TRAIT_SHARED | TRY},
    {"uv_rwlock_rdunlock", "o", ROLE_UNLOCK},
    {"uv_rwlock_wrlock", "o", ROLE_LOCK},
    {"uv_rwlock_trywrlock", "o", ROLE_LOCK, TRY},
    {"uv_rwlock_wrunlock", "o", ROLE_UNLOCK},
    {"uv_cond_wait", "ov", ROLE_CONDITION_WAIT},
    {"uv_cond_timedwait", "ov", ROLE_CONDITION_WAIT, TRY},
    {"uv_cond_signal", "o", ROLE_NOTIFY},
    {"uv_cond_broadcast", "o", ROLE_NOTIFY, TRAIT_WAKES_ALL},
    {"uv_sem_init", "ov", ROLE_SEMAPHORE_INIT},
    {"uv_sem_wait", "o", ROLE_SEMAPHORE_WAIT},
    {"uv_sem_post", "o", ROLE_SEMAPHORE_POST},
    {"uv_barrier_wait", "o", ROLE_BARRIER},
    {"uv_async_init", "-vf", ROLE_REGISTER},
    {"uv_timer_start", "vf", ROLE_REGISTER},
    {"uv_run", "", ROLE_RUN_LOOP},
    // libevent.
    {"event_init", "", ROLE_ALLOCATE},
    {"event_base_new", "", ROLE_ALLOCATE},
    {"event_base_new_with_config", "", ROLE_ALLOCATE},
    {"event_set", "o--fv", ROLE_REGISTER},
    {"event_base_set", "ov", ROLE_ATTACH},
    {"event_assign", "-o--fv", ROLE_REGISTER},
    {"event_new", "o--fv", ROLE_REGISTER},
    {"event_base_loop", "o", ROLE_RUN_LOOP},
    {"event_base_dispatch", "o", ROLE_RUN_LOOP},
    {"event_dispatch", "", ROLE_RUN_LOOP},
    {"event_loop", "", ROLE_RUN_LOOP},
    // SV-COMP.
    {"__VERIFIER_atomic_begin", "", ROLE_LOCK, TRAIT_RECURSIVE, &library_atomic_section},
    {"__VERIFIER_atomic_end", "", ROLE_UNLOCK, 0, &library_atomic_section},
    {"__VERIFIER_assume", "v", ROLE_ASSUME},
    // The process.
    {"atexit", "f", ROLE_AT_EXIT},
    {"abort", "", ROLE_EXIT},
    {"exit", "", ROLE_EXIT},
    {"_exit", "", ROLE_EXIT},
    {"_Exit", "", ROLE_EXIT},
    {"quick_exit", "", ROLE_EXIT},
    // Compilers.
    {"__builtin_expect", "v", ROLE_IDENTITY},
    // Signals.
    {"signal", "-f", ROLE_SIGNAL},
    {"sigaction", "-F", ROLE_SIGNAL},
    {"sigprocmask", "-rw", ROLE_SIGNAL_MASK},
    {"pthread_sigmask", "-rw", ROLE_SIGNAL_MASK},
    // Allocation.
    {"malloc", "", ROLE_ALLOCATE},
    {"calloc", "", ROLE_ALLOCATE},
    {"valloc", "", ROLE_ALLOCATE},
    {"memalign", "", ROLE_ALLOCATE},
    {"aligned_alloc", "", ROLE_ALLOCATE},
    {"mmap", "", ROLE_ALLOCATE},
    {"mmap64", "", ROLE_ALLOCATE},
    {"sem_open", "r", ROLE_ALLOCATE},
    {"realloc", "o", ROLE_ALLOCATE},
    {"reallocarray", "o", ROLE_ALLOCATE},
    {"posix_memalign", "R", ROLE_ALLOCATE},
    {"strdup", "r", ROLE_ALLOCATE},
    {"strndup", "r", ROLE_ALLOCATE},
    {"asprintf", "Rr*", ROLE_ALLOCATE},
    {"vasprintf", "Rr", ROLE_ALLOCATE},
    {"free", "o", ROLE_FREE},
    // Bytes and strings.
    {"memcpy", "wrn", ROLE_COPY, FIRST},
    {"memmove", "wrn", ROLE_COPY, FIRST},
    {"mempcpy", "wrn", ROLE_COPY, FIRST},
    {"bcopy", "rwn", ROLE_COPY},
    {"memset", "w-n", ROLE_NONE, FIRST},
    {"bzero", "wn"},
    {"explicit_bzero", "wn"},
    {"memcmp", "rrn"},
    {"memchr", "r-n", ROLE_NONE, FIRST},
    {"memrchr", "r-n", ROLE_NONE, FIRST},
    {"memmem", "r-r", ROLE_NONE, FIRST},
    {"strcpy", "wr", ROLE_NONE, FIRST},
    {"strncpy", "wr", ROLE_NONE, FIRST},
    {"stpcpy", "wr", ROLE_NONE, FIRST},
    {"stpncpy", "wr", ROLE_NONE, FIRST},
    {"strcat", "wr", ROLE_NONE, FIRST},
    {"strncat", "wr", ROLE_NONE, FIRST},
    {"strlcpy", "wr"},
    {"strlcat", "wr"},
    {"strlen", "r"},
    {"strnlen", "r"},
    {"strcmp", "rr"},
    {"strncmp", "rr"},
    {"strcasecmp", "rr"},
    {"strncasecmp", "rr"},
    {"strcoll", "rr"},
    {"strspn", "rr"},
    {"strcspn", "rr"},
    {"strchr", "r", ROLE_NONE, FIRST},
    {"strchrnul", "r", ROLE_NONE, FIRST},
    {"strrchr", "r", ROLE_NONE, FIRST},
    {"strstr", "rr", ROLE_NONE, FIRST},
    {"strcasestr", "rr", ROLE_NONE, FIRST},
    {"strpbrk", "rr", ROLE_NONE, FIRST},
    {"strtok_r", "wrw", ROLE_NONE, FIRST},
    {"strsep", "wr"},
    {"strerror_r", "-w"},
    {"atoi", "r"},
    {"atol", "r"},
    {"atoll", "r"},
    {"atof", "r"},
    {"strtol", "rw"},
    {"strtoll", "rw"},
    {"strtoul", "rw"},
    {"strtoull", "rw"},
    {"strtod", "rw"},
    {"strtof", "rw"},
    {"rand_r", "w"},
    {"qsort", "w--f", ROLE_CALL_BACK},
    {"qsort_r", "w--fv", ROLE_CALL_BACK},
    {"bsearch", "rr--f", ROLE_CALL_BACK, SECOND},
    // Formatted and plain input and output.
    {"printf", "r*"},
    {"fprintf", "dr*"},
    {"dprintf", "dr*"},
    {"syslog", "-r*"},
    {"sprintf", "wr*"},
    {"snprintf", "w-r*"},
    {"vprintf", "r"},
    {"vfprintf", "dr"},
    {"vsprintf", "wr"},
    {"vsnprintf", "w-r"},
    {"scanf", "rw*"},
    {"fscanf", "drw*"},
    {"sscanf", "rrw*"},
    {"puts", "r"},
    {"fputs", "rd"},
    {"perror", "r"},
    {"fgets", "w-d", ROLE_NONE, FIRST},
    {"getline", "wwd"},
    {"fread", "w--d"},
    {"fwrite", "r--d"},
    {"fputc", "-d"},
    {"fflush", "d"},
    {"fsync", "d"},
    {"fclose", "d", ROLE_CLOSE},
    {"close", "d", ROLE_CLOSE},
    {"fopen", "rr"},
    {"open", "r"},
    {"read", "vwn", ROLE_RECEIVE},
    {"pread", "dwn"},
    {"write", "vrn", ROLE_SEND},
    {"pwrite", "drn"},
    {"recv", "vwn", ROLE_RECEIVE},
    {"recvfrom", "dwn--w"},
    {"send", "vrn", ROLE_SEND},
    {"sendto", "drn"},
    {"pipe", "w"},
    {"socketpair", "---w"},
    {"stat", "rw"},
    {"lstat", "rw"},
    {"fstat", "-w"},
    {"getcwd", "w", ROLE_NONE, FIRST},
    {"inet_ntop", "-rw"},
    {"inet_pton", "-rw"},
    // Time.
    {"time", "w"},
    {"gettimeofday", "w"},
    {"clock_gettime", "-w"},
    {"nanosleep", "rw"},
    {"mktime", "w"},
    {"strftime", "w-rr"},
    {"gmtime_r", "rw", ROLE_NONE, SECOND},
    {"localtime_r", "rw", ROLE_NONE, SECOND},
    {"asctime_r", "rw", ROLE_NONE, SECOND},
    {"ctime_r", "rw", ROLE_NONE, SECOND},
    // Hidden state.
    {"__errno_location", "", ROLE_NONE, STATE, &error_number},
    {"gmtime", "r", ROLE_NONE, STATE, &time_buffer},
    {"localtime", "r", ROLE_NONE, STATE, &time_buffer},
    {"asctime", "r", ROLE_NONE, STATE, &time_text},
    {"ctime", "r", ROLE_NONE, STATE, &time_text},
    {"strtok", "wr", ROLE_NONE, FIRST, &token_position},
    {"gethostbyname", "r", ROLE_NONE, STATE, &host_entry},
    {"gethostbyaddr", "r", ROLE_NONE, STATE, &host_entry},
    {"getservbyname", "rr", ROLE_NONE, STATE, &service_entry},
    {"getprotobyname", "r", ROLE_NONE, STATE, &protocol_entry},
    {"getpwnam", "r", ROLE_NONE, STATE, &user_entry},
    {"getpwuid", "", ROLE_NONE, STATE, &user_entry},
    {"getgrnam", "r", ROLE_NONE, STATE, &group_entry},
    {"getgrgid", "", ROLE_NONE, STATE, &group_entry},
    {"ttyname", "", ROLE_NONE, STATE, &terminal_name},
    {"crypt", "rr", ROLE_NONE, STATE, &password_hash},
    {"getenv", "r", ROLE_NONE, TRAIT_ONLY_LOOKS, &environment},
    {"setenv", "rr", ROLE_NONE, 0, &environment},
    {"putenv", "r", ROLE_NONE, 0, &environment},
    {"unsetenv", "r", ROLE_NONE, 0, &environment},
    {"drand48", "", ROLE_NONE, 0, &random_state},
    {"lrand48", "", ROLE_NONE, 0, &random_state},
    {"mrand48", "", ROLE_NONE, 0, &random_state},
    {"srand48", "", ROLE_NONE, 0, &random_state},
};

static bool overrides_definition(const LibraryFunction *row) {
    return library_synchronises(row) || row->role == ROLE_SPAWN || row->role == ROLE_JOIN ||
           row->role == ROLE_ALLOCATE || row->role == ROLE_FREE;
}

const LibraryFunction *library_find(const Function *function) {
    static const char builtin[] = "__builtin_";
    const char *name = function->name;
    name += starts_with(name, builtin) ? strlen(builtin) : 0;
    bool is_own = (function->is_defined || function->is_skipped) && !function->is_system;
    if (is_own && function->linkage == LINKAGE_INTERNAL) {
        return NULL;
    }
    for (const LibraryFunction *row = functions; row < functions + COUNT_OF(functions); row++) {
        const char *wanted = row->name[0] == '_' ? function->name : name;
        if (row->name[0] == wanted[0] && strcmp(row->name, wanted) == 0) {
            return !is_own || overrides_definition(row) ? row : NULL;
        }
    }
    return NULL;
}

bool library_is_atomic_function(const Function *function) {
    return starts_with(function->name, "__VERIFIER_atomic_");
}

char library_argument(const LibraryFunction *function, uint32_t position) {
    size_t length = strlen(function->signature);
    if (length >= 2 && function->signature[length - 1] == '*' && position >= length - 1) {
        return function->signature[length - 2];
    }
    return position < length ? function->signature[position] : ARGUMENT_OTHER;
}

int library_position(const LibraryFunction *function, char letter) {
    const char *found = strchr(function->signature, letter);
    return found ? (int)(found - function->signature) : -1;
}

bool library_synchronises(const LibraryFunction *function) {
    return function->role >= ROLE_LOCK && function->role <= ROLE_ONCE;
}
