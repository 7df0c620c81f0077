#include "base/guardian.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_GROUPS = 64,
    MOST_DESCRIPTORS = 1024,
};

// An order is a group to watch or, negated, one to forget. It makes system calls and nothing else.
static _Noreturn void guard(int orders) {
    pid_t groups[MOST_GROUPS] = {0};
    setsid();
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        if (descriptor != orders) {
            close(descriptor);
        }
    }
    for (pid_t order; read(orders, &order, sizeof order) == sizeof order;) {
        size_t place = 0;
        while (place + 1 < MOST_GROUPS && groups[place] != (order < 0 ? -order : 0)) {
            place++;
        }
        groups[place] = order < 0 ? 0 : order;
    }
    for (size_t i = 0; i < MOST_GROUPS; i++) {
        if (groups[i]) {
            kill(-groups[i], SIGKILL);
        }
    }
    _exit(0);
}

bool guardian_start(Guardian *guardian, Error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail(error, "cannot start a process: %s", strerror(errno));
    }
    *guardian = (Guardian){fork(), ends[1]};
    if (guardian->pid == 0) {
        close(ends[1]);
        guard(ends[0]);
    }
    close(ends[0]);
    return guardian->pid > 0 || fail(error, "cannot start a process: %s", strerror(errno));
}

void guardian_watch(const Guardian *guardian, pid_t group) {
    send(guardian->orders, &group, sizeof group, MSG_NOSIGNAL);
}

void guardian_forget(const Guardian *guardian, pid_t group) {
    guardian_watch(guardian, -group);
}

void guardian_stop(Guardian *guardian) {
    if (guardian->pid > 0) {
        close(guardian->orders);
        waitpid(guardian->pid, NULL, 0);
    }
    *guardian = (Guardian){0};
}
