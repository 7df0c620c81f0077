// The injector: preloaded into heddle, it causes the fault that the plan names.
//
// Invariant: it takes itself out of the environment, so no program that heddle starts has it.
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include "base/clock.h"
#include "tests/faults/plan.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static Plan *plan;
static uintptr_t code_start, code_end;
static int victim_descriptor;

// The executable comes first.
static int find_code(struct dl_phdr_info *module, size_t size, void *unused) {
    (void)size;
    (void)unused;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            code_start = module->dlpi_addr + segment->p_vaddr;
            code_end = code_start + segment->p_memsz;
        }
    }
    return 1;
}

// With the signal blocked, a write beyond the limit fails as one to a full disk does.
static void limit_files(rlim_t size) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size});
}

__attribute__((constructor)) static void read_plan(void) {
    const char *path = getenv(PLAN_VARIABLE);
    int file = path ? open(path, O_RDWR) : -1;
    void *page = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (page == MAP_FAILED) {
        abort();
    }
    close(file);
    unsetenv("LD_PRELOAD");
    unsetenv(PLAN_VARIABLE);
    dl_iterate_phdr(find_code, NULL);
    plan = page;
    if (plan->size_limit) {
        limit_files(plan->size_limit);
    }
}

static bool is_heddle(uintptr_t caller) {
    return caller >= code_start && caller < code_end;
}

static bool fails(Event event, int cause) {
    if (!plan) {
        return false;
    }
    unsigned number = ++plan->counts[event];
    if (event != plan->failing || number < plan->nth || (number > plan->nth && !plan->is_lasting)) {
        return false;
    }
    plan->has_struck = true;
    errno = cause;
    return true;
}

typedef struct {
    bool has_passed_allocator;
    uintptr_t caller;
} Search;

// Every allocation comes through cli/allocator.c, so it is the frame after that one that tells.
static _Unwind_Reason_Code find_caller(struct _Unwind_Context *frame, void *argument) {
    Search *search = argument;
    search->caller = _Unwind_GetIP(frame);
    if (search->has_passed_allocator) {
        return _URC_END_OF_STACK;
    }
    search->has_passed_allocator = is_heddle(search->caller);
    return _URC_NO_REASON;
}

static bool allocation_fails(void) {
    Search search = {0};
    if (!plan || plan->failing > EVENT_LIBRARY_ALLOCATION) {
        return false;
    }
    _Unwind_Backtrace(find_caller, &search);
    return fails(is_heddle(search.caller) ? EVENT_ALLOCATION : EVENT_LIBRARY_ALLOCATION, ENOMEM);
}

static bool write_fails(uintptr_t caller) {
    return is_heddle(caller) && fails(EVENT_WRITE, ENOSPC);
}

static bool spawn_fails(uintptr_t caller, int cause) {
    return is_heddle(caller) && fails(EVENT_SPAWN, cause);
}

void *malloc(size_t size) {
    return allocation_fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size) {
    return allocation_fails() ? NULL : __libc_realloc(old, size);
}

void *mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    return is_heddle(CALLER) && fails(EVENT_ALLOCATION, ENOMEM)
               ? MAP_FAILED
               : mmap64(at, size, protection, flags, file, offset);
}

// A full disk leaves pipes and sockets alone.
ssize_t write(int file, const void *data, size_t size) {
    struct stat status;
    bool is_spared =
        plan && plan->is_lasting && fstat(file, &status) == 0 && !S_ISREG(status.st_mode);
    return !is_spared && write_fails(CALLER) ? -1 : syscall(SYS_write, file, data, size);
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
    return write_fails(CALLER) ? -1 : pwrite64(file, data, size, offset);
}

int ftruncate(int file, off_t size) {
    return write_fails(CALLER) ? -1 : ftruncate64(file, size);
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return creates && write_fails(CALLER) ? -1 : openat(AT_FDCWD, path, flags, mode);
}

int rename(const char *from, const char *to) {
    return write_fails(CALLER) ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int link(const char *from, const char *to) {
    return write_fails(CALLER) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) != 0 && write_fails(CALLER) ? -1 : mkdirat(AT_FDCWD, path, mode);
}

char *mkdtemp(char *pattern) {
    return write_fails(CALLER) ? NULL : REAL(mkdtemp)(pattern);
}

int pipe2(int ends[2], int flags) {
    return spawn_fails(CALLER, EMFILE) ? -1 : (int)syscall(SYS_pipe2, ends, flags);
}

int socketpair(int domain, int type, int protocol, int ends[2]) {
    return spawn_fails(CALLER, EMFILE) ? -1 : REAL(socketpair)(domain, type, protocol, ends);
}

pid_t fork(void) {
    return spawn_fails(CALLER, EAGAIN) ? -1 : REAL(fork)();
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    return spawn_fails(CALLER, EAGAIN) ? EAGAIN
                                       : REAL(pthread_create)(thread, attributes, run, argument);
}

// The descriptor stands for that one child, so the signal can reach no other process.
static void *kill_victim(void *unused) {
    struct pollfd end = {.fd = victim_descriptor, .events = POLLIN};
    long nanoseconds = (long)(plan->delay * 1e9);
    struct timespec delay = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    if (ppoll(&end, 1, &delay, NULL) == 0) {
        syscall(SYS_pidfd_send_signal, victim_descriptor, SIGKILL, NULL, 0);
        plan->has_struck = true;
    }
    return unused;
}

int clone(int (*run)(void *), void *stack, int flags, void *argument, ...) {
    pid_t child = spawn_fails(CALLER, EAGAIN) ? -1 : REAL(clone)(run, stack, flags, argument);
    if (child > 0 && plan->victim && plan->victim <= plan->child_count &&
        plan->children[plan->victim - 1].pid == child) {
        pthread_t killer;
        victim_descriptor = (int)syscall(SYS_pidfd_open, child, 0);
        REAL(pthread_create)(&killer, NULL, kill_victim, NULL);
    }
    return child;
}

// Called by the child, while it still shares heddle's memory.
int execve(const char *path, char *const arguments[], char *const environment[]) {
    if (spawn_fails(CALLER, EAGAIN)) {
        return -1;
    }
    if (plan->child_count < MOST_CHILDREN) {
        Spawned *child = &plan->children[plan->child_count++];
        *child = (Spawned){.pid = getpid(), .start = clock_seconds()};
        memcpy(child->path, path, strnlen(path, sizeof child->path - 1));
    }
    return (int)syscall(SYS_execve, path, arguments, environment);
}

pid_t waitpid(pid_t wanted, int *status, int options) {
    pid_t ended = wait4(wanted, status, options, NULL);
    for (unsigned i = 0; plan && i < plan->child_count; i++) {
        if (plan->children[i].pid == ended) {
            plan->children[i].seconds = clock_seconds() - plan->children[i].start;
        }
    }
    return ended;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
