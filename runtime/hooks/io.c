// Input and output on pipes, sockets and the like. A thread gives up the turn until its descriptor
// is ready, and then makes the real call; should that block after all, the watchdog steps in.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/explore/snapshot.h"
#include "runtime/hooks/hooks.h"
#include "runtime/sched/clock.h"
#include "runtime/sched/handles.h"
#include "runtime/sched/scheduler.h"
#include "runtime/sched/watchdog.h"

static bool any_ready(struct pollfd *descriptors, size_t count) {
    struct timespec no_time = {0};
    return system_call(SYS_ppoll, (long)descriptors, (long)count, (long)&no_time) != 0;
}

static bool is_none_ready(const Thread *thread) {
    return !any_ready((struct pollfd *)thread->operation.descriptors,
                      thread->operation.descriptor_count);
}

int descriptors_await(Operation operation, struct pollfd *descriptors, uint64_t deadline,
                      bool may_restart) {
    Thread *self = run_enter();
    operation.descriptors = descriptors;
    operation.must_wait = deadline > clock_now() ? is_none_ready : NULL;
    sync_begin(self, operation);
    int failure = 0;
    while (!failure && !any_ready(descriptors, operation.descriptor_count)) {
        thread_test_cancel(self);
        BlockEnd end = sync_block(self, deadline);
        if (end == BLOCK_INTERRUPTED && !(may_restart && self->restarts_calls)) {
            failure = EINTR;
        } else if (end == BLOCK_TIMED_OUT) {
            failure = ETIMEDOUT;
        }
    }
    self->operation.flags |= failure ? FLAG_FAILED : 0;
    sync_end(self, 0);
    self->operation.descriptor_count = 0;
    run_leave(self);
    return failure;
}

static uint64_t socket_deadline(int descriptor, int option) {
    struct timeval limit = {0};
    socklen_t size = sizeof limit;
    system_call(SYS_getsockopt, descriptor, SOL_SOCKET, option, (long)&limit, (long)&size);
    struct timespec length = {limit.tv_sec, limit.tv_usec * MICROSECOND};
    return limit.tv_sec || limit.tv_usec ? clock_after(&length) : NEVER;
}

static void check_open(int descriptor) {
    Thread *self = run_enter();
    handles_check_descriptor(self, descriptor);
    run_leave(self);
}

static void use_without_waiting(int descriptor, uintptr_t pc) {
    Thread *self = descriptor > STDERR_FILENO && sites_is_instrumented(pc) ? run_enter() : NULL;
    if (self) {
        // Whether it changes the file is not known, so it counts as a change.
        scheduler_use_point(
            self, &(Operation){
                      .kind = EVENT_USE, .flags = FLAG_FREE, .object = WIRE_DESCRIPTORS, .pc = pc});
        handles_check_descriptor(self, descriptor);
        run_leave(self);
    }
}

// What is written to a pipe or an eventfd is read from the same. All eventfds have one inode, whose
// mode tells no type.
static uintptr_t channel_of(int descriptor, const struct stat *file) {
    bool is_anonymous = !(file->st_mode & S_IFMT) && !run.is_explored;
    return S_ISFIFO(file->st_mode) ? file->st_ino : is_anonymous ? ~(uintptr_t)descriptor : 0;
}

// Returns whether to go on with the real call; if not, errno says why. MSG_WAITALL says that
// the call may block even once its descriptor is ready.
static bool await_descriptor(WireKind kind, int descriptor, int flags, uintptr_t pc) {
    struct stat file;
    // What standard output and error are connected to must not change how operations are counted.
    bool is_console = kind == EVENT_OUTPUT && descriptor <= STDERR_FILENO;
    if (!run_is_scheduled() || is_console) {
        return true;
    }
    if (system_call(SYS_fstat, descriptor, (long)&file) != 0 || S_ISREG(file.st_mode) ||
        S_ISDIR(file.st_mode) || S_ISBLK(file.st_mode)) {
        use_without_waiting(descriptor, pc);
        return true;
    }
    bool is_input = kind == EVENT_INPUT;
    bool blocks =
        !(flags & MSG_DONTWAIT) && !(system_call(SYS_fcntl, descriptor, F_GETFL) & O_NONBLOCK);
    uint64_t deadline = !blocks ? 0
                        : S_ISSOCK(file.st_mode)
                            ? socket_deadline(descriptor, is_input ? SO_RCVTIMEO : SO_SNDTIMEO)
                            : NEVER;
    if (blocks && flags & MSG_WAITALL && run.live_count > 1) {
        watchdog_ensure();
    }
    struct pollfd awaited = {.fd = descriptor, .events = is_input ? POLLIN : POLLOUT};
    Operation operation = {.kind = (uint8_t)kind,
                           .object = channel_of(descriptor, &file),
                           .pc = pc,
                           .descriptor_count = 1};
    int failure = descriptors_await(operation, &awaited, deadline, true);
    check_open(descriptor);
    if (failure && blocks) {
        errno = failure == ETIMEDOUT ? EAGAIN : failure;
    }
    return !failure || !blocks;
}

static ssize_t filled(ssize_t count, const void *buffer, size_t size, uintptr_t pc) {
    if (count > 0) {
        report_write(buffer, (size_t)count < size ? (size_t)count : size, pc);
    }
    return count;
}

static int flags_for_size(size_t size) {
    return size > PIPE_BUF ? MSG_WAITALL : 0;
}

static bool is_bound[FD_SETSIZE];
static uint64_t bound_count;

static ssize_t talked(int socket, ssize_t result) {
    bool serves = (unsigned)socket >= FD_SETSIZE || is_bound[socket];
    run_note_fact(result >= 0 ? FACT_TALKED | (serves ? FACT_SERVED : 0) : 0);
    return result;
}

#define INPUT(descriptor, flags, call) \
    (await_descriptor(EVENT_INPUT, descriptor, flags, CALLER) ? (call) : -1)
#define OUTPUT(descriptor, flags, call) \
    (await_descriptor(EVENT_OUTPUT, descriptor, flags, CALLER) ? (call) : -1)

INTERPOSED ssize_t read(int descriptor, void *buffer, size_t size) {
    return filled(INPUT(descriptor, 0, REAL(read)(descriptor, buffer, size)), buffer, size, CALLER);
}

INTERPOSED ssize_t readv(int descriptor, const struct iovec *parts, int count) {
    return INPUT(descriptor, 0, REAL(readv)(descriptor, parts, count));
}

INTERPOSED ssize_t recv(int socket, void *buffer, size_t size, int flags) {
    return filled(INPUT(socket, flags, talked(socket, REAL(recv)(socket, buffer, size, flags))),
                  buffer, size, CALLER);
}

INTERPOSED ssize_t recvfrom(int socket, void *buffer, size_t size, int flags, __SOCKADDR_ARG from,
                            socklen_t *from_size) {
    return filled(
        INPUT(socket, flags,
              talked(socket, REAL(recvfrom)(socket, buffer, size, flags, from, from_size))),
        buffer, size, CALLER);
}

INTERPOSED ssize_t recvmsg(int socket, struct msghdr *message, int flags) {
    return INPUT(socket, flags, talked(socket, REAL(recvmsg)(socket, message, flags)));
}

INTERPOSED int eventfd_read(int descriptor, eventfd_t *value) {
    return INPUT(descriptor, 0, REAL(eventfd_read)(descriptor, value));
}

static void note_bound(int socket) {
    run.touched_outside = true;
    bound_count++;
    run_note_fact(FACT_BOUND);
    if ((unsigned)socket < FD_SETSIZE) {
        is_bound[socket] = true;
    }
}

static bool forget_bound(int socket) {
    bool was_bound = (unsigned)socket < FD_SETSIZE && is_bound[socket];
    if (was_bound) {
        is_bound[socket] = false;
    }
    return was_bound;
}

INTERPOSED int bind(int socket, __CONST_SOCKADDR_ARG address, socklen_t size) {
    note_bound(socket);
    return REAL(bind)(socket, address, size);
}

INTERPOSED int accept(int socket, __SOCKADDR_ARG from, socklen_t *from_size) {
    note_bound(socket);
    return INPUT(socket, 0, (int)talked(socket, REAL(accept)(socket, from, from_size)));
}

INTERPOSED int accept4(int socket, __SOCKADDR_ARG from, socklen_t *from_size, int flags) {
    note_bound(socket);
    return INPUT(socket, 0, (int)talked(socket, REAL(accept4)(socket, from, from_size, flags)));
}

// The read of the buffer comes first: once the bytes are sent, the receiver may free it.
INTERPOSED ssize_t write(int descriptor, const void *buffer, size_t size) {
    report_read(buffer, size, CALLER);
    return OUTPUT(descriptor, flags_for_size(size), REAL(write)(descriptor, buffer, size));
}

INTERPOSED ssize_t writev(int descriptor, const struct iovec *parts, int count) {
    return OUTPUT(descriptor, MSG_WAITALL, REAL(writev)(descriptor, parts, count));
}

INTERPOSED ssize_t send(int socket, const void *buffer, size_t size, int flags) {
    report_read(buffer, size, CALLER);
    return OUTPUT(socket, flags | flags_for_size(size), REAL(send)(socket, buffer, size, flags));
}

INTERPOSED ssize_t sendto(int socket, const void *buffer, size_t size, int flags,
                          __CONST_SOCKADDR_ARG to, socklen_t to_size) {
    report_read(buffer, size, CALLER);
    return OUTPUT(socket, flags | flags_for_size(size),
                  talked(socket, REAL(sendto)(socket, buffer, size, flags, to, to_size)));
}

INTERPOSED ssize_t sendmsg(int socket, const struct msghdr *message, int flags) {
    return OUTPUT(socket, flags | MSG_WAITALL, REAL(sendmsg)(socket, message, flags));
}

INTERPOSED int eventfd_write(int descriptor, eventfd_t value) {
    return OUTPUT(descriptor, 0, REAL(eventfd_write)(descriptor, value));
}

// These never wait for the descriptor, but the other end sees them.
static void note_output(int descriptor, uintptr_t pc) {
    await_descriptor(EVENT_OUTPUT, descriptor, MSG_DONTWAIT, pc);
}

INTERPOSED int connect(int socket, __CONST_SOCKADDR_ARG to, socklen_t to_size) {
    run.touched_outside = true;
    note_output(socket, CALLER);
    int result = REAL(connect)(socket, to, to_size);
    run_note_fact(result == 0 || errno == EINPROGRESS ? FACT_TALKED : 0);
    // A client may choose its own address.
    if (forget_bound(socket) && !--bound_count && run.active) {
        run.header->facts &= (uint16_t)~FACT_BOUND;
    }
    return result;
}

INTERPOSED int shutdown(int socket, int how) {
    note_output(socket, CALLER);
    return REAL(shutdown)(socket, how);
}

INTERPOSED int close(int descriptor) {
    note_output(descriptor, CALLER);
    int result = REAL(close)(descriptor);
    forget_bound(descriptor);
    Thread *self = result == 0 ? run_enter() : NULL;
    if (self) {
        snapshot_note_closing(descriptor);
        if (self->operation.pc == CALLER) {
            handles_close_descriptor(self, descriptor);
        }
        run_leave(self);
    }
    return result;
}
