#include "runtime/record/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/settings.h"

enum {
    RESERVE = 16 << 20,
    FIRST_GROWTH = 64 << 10,
    LARGEST_GROWTH = 1 << 20,
    PAGE = 4096,
    POPULATE_FOR_WRITING = 23, // MADV_POPULATE_WRITE, which older headers lack.
};

static struct {
    char first_path[PATH_MAX], path[PATH_MAX + 16];
    WireHeader *first; // All processes of the run share it.
    uint64_t allocated, limit, capacity;
    bool is_planned, uses_reserve;
    WireRecord previous;
} trace;

// No descriptor is kept, because the program may close, count or inherit them.
static long open_trace(int flags) {
    return system_call(SYS_openat, AT_FDCWD, (long)trace.path, O_RDWR | O_CLOEXEC | flags, 0600);
}

static WireHeader *map(long descriptor, uint64_t size) {
    long address =
        system_call(SYS_mmap, 0, (long)size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor);
    return address < 0 ? NULL : (WireHeader *)address;
}

static uint64_t largest_file(void) {
    struct rlimit most;
    return getrlimit(RLIMIT_FSIZE, &most) == 0 ? most.rlim_cur : UINT64_MAX;
}

// The file gets its full length at once, as a hole. So the program may later give up its rights,
// or use up its descriptors.
static bool map_records(long descriptor) {
    const WireStep *limit = settings_find(STOP_LIMIT);
    trace.allocated = trace.first->records_start;
    trace.limit = trace.allocated + (limit ? limit->count : WIRE_RECORD_LIMIT);
    trace.capacity =
        trace.limit + RESERVE < largest_file() ? trace.limit + RESERVE : largest_file();
    trace.previous = (WireRecord){0};
    WireHeader *own = map(descriptor, trace.limit + RESERVE);
    if (own && trace.capacity > trace.allocated) {
        own->write_errno = (uint32_t)-system_call(SYS_ftruncate, descriptor, (long)trace.capacity);
    }
    run.header = own ? own : run.header;
    return own != NULL;
}

static bool write_opening(long descriptor) {
    WireHeader header = *trace.first;
    long rest = (long)(header.records_start - sizeof header);
    memset(&header.records_end, 0, sizeof header - offsetof(WireHeader, records_end));
    header.records_end = header.records_start;
    header.process = (uint32_t)getpid();
    return header.records_start <= largest_file() &&
           system_call(SYS_write, descriptor, (long)&header, sizeof header) == sizeof header &&
           system_call(SYS_write, descriptor, (long)(trace.first + 1), rest) == rest;
}

static void name_program(bool is_first) {
    char path[PATH_MAX] = "";
    system_call(SYS_readlinkat, AT_FDCWD, (long)"/proc/self/exe", (long)path, sizeof path - 1);
    log_text(NOTE_PROGRAM, 0, 0, path);
    const WireStep *own = settings_find(STOP_ONLY_IN);
    trace.is_planned = is_first;
    if (own) {
        WireStep *shared = (WireStep *)(trace.first + 1) + (own - settings_first());
        trace.is_planned = shared->thread == wire_hash_path(path) &&
                           __sync_add_and_fetch(&shared->sync, 1) == shared->count;
    }
}

bool log_claim_again(void) {
    snprintf(trace.path, sizeof trace.path, "%s.%u", trace.first_path,
             __sync_add_and_fetch(&trace.first->other_processes, 1));
    long descriptor = open_trace(O_CREAT | O_EXCL);
    if (descriptor < 0) {
        return false;
    }
    bool is_claimed = write_opening(descriptor) && map_records(descriptor);
    system_call(SYS_close, descriptor);
    if (is_claimed) {
        // It may well wait for another of them, so its sleeps are real.
        run.touched_outside = true;
        name_program(false);
    } else {
        system_call(SYS_unlinkat, AT_FDCWD, (long)trace.path);
    }
    return is_claimed;
}

bool log_claim(const char *path, bool is_explored) {
    snprintf(trace.first_path, sizeof trace.first_path, "%s", path);
    snprintf(trace.path, sizeof trace.path, "%s", path);
    long descriptor = open_trace(0);
    WireHeader header;
    if (descriptor < 0) {
        return false;
    }
    if (system_call(SYS_read, descriptor, (long)&header, sizeof header) == sizeof header &&
        memcmp(header.magic, WIRE_MAGIC, sizeof header.magic) == 0 && !header.description_size) {
        if (header.version != WIRE_VERSION) {
            system_give_up("this program was built by another version of heddle; build it again");
        }
        run.header = trace.first = map(descriptor, header.records_start);
    }
    bool is_first =
        trace.first && __sync_bool_compare_and_swap(&trace.first->process, 0, (uint32_t)getpid());
    trace.is_planned = is_first;
    if (is_first && !is_explored && !map_records(descriptor)) {
        system_give_up("cannot map the trace; raise `ulimit -v`, or lower --max-trace");
    }
    system_call(SYS_close, descriptor);
    if (is_first && !is_explored) {
        name_program(true);
    }
    return is_first || (trace.first && !is_explored && log_claim_again());
}

bool log_is_planned(void) {
    return trace.is_planned;
}

void log_announce_halt(void) {
    __sync_fetch_and_or(&trace.first->facts, FACT_HALTED);
}

static long allocate_by_name(uint64_t size) {
    long descriptor = open_trace(0);
    if (descriptor < 0) {
        return descriptor;
    }
    int failure =
        posix_fallocate((int)descriptor, (off_t)trace.allocated, (off_t)(size - trace.allocated));
    system_call(SYS_close, descriptor);
    return -failure;
}

// Blocks are allocated before they are written, since a full disk would otherwise raise SIGBUS.
// What is written already leaves the program's memory.
static long allocate(uint64_t size) {
    if (size > trace.capacity) {
        return -EFBIG;
    }
    long start = (long)run.header;
    long written = (long)(run.header->records_end / PAGE * PAGE);
    long kept = (long)(run.header->records_start / PAGE + 1) * PAGE;
    if (written > kept + LARGEST_GROWTH) {
        system_call(SYS_madvise, start + kept, written - kept, MADV_DONTNEED);
    }
    long failure =
        system_call(SYS_madvise, start + written, (long)size - written, POPULATE_FOR_WRITING);
    return failure == -EINVAL ? allocate_by_name(size) : failure == -EFAULT ? -ENOSPC : failure;
}

static bool grow(void) {
    uint64_t growth = trace.allocated < LARGEST_GROWTH ? trace.allocated : LARGEST_GROWTH;
    uint64_t size = trace.allocated + growth + FIRST_GROWTH;
    int saved = errno;
    long failure = run.header->write_errno ? -(long)run.header->write_errno : allocate(size);
    errno = saved;
    run.header->write_errno = (uint32_t)-failure;
    trace.allocated = failure ? trace.allocated : size;
    return !failure;
}

static void append(const WireRecord *record, const char *text) {
    WireHeader *header = run.header;
    size_t text_size = text ? record->size : 0;
    if (run.is_explored) {
        return;
    }
    if (header->records_end >= trace.limit + (trace.uses_reserve ? RESERVE / 2 : 0)) {
        run_note_gap(GAP_LIMIT);
        return;
    }
    if (header->records_end + WIRE_LONGEST_RECORD + text_size > trace.allocated && !grow()) {
        return;
    }
    uint8_t *end = wire_encode((uint8_t *)header + header->records_end, record, &trace.previous);
    for (size_t i = 0; i < text_size; i++) {
        *end++ = (uint8_t)text[i];
    }
    atomic_thread_fence(memory_order_release); // heddle may be reading along.
    header->records_end = (uint64_t)(end - (uint8_t *)header);
    header->access_count = run.tick;
}

void log_record(const WireRecord *record) {
    append(record, NULL);
}

void log_note(WireKind kind, uint32_t site, uint64_t object, uint64_t size, uint64_t value) {
    append(&(WireRecord){(uint8_t)kind, 0, site, run.tick, object, size, value}, NULL);
}

void log_text(WireKind kind, uint64_t object, uint64_t value, const char *text) {
    size_t length = strnlen(text, WIRE_LONGEST_TEXT);
    append(&(WireRecord){(uint8_t)kind, 0, 0, run.tick, object, length, value}, text);
}

void log_use_reserve(bool uses_reserve) {
    trace.uses_reserve = uses_reserve;
}
