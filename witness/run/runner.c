#include "witness/run/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/strays.h"
#include "witness/run/encode.h"
#include "witness/run/imports.h"

enum {
    WAIT_NANOSECONDS = 50 * 1000 * 1000,
    WAITS_FOR_A_KILL = 100,
};

static void name_file(Arena *arena, Runner *runner, const char *variable, int descriptor) {
    vec_push(arena, &runner->spec.environment,
             arena_printf(arena, "%s=/proc/%d/fd/%d", variable, getpid(), descriptor));
}

static bool write_plan(const Runner *runner) {
    return pwrite(runner->plan_file, runner->plan.data, runner->plan.length, 0) ==
           (ssize_t)runner->plan.length;
}

static bool make_files(Runner *runner, Error *error) {
    runner->board_file = memfd_create("heddle-board", MFD_CLOEXEC);
    runner->plan_file = memfd_create("heddle-plan", MFD_CLOEXEC);
    void *board =
        ftruncate(runner->board_file, sizeof(Board)) == 0 && write_plan(runner)
            ? mmap(NULL, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, runner->board_file, 0)
            : MAP_FAILED;
    runner->board = board == MAP_FAILED ? NULL : board;
    return runner->board ||
           fail(error, "cannot share memory with the program: %s", strerror(errno));
}

static bool start_server(Arena *arena, Runner *runner, Error *error) {
    const char *input = runner->spec.input ? runner->spec.input : "/dev/null";
    int silence = open("/dev/null", O_WRONLY | O_CLOEXEC);
    int streams[] = {open(input, O_RDONLY | O_CLOEXEC), silence, silence};
    runner->board->tool = getpid();
    bool has_started =
        streams[0] >= 0 && process_start_on(arena, &runner->spec, streams, &runner->server, error);
    if (streams[0] < 0) {
        error_set(error, "%s: cannot read: %s", input, strerror(errno));
    } else {
        close(streams[0]);
    }
    close(silence);
    return has_started;
}

bool runner_open(Arena *arena, const Launcher *launcher, const Launch *stem, const char *peers,
                 Runner *runner, Error *error) {
    const Target *target = &launcher->target;
    *runner =
        (Runner){.spec = {launcher->command, .directory = target->directory, .input = target->input,
                          .fixed_addresses = true, .output = OUTPUT_KEEP_TAIL},
                 .plan = encode_launch(arena, launcher, stem)};
    if (!make_files(runner, error)) {
        return false;
    }
    name_file(arena, runner, WIRE_VARIABLE, runner->plan_file);
    name_file(arena, runner, BOARD_VARIABLE, runner->board_file);
    if (peers) {
        vec_push(arena, &runner->spec.environment, peers);
    }
    Imports imports = imports_read(arena, launcher_program(launcher));
    runner->needs_solitude = !imports.has_runtime || imports_may_write_files(&imports);
    runner->board->must_finish = runner->needs_solitude || !imports_are_self_contained(&imports);
    runner->board->may_restore = imports_are_self_contained(&imports);
    if (runner->board->may_restore) {
        vec_push(arena, &runner->spec.environment, "LD_BIND_NOW=1");
    }
    runner->board->version = BOARD_VERSION;
    return !imports.has_runtime || start_server(arena, runner, error);
}

void runner_close(Runner *runner) {
    process_stop(&runner->server);
    if (runner->board) {
        munmap(runner->board, sizeof(Board));
    }
    if (runner->plan.length) {
        close(runner->board_file);
        close(runner->plan_file);
    }
    *runner = (Runner){0};
}

static bool has_server_gone(const Runner *runner) {
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)runner->server.pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           end.si_pid;
}

const char *runner_describe_loss(Arena *arena, const Runner *runner) {
    siginfo_t end = {0};
    if (!runner->server.pid ||
        waitid(P_PID, (id_t)runner->server.pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        !end.si_pid) {
        return NULL;
    }
    return process_describe_end(
        arena, end.si_code == CLD_EXITED ? PROCESS_EXITED : PROCESS_SIGNALLED, end.si_status);
}

static bool ask_server(Runner *runner, double deadline) {
    Board *board = runner->board;
    uint32_t before = board->ordered++;
    syscall(SYS_futex, &board->ordered, FUTEX_WAKE, 1);
    unsigned kills = 0;
    while (board->finished == before) {
        syscall(SYS_futex, &board->finished, FUTEX_WAIT, before,
                &(struct timespec){.tv_nsec = WAIT_NANOSECONDS});
        if (board->finished != before) {
            break;
        }
        if (has_server_gone(runner) || kills > WAITS_FOR_A_KILL) {
            return false;
        }
        if (interrupt_pending() || clock_seconds() > deadline) {
            int running = board->runner;
            kills++;
            if (running > 0) {
                kill(running, SIGKILL);
            }
        }
    }
    board->result.ending = kills ? ENDING_TIMED_OUT : board->result.ending;
    return true;
}

static bool run_script(Runner *runner, double deadline) {
    Arena *scratch = arena_create();
    ProcessResult process;
    double left = deadline - clock_seconds();
    runner->spec.timeout = left > 0.001 ? left : 0.001;
    runner->board->module_count = 0;
    IndexVec children = strays_expect(scratch);
    bool ran = write_plan(runner) && process_run(scratch, &runner->spec, &process, &(Error){0});
    strays_end(scratch, &children);
    arena_destroy(scratch);
    if (ran && (process.end == PROCESS_TIMED_OUT || process.end == PROCESS_INTERRUPTED)) {
        runner->board->result.ending = ENDING_TIMED_OUT;
        return true;
    }
    return ran && runner->board->module_count;
}

bool runner_run(Runner *runner, double deadline) {
    RunResult *result = &runner->board->result;
    *result = (RunResult){0};
    bool is_alive =
        runner->server.pid ? ask_server(runner, deadline) : run_script(runner, deadline);
    result->unseen |= runner->board->must_finish ? UNSEEN_CALLS : 0;
    // A wild write of the program's may land on the board.
    result->entry_count = result->entry_count <= BOARD_ENTRIES ? result->entry_count : 0;
    result->ending = result->ending <= ENDING_TIMED_OUT ? result->ending : ENDING_UNSEEN;
    return is_alive;
}
