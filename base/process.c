#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/path.h"

enum {
    CHILD_STACK_SIZE = 64 * 1024,
    TAIL_SIZE = 16 * 1024,
    POLL_MILLISECONDS = 50,
    BLIND_POLL_MILLISECONDS = 1, // Where no descriptor tells of the exit.
    AFTER_EXIT_POLL_MILLISECONDS = 10,
};

typedef struct {
    const ProcessSpec *spec;
    const char *program;
    StringVec arguments, environment; // Each ends with NULL.
    int streams[3];                   // What becomes the child's 0, 1 and 2.
    int readers[2];                   // Our ends of its 1 and 2, or -1.
    bool own_group;
    int start_errno; // Written by the child, which shares our memory until it executes.
    pid_t pid;
} Child;

static bool is_overridden(const char *variable, const StringVec *additions) {
    size_t name_length = strcspn(variable, "=") + 1;
    vec_each(addition, additions) {
        if (strncmp(*addition, variable, name_length) == 0) {
            return true;
        }
    }
    return false;
}

static void build_vectors(Arena *arena, Child *child) {
    vec_append(arena, &child->arguments, &child->spec->arguments);
    vec_push(arena, &child->arguments, NULL);
    for (char **variable = environ; *variable; variable++) {
        if (!is_overridden(*variable, &child->spec->environment)) {
            vec_push(arena, &child->environment, *variable);
        }
    }
    vec_append(arena, &child->environment, &child->spec->environment);
    vec_push(arena, &child->environment, NULL);
}

static bool open_pipe(Child *child, int stream) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    child->readers[stream - 1] = ends[0];
    child->streams[stream] = ends[1];
    return fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
}

static bool open_streams(Child *child, Error *error) {
    const ProcessSpec *spec = child->spec;
    const char *input = spec->input ? spec->input : "/dev/null";
    child->streams[0] = spec->inherit_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : -1;
    if (child->streams[0] < 0 && (child->streams[0] = open(input, O_RDONLY | O_CLOEXEC)) < 0) {
        return fail(error, "%s: cannot read: %s", input, strerror(errno));
    }
    bool opened = spec->output == OUTPUT_TO_STDERR
                      ? (child->streams[2] = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3)) >= 0
                      : open_pipe(child, 2);
    if (opened && spec->output == OUTPUT_CAPTURE) {
        opened = open_pipe(child, 1);
    } else if (opened) {
        opened = (child->streams[1] = fcntl(child->streams[2], F_DUPFD_CLOEXEC, 3)) >= 0;
    }
    return opened || fail(error, "cannot run %s: %s", child->program, strerror(errno));
}

static void close_all(int *descriptors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (descriptors[i] >= 0) {
            close(descriptors[i]);
        }
        descriptors[i] = -1;
    }
}

// Runs on a borrowed stack in heddle's own memory, so it makes system calls and nothing else.
__attribute__((no_sanitize_address)) static int become_program(void *argument) {
    Child *child = argument;
    const ProcessSpec *spec = child->spec;
    if (child->own_group) {
        setpgid(0, 0);
    }
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    for (int stream = 0; stream < 3; stream++) {
        dup2(child->streams[stream], stream);
    }
    if (spec->memory_limit) {
        setrlimit(RLIMIT_AS, &(struct rlimit){spec->memory_limit, spec->memory_limit});
    }
    if (spec->fixed_addresses) {
        personality(ADDR_NO_RANDOMIZE);
    }
    if (!spec->directory || chdir(spec->directory) == 0) {
        execve(child->program, (char **)child->arguments.items, (char **)child->environment.items);
    }
    child->start_errno = errno;
    return 127;
}

// Unlike fork, this copies no page tables, which matters once a large program has been parsed.
static bool start(Arena *arena, Child *child, Error *error) {
    char *stack = arena_alloc(arena, CHILD_STACK_SIZE);
    child->pid =
        clone(become_program, stack + CHILD_STACK_SIZE, CLONE_VM | CLONE_VFORK | SIGCHLD, child);
    if (child->pid < 0) {
        child->start_errno = errno;
    } else if (child->start_errno) {
        waitpid(child->pid, NULL, 0);
    }
    return child->start_errno == 0 ||
           fail(error, "cannot run %s: %s", child->program, strerror(child->start_errno));
}

// Returns whether there may be more to read at once.
static bool read_some(Child *child, int reader, ProcessResult *result) {
    char buffer[64 * 1024];
    if (child->readers[reader] < 0) {
        return false;
    }
    ssize_t count = read(child->readers[reader], buffer, sizeof buffer);
    if (count == 0) {
        close_all(&child->readers[reader], 1);
    }
    if (count <= 0) {
        return false;
    }
    Text *text = reader == 0 ? &result->output : &result->errors;
    if (child->spec->output == OUTPUT_KEEP_TAIL && text->length > TAIL_SIZE) {
        memmove(text->data, text->data + text->length - TAIL_SIZE, TAIL_SIZE);
        text->length = TAIL_SIZE;
    }
    text_add_bytes(text, buffer, (size_t)count);
    if (reader == 0 && child->spec->listener) {
        child->spec->listener(child->spec->context, text);
    }
    return true;
}

// Leaves the child unreaped, so that its id can't be reused before its group is ended.
static bool has_ended(const Child *child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void await_news(Child *child, int exit_descriptor, bool is_over, ProcessResult *result) {
    struct pollfd watched[] = {{.fd = child->readers[0], .events = POLLIN},
                               {.fd = child->readers[1], .events = POLLIN},
                               {.fd = is_over ? -1 : exit_descriptor, .events = POLLIN}};
    int milliseconds = is_over               ? AFTER_EXIT_POLL_MILLISECONDS
                       : exit_descriptor < 0 ? BLIND_POLL_MILLISECONDS
                                             : POLL_MILLISECONDS;
    poll(watched, COUNT_OF(watched), milliseconds);
    for (int reader = 0; reader < 2; reader++) {
        if (watched[reader].revents) {
            read_some(child, reader, result);
        }
    }
}

static ProcessEnd watch(Child *child, int exit_descriptor, ProcessResult *result) {
    const ProcessSpec *spec = child->spec;
    double deadline = clock_seconds() + spec->timeout;
    while (!interrupt_pending() || (spec->is_interactive && interrupt_forgive(SIGINT))) {
        bool is_over = has_ended(child);
        Oversight oversight = spec->oversee ? spec->oversee(spec->context, is_over)
                              : is_over     ? OVERSEE_END
                                            : OVERSEE_WAIT;
        if (oversight == OVERSEE_END) {
            return PROCESS_EXITED;
        }
        if (oversight == OVERSEE_ASK_TO_END) {
            kill(child->own_group ? -child->pid : child->pid, SIGTERM);
        }
        if (spec->timeout > 0 && clock_seconds() > deadline) {
            return is_over ? PROCESS_EXITED : PROCESS_TIMED_OUT;
        }
        if (spec->output_limit && (result->output.length > spec->output_limit ||
                                   result->errors.length > spec->output_limit)) {
            return PROCESS_TOO_MUCH_OUTPUT;
        }
        await_news(child, exit_descriptor, is_over, result);
    }
    return PROCESS_INTERRUPTED;
}

// Has the kernel kill the group when either end of a pipe closes, as both do however heddle goes.
// The signal on a parent's death reaches the child alone, and not what it has started.
static void tie_group(const Child *child, int ends[2]) {
    if (!child->own_group || pipe2(ends, O_CLOEXEC) != 0) {
        return;
    }
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETOWN, -child->pid);
        fcntl(ends[i], F_SETSIG, SIGKILL);
        fcntl(ends[i], F_SETFL, O_ASYNC);
    }
}

static void finish(Child *child, ProcessResult *result) {
    int tie[] = {-1, -1};
    tie_group(child, tie);
    int exit_descriptor = (int)syscall(SYS_pidfd_open, child->pid, 0);
    result->end = watch(child, exit_descriptor, result);
    close_all(&exit_descriptor, 1);
    kill(child->own_group ? -child->pid : child->pid, SIGKILL);
    close_all(tie, COUNT_OF(tie));
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR) {
    }
    // A daemon that left the group may keep writing, so the last reads are bounded.
    for (int i = 0; i < 64 && (read_some(child, 0, result) || read_some(child, 1, result)); i++) {
    }
    if (result->end == PROCESS_EXITED) {
        result->end = WIFSIGNALED(status) ? PROCESS_SIGNALLED : PROCESS_EXITED;
        result->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
}

static bool find_program(Arena *arena, Child *child, Error *error) {
    const char *name = child->spec->arguments.items[0];
    if (strchr(name, '/')) {
        child->program = name;
        return true;
    }
    const char *found = path_find_program(arena, name);
    if (!found) {
        return fail(error, "cannot run %s: no such program in PATH", name);
    }
    // The child may run in another directory.
    child->program = found[0] == '/' ? found : path_join(arena, path_resolve(arena, "."), found);
    return true;
}

bool process_run(Arena *arena, const ProcessSpec *spec, ProcessResult *result, Error *error) {
    *result = (ProcessResult){.output.arena = arena, .errors.arena = arena};
    Arena *scratch = arena_create();
    Child child = {
        .spec = spec,
        .streams = {-1, -1, -1},
        .readers = {-1, -1},
        // Only the terminal's foreground group may read from it.
        .own_group = !(spec->inherit_input && isatty(STDIN_FILENO)),
    };
    build_vectors(scratch, &child);
    interrupt_hold();
    bool started = find_program(scratch, &child, error) && open_streams(&child, error) &&
                   start(scratch, &child, error);
    close_all(child.streams, COUNT_OF(child.streams));
    if (started) {
        finish(&child, result);
    }
    interrupt_release();
    close_all(child.readers, COUNT_OF(child.readers));
    arena_destroy(scratch);
    return started;
}

bool process_start_on(Arena *arena, const ProcessSpec *spec, const int streams[3],
                      Companion *companion, Error *error) {
    Child child = {
        .spec = spec,
        .streams = {streams[0], streams[1], streams[2]},
        .own_group = true,
    };
    build_vectors(arena, &child);
    bool started = find_program(arena, &child, error) && start(arena, &child, error);
    *companion = (Companion){started ? child.pid : 0, {-1, -1}};
    if (started) {
        tie_group(&child, companion->tie);
    }
    return started;
}

bool process_start(Arena *arena, const ProcessSpec *spec, int output, Companion *companion,
                   Error *error) {
    int streams[] = {open("/dev/null", O_RDONLY | O_CLOEXEC), output, output};
    bool started = process_start_on(arena, spec, streams, companion, error);
    close_all(streams, 1);
    return started;
}

void process_stop(Companion *companion) {
    if (companion->pid) {
        kill(-companion->pid, SIGKILL);
        close_all(companion->tie, COUNT_OF(companion->tie));
        while (waitpid(companion->pid, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    companion->pid = 0;
}

bool process_succeeded(const ProcessResult *result) {
    return result->end == PROCESS_EXITED && result->code == 0;
}

const char *process_describe_end(Arena *arena, ProcessEnd end, int code) {
    switch (end) {
    case PROCESS_EXITED:
        return arena_printf(arena, "exited with status %d", code);
    case PROCESS_SIGNALLED:
        return sigabbrev_np(code) ? arena_printf(arena, "was ended by SIG%s", sigabbrev_np(code))
                                  : arena_printf(arena, "was ended by signal %d", code);
    case PROCESS_TIMED_OUT:
        return "was stopped at the time limit";
    case PROCESS_TOO_MUCH_OUTPUT:
        return "was stopped for writing too much output";
    case PROCESS_INTERRUPTED:
        break;
    }
    return "was interrupted";
}
