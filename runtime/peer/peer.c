// Finding the shared page, and keeping a peer where heddle can see it and end it.
#include "runtime/peer/peer.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_YIELDS = 2000
};

static int number;

PeerPage *peer_page(void) {
    static PeerPage alone;
    static PeerPage *page;
    if (!page) {
        const char *path = getenv(PEER_PAGE_VARIABLE);
        const char *digits = getenv(PEER_NUMBER_VARIABLE);
        int file = path ? (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR) : -1;
        void *shared = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        close(file);
        number = digits ? (int)(strtoul(digits, NULL, 10) % (MOST_PEERS + 1)) : 0;
        page = shared == MAP_FAILED ? &alone : shared;
        page->has_library[number] = true;
    }
    return page;
}

__attribute__((constructor)) int peer_number(void) {
    peer_page();
    return number;
}

void peer_wait_while(_Atomic int *word, int value) {
    int type = 0;
    // NOLINTNEXTLINE(cert-pos47-c): as libc does around a call that blocks.
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, &type);
    while (*word == value) {
        syscall(SYS_futex, word, FUTEX_WAIT, value, NULL);
    }
    pthread_setcanceltype(type, NULL);
}

// A peer is known by its process group, so it stays in that.
REPLACED pid_t setsid(void) {
    return getpid();
}

REPLACED int setpgid(pid_t process, pid_t group) {
    (void)process;
    (void)group;
    return 0;
}

REPLACED int daemon(int keeps_directory, int keeps_streams) {
    (void)keeps_streams;
    return keeps_directory ? 0 : chdir("/");
}

typedef struct {
    void *(*routine)(void *);
    void *argument;
    _Atomic int id;
} Start;

static void *begin_thread(void *argument) {
    Start *start = argument;
    Start own = {start->routine, start->argument};
    start->id = gettid();
    return own.routine(own.argument);
}

static bool is_running(int thread) {
    char text[256] = "";
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);
    int file = (int)syscall(SYS_openat, AT_FDCWD, text, O_RDONLY);
    ssize_t size = file < 0 ? 0 : read(file, text, sizeof text - 1);
    close(file);
    const char *name_end = size > 0 ? memrchr(text, ')', (size_t)size) : NULL;
    return name_end && name_end[2] == 'R';
}

// A new thread runs until it first waits, so threads do not race for their first connections.
REPLACED int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument) {
    Start start = {routine, argument};
    int failure = NEXT(pthread_create)(handle, attributes, begin_thread, &start);
    for (int yields = 0;
         !failure && (!start.id || (yields++ < MOST_YIELDS && is_running(start.id)));) {
        // It spins: heddle takes a peer whose threads all sleep to have finished.
        sched_yield();
    }
    return failure;
}
