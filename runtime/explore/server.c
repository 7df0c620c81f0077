#include "runtime/explore/server.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/explore/journal.h"
#include "runtime/explore/snapshot.h"
#include "runtime/hooks/network.h"
#include "runtime/hooks/pinning.h"

enum {
    FORKS_ON_TRIAL = 8 // After so many in a row that could not be restored, snapshots only cost.
};

Board *board;

void server_attach(void) {
    const char *path = secure_getenv(BOARD_VARIABLE);
    long descriptor = path ? system_call(SYS_openat, AT_FDCWD, (long)path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0) {
        return;
    }
    long address =
        system_call(SYS_mmap, 0, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor);
    system_call(SYS_close, descriptor);
    if (address < 0) {
        system_give_up("out of memory");
    }
    board = (Board *)address;
    if (board->version != BOARD_VERSION) {
        system_give_up("this program was built by another version of heddle; build it again");
    }
    run.is_explored = true;
}

// The standard streams are shared with every run, which may move them or set their flags.
static long stream_flags[STDERR_FILENO + 1];

static void reset_streams(void) {
    system_call(SYS_lseek, STDIN_FILENO, 0, SEEK_SET);
    for (int stream = 0; stream <= STDERR_FILENO; stream++) {
        system_call(SYS_fcntl, stream, F_SETFL, stream_flags[stream]);
        system_call(SYS_fcntl, stream, F_SETFD, 0);
    }
}

static void await_orders(void) {
    for (uint32_t count; (count = board->ordered) == board->finished;) {
        system_call(SYS_futex, (long)&board->ordered, FUTEX_WAIT, count);
    }
    process_move_to(board->orders.processor);
    reset_streams();
}

static void announce_end(void) {
    board->finished = board->ordered;
    system_call(SYS_futex, (long)&board->finished, FUTEX_WAKE, 1);
}

static void between_runs(void) {
    board->result.is_restored = true;
    announce_end();
    await_orders();
}

// A pipe that only the server holds. When that dies, the kernel kills the group that owns the ends.
static int tie[2] = {-1, -1};

static void make_tie(void) {
    system_call(SYS_pipe2, (long)tie, O_CLOEXEC);
    for (int i = 0; i < 2; i++) {
        system_call(SYS_fcntl, tie[i], F_SETSIG, SIGKILL);
        system_call(SYS_fcntl, tie[i], F_SETFL, O_ASYNC);
    }
}

// The runner is reaped only once the tool can no longer take its id for a live one. Returns
// whether it made more runs than one.
static bool await_runner(pid_t runner, uint32_t first_run) {
    siginfo_t end;
    board->runner = runner;
    system_call(SYS_fcntl, tie[0], F_SETOWN, -runner);
    system_call(SYS_fcntl, tie[1], F_SETOWN, -runner);
    system_call(SYS_waitid, P_PID, runner, (long)&end, WEXITED | WNOWAIT);
    board->runner = 0;
    system_call(SYS_kill, -runner, SIGKILL); // What the run has left behind.
    int status = 0;
    system_call(SYS_wait4, runner, (long)&status);
    bool was_restored = board->ordered != first_run;
    if (board->ordered == board->finished) {
        return was_restored;
    }
    if (board->result.ending == ENDING_UNSEEN) {
        board->result.status = status;
    }
    announce_end();
    return was_restored;
}

void server_serve(void) {
    if (!board->tool || getppid() != board->tool) {
        network_prepare();
        return;
    }
    for (int stream = 0; stream <= STDERR_FILENO; stream++) {
        stream_flags[stream] = system_call(SYS_fcntl, stream, F_GETFL);
    }
    if (board->may_restore) {
        snapshot_prepare();
    }
    make_tie();
    for (unsigned unrestored = 0;;) {
        await_orders();
        uint32_t first_run = board->ordered;
        pid_t runner = REAL(fork)();
        if (runner < 0) {
            system_give_up("the program can't be forked");
        }
        if (runner == 0) {
            system_call(SYS_close, tie[0]);
            system_call(SYS_close, tie[1]);
            system_call(SYS_setpgid, 0, 0);
            system_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
            network_prepare();
            if (board->may_restore && unrestored < FORKS_ON_TRIAL) {
                snapshot_take(between_runs);
            }
            return;
        }
        unrestored = await_runner(runner, first_run) ? 0 : unrestored + 1;
    }
}

void server_end_run(Ending ending) {
    journal_close(ending);
    snapshot_return();
    _exit(ending == ENDING_EXIT ? board->result.status : WIRE_HALT_STATUS);
}

void server_note_exit(void) {
    journal_close(ENDING_EXIT);
    snapshot_return();
}
