#include "runtime/explore/berths.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/explore/snapshot.h"
#include "runtime/record/fault.h"
#include "runtime/sched/scheduler.h"

enum {
    BERTHS = 512,
    GUARD_SIZE = 64 << 10,
    STACK_SIZE = 8 << 20,
    DESCRIPTOR_WORDS = 400, // glibc keeps a thread's id within so many of its handle.
};

typedef struct {
    char guard[GUARD_SIZE];
    char stack[STACK_SIZE];
    char crash_stack[CRASH_STACK_SIZE];
    Thread thread;
    bool is_guarded;
} __attribute__((aligned(GUARD_SIZE))) Berth;

static Berth *berths;
static size_t id_place; // Of the word that the kernel clears once a thread is gone.

bool berths_open(void) {
    const int *words = (const int *)pthread_self();
    for (pid_t own = gettid(); id_place < DESCRIPTOR_WORDS && words[id_place] != own;) {
        id_place++;
    }
    long address = system_call(SYS_mmap, 0, (BERTHS + 1) * sizeof(Berth), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (address >= 0 && id_place < DESCRIPTOR_WORDS) {
        berths = (Berth *)((address + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE);
    }
    return berths != NULL;
}

Thread *berths_thread(uint32_t number) {
    return &berths[number].thread;
}

Thread *berths_admit(uint32_t number) {
    if (!berths || number >= BERTHS) {
        snapshot_spoil();
        return NULL;
    }
    Berth *berth = &berths[number];
    if (!berth->is_guarded) {
        berth->is_guarded = true;
        system_call(SYS_mprotect, (long)berth->guard, GUARD_SIZE, PROT_NONE);
    }
    return memset(&berth->thread, 0, offsetof(Thread, held));
}

static Berth *berth_of(const Thread *thread) {
    return berths && thread->number < BERTHS ? &berths[thread->number] : NULL;
}

void *berths_crash_stack(const Thread *thread) {
    return berth_of(thread) ? berth_of(thread)->crash_stack : NULL;
}

int berths_start(Thread *thread, pthread_t *handle, const pthread_attr_t *attributes,
                 void *(*routine)(void *)) {
    pthread_attr_t own;
    size_t size = 0;
    if (attributes) {
        own = *attributes;
        pthread_attr_getstacksize(attributes, &size);
    } else {
        pthread_attr_init(&own);
    }
    if (!berth_of(thread) || size > STACK_SIZE) {
        snapshot_spoil();
        return REAL(pthread_create)(handle, attributes, routine, thread);
    }
    pthread_attr_setstack(&own, berth_of(thread)->stack, STACK_SIZE);
    return REAL(pthread_create)(handle, &own, routine, thread);
}

void berths_vacate(void) {
    for (Thread *thread = run.newest; thread->number; thread = thread->older) {
        scheduler_dismiss(thread);
    }
    for (const Thread *thread = run.newest; thread->number; thread = thread->older) {
        _Atomic int *id = (_Atomic int *)thread->handle + id_place;
        for (int seen; (seen = *id) > 0;) {
            system_call(SYS_futex, (long)id, FUTEX_WAIT, seen);
        }
    }
}
