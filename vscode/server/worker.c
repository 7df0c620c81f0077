#include "vscode/server/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/process.h"
#include "base/utf8.h"
#include "vscode/server/portraits.h"
#include "vscode/server/problems.h"

static Outcome inspect(Arena *arena, const char *folder, const InspectOptions *options) {
    Report report = {arena};
    Inspection inspection = {0};
    Outcome outcome = {0};
    Error error;
    bool is_done = chdir(folder) == 0 ? job_inspect(options, &report, &inspection, &error)
                                      : fail(&error, "%s: %s", folder, strerror(errno));
    if (!is_done) {
        outcome.failure = utf8_printable(arena, error.message);
    }
    if (!is_done && inspection.units.count) {
        report_notice(&report, NOTICE_SKIPPED, &(Location){inspection.units.items[0]}, "%s",
                      error.message);
    }
    outcome.damage = inspection.damage;
    outcome.units = inspection.units;
    outcome.strays = inspection.strays;
    problems_describe(&report, &outcome);
    portraits_describe(arena, &inspection.variables, &outcome);
    return outcome;
}

static _Noreturn void work(int results, const char *folder, const InspectOptions *options) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    interrupt_release(); // The server's hold.
    interrupt_deliver();
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    Arena *arena = arena_create();
    Outcome outcome = inspect(arena, folder, options);
    interrupt_deliver();
    FileContents bytes = outcome_encode(arena, &outcome);
    _exit(!file_write_all(results, "server", bytes.data, bytes.size, &(Error){0}));
}

bool worker_start(Worker *worker, Arena *arena, const char *folder, const InspectOptions *options,
                  Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return fail(error, "cannot start an analysis: %s", strerror(errno));
    }
    *worker = (Worker){fork(), ends[0], {arena}};
    if (worker->pid == 0) {
        close(ends[0]);
        work(ends[1], folder, options);
    }
    bool has_started =
        worker->pid > 0 || fail(error, "cannot start an analysis: %s", strerror(errno));
    close(ends[1]);
    if (!has_started) {
        close(ends[0]);
    }
    return has_started;
}

bool worker_read(Worker *worker) {
    char buffer[64 * 1024];
    ssize_t count = read(worker->results, buffer, sizeof buffer);
    if (count > 0) {
        text_add_bytes(&worker->received, buffer, (size_t)count);
    }
    return count > 0 || (count < 0 && errno == EINTR);
}

void worker_cancel(const Worker *worker) {
    kill(worker->pid, SIGTERM);
}

Outcome worker_finish(Worker *worker) {
    Arena *arena = worker->received.arena;
    close(worker->results);
    int status = 0;
    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR) {
    }
    Outcome outcome;
    FileContents bytes = {text_string(&worker->received), worker->received.length};
    if (status == 0 && outcome_decode(arena, bytes, &outcome)) {
        return outcome;
    }
    const char *end = WIFSIGNALED(status)
                          ? process_describe_end(arena, PROCESS_SIGNALLED, WTERMSIG(status))
                          : process_describe_end(arena, PROCESS_EXITED, WEXITSTATUS(status));
    return (Outcome){arena_printf(arena, "the analysis %s before it was done", end)};
}
