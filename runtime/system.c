#include "runtime/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

long system_call_with(long number, const long arguments[6]) {
    int saved = errno;
    // It is not imported, so that heddle can tell from the imports whether the program calls it.
    long result = REAL(syscall)(number, arguments[0], arguments[1], arguments[2], arguments[3],
                                arguments[4], arguments[5]);
    result = result == -1 ? -errno : result;
    errno = saved;
    return result;
}

void *system_reserve(size_t size) {
    long address = system_call(SYS_mmap, 0, (long)size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (address < 0) {
        system_give_up("out of memory");
    }
    return (void *)address;
}

void system_wait_while(_Atomic int *word, int value) {
    while (*word == value) {
        system_call(SYS_futex, (long)word, FUTEX_WAIT_PRIVATE, value);
    }
}

void system_set_and_wake(_Atomic int *word, int value) {
    *word = value;
    system_call(SYS_futex, (long)word, FUTEX_WAKE_PRIVATE, 1);
}

uint64_t system_time(clockid_t clock) {
    struct timespec now = {0};
    int saved = errno;
    REAL(clock_gettime)(clock, &now);
    errno = saved;
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

void system_sleep(uint64_t nanoseconds) {
    struct timespec length = to_timespec(nanoseconds);
    system_call(SYS_nanosleep, (long)&length);
}

// Only such a mapping can be duplicated by remapping none of it.
bool system_is_shared(uintptr_t address) {
    static const long page = 4096;
    long copy = system_call(SYS_mremap, (long)address & -page, 0, page, MREMAP_MAYMOVE);
    if (copy > 0) {
        system_call(SYS_munmap, copy, page);
    }
    return copy > 0;
}

size_t system_read_file(const char *path, char *buffer, size_t capacity) {
    long descriptor = system_call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
    long length = 0;
    if (descriptor >= 0) {
        length = system_call(SYS_read, descriptor, (long)buffer, (long)capacity - 1);
        system_call(SYS_close, descriptor);
    }
    length = length < 0 ? 0 : length;
    buffer[length] = '\0';
    return (size_t)length;
}

void system_give_up(const char *reason) {
    const char *const parts[] = {"heddle runtime: ", reason, "\n"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        system_call(SYS_write, STDERR_FILENO, (long)parts[i], (long)strlen(parts[i]));
    }
    _exit(127);
}

static void *find_if_there(const char *name) {
    int saved = errno;
    // Some glibc releases answer dlsym with the oldest condition variables, which are another type.
    void *found = NULL;
#ifdef __x86_64__
    if (strncmp(name, "pthread_cond_", strlen("pthread_cond_")) == 0) {
        found = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    }
#endif
    found = found ? found : dlsym(RTLD_NEXT, name);
    errno = saved;
    return found;
}

void *system_find(const char *name) {
    void *found = find_if_there(name);
    if (!found) {
        system_give_up("a function of libc is missing; is the program linked statically?");
    }
    return found;
}

// The linker's names for the ends of the section.
extern RealFunction __start_heddle_real[], __stop_heddle_real[];

void system_find_all(void) {
    for (RealFunction *real = __start_heddle_real; real < __stop_heddle_real; real++) {
        real->found = find_if_there(real->name);
    }
}
