#include "runtime/record/log.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    RESERVE = 16 << 20,
    FIRST_GROWTH = 64 << 10,
    LARGEST_GROWTH = 4 << 20,
};

static struct {
    char path[PATH_MAX];
    uint64_t allocated, limit;
    WireRecord previous;
} trace;

// No descriptor is kept, because the program may close, count or inherit them.
static long open_trace(void) {
    return system_call(SYS_openat, AT_FDCWD, (long)trace.path, O_RDWR | O_CLOEXEC);
}

bool log_claim(const char *path) {
    strncpy(trace.path, path, sizeof trace.path - 1);
    long descriptor = open_trace();
    WireHeader header;
    if (descriptor < 0) {
        return false;
    }
    long address = -1;
    if (system_call(SYS_read, descriptor, (long)&header, sizeof header) == sizeof header &&
        memcmp(header.magic, WIRE_MAGIC, sizeof header.magic) == 0 && !header.description_size) {
        if (header.version != WIRE_VERSION) {
            system_give_up("this program was built by another version of heddle; build it again");
        }
        trace.allocated = header.records_start;
        trace.limit = header.records_start + WIRE_RECORD_LIMIT;
        address = system_call(SYS_mmap, 0, (long)(trace.limit + RESERVE), PROT_READ | PROT_WRITE,
                              MAP_SHARED, descriptor);
    }
    system_call(SYS_close, descriptor);
    if (address < 0) {
        return false;
    }
    run.header = (WireHeader *)address;
    return __sync_bool_compare_and_swap(&run.header->process, 0, (uint32_t)getpid());
}

// Blocks are allocated before they are written, since a full disk would otherwise raise SIGBUS.
static long allocate(uint64_t size) {
    struct rlimit most;
    if (getrlimit(RLIMIT_FSIZE, &most) == 0 && size > most.rlim_cur) {
        return -EFBIG;
    }
    long descriptor = open_trace();
    if (descriptor < 0) {
        return descriptor;
    }
    int failure =
        posix_fallocate((int)descriptor, (off_t)trace.allocated, (off_t)(size - trace.allocated));
    system_call(SYS_close, descriptor);
    return -failure;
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
    if (header->records_end >= trace.limit) {
        header->gaps |= GAP_LIMIT;
        return;
    }
    if (header->records_end + WIRE_LONGEST_RECORD + text_size > trace.allocated && !grow()) {
        return;
    }
    uint8_t *end = wire_encode((uint8_t *)header + header->records_end, record, &trace.previous);
    for (size_t i = 0; i < text_size; i++) {
        *end++ = (uint8_t)text[i];
    }
    atomic_signal_fence(memory_order_seq_cst);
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

void log_use_reserve(void) {
    trace.limit = run.header->records_start + WIRE_RECORD_LIMIT + RESERVE / 2;
}
