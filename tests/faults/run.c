#include "tests/faults/run.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/process.h"
#include "base/words.h"

enum {
    PIPE_SIZE = 1 << 18, // More than any subject prints, so it can be read at the end.
    HANG_SECONDS = 30,
};

void give_up(const char *message) {
    fprintf(stderr, "heddle-faults: %s\n", message);
    exit(2);
}

Running run_start(Arena *arena, const Rig *rig, const char *words, bool is_injected) {
    ProcessSpec spec = {0};
    vec_push(arena, &spec.arguments, rig->heddle);
    words_split(arena, words, &spec.arguments);
    if (is_injected) {
        vec_push(arena, &spec.environment, arena_printf(arena, "LD_PRELOAD=%s", rig->injector));
        vec_push(arena, &spec.environment,
                 arena_printf(arena, PLAN_VARIABLE "=%s", rig->plan_path));
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        give_up("cannot make a pipe");
    }
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_SIZE);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    Error error;
    Companion heddle;
    if (!process_start(arena, &spec, ends[1], &heddle, &error)) {
        give_up(error.message);
    }
    // Untied, so that it is heddle that must end what it starts.
    fcntl(heddle.tie[0], F_SETFL, 0);
    fcntl(heddle.tie[1], F_SETFL, 0);
    close(heddle.tie[0]);
    close(heddle.tie[1]);
    close(ends[1]);
    return (Running){heddle.pid, ends[0], clock_seconds()};
}

bool run_await(const Running *run, double seconds) {
    struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, run->pid, 0), .events = POLLIN};
    long nanoseconds = (long)(seconds * 1e9);
    struct timespec limit = {nanoseconds / 1000000000, nanoseconds % 1000000000};
    bool has_ended = ppoll(&end, 1, &limit, NULL) > 0;
    close(end.fd);
    return has_ended;
}

Ending run_finish(Arena *arena, const Running *run) {
    Ending ending = {.hung = !run_await(run, HANG_SECONDS)};
    if (ending.hung) {
        kill(run->pid, SIGKILL);
    }
    int status = 0;
    waitpid(run->pid, &status, 0);
    ending.seconds = clock_seconds() - run->start;
    ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    char *text = arena_alloc(arena, PIPE_SIZE + 1);
    ending.text = read(run->output, text, PIPE_SIZE) > 0 ? text : "";
    close(run->output);
    return ending;
}

Ending run_plainly(Arena *arena, const Rig *rig, const char *words) {
    Running run = run_start(arena, rig, words, false);
    return run_finish(arena, &run);
}
