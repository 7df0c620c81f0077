#include "base/strays.h"

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_GENERATIONS = 1000
};

static bool is_child(Arena *arena, const char *id, bool must_run) {
    char status[512] = "";
    FILE *file = fopen(arena_printf(arena, "/proc/%s/stat", id), "re");
    if (file) {
        status[fread(status, 1, sizeof status - 1, file)] = '\0';
        fclose(file);
    }
    const char *name_end = strrchr(status, ')'); // The state and the parent follow.
    return name_end && strlen(name_end) > 4 && strtol(name_end + 4, NULL, 10) == getpid() &&
           !(must_run && name_end[2] == 'Z');
}

static IndexVec find_children(Arena *arena, bool must_run) {
    IndexVec children = {0};
    siginfo_t any;
    DIR *processes =
        waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) == 0 ? opendir("/proc") : NULL;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        uint32_t id = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (id && is_child(arena, entry->d_name, must_run)) {
            vec_push(arena, &children, id);
        }
    }
    if (processes) {
        closedir(processes);
    }
    return children;
}

IndexVec strays_expect(Arena *arena) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return find_children(arena, false);
}

static bool is_listed(const IndexVec *ids, uint32_t wanted) {
    vec_each(id, ids) {
        if (*id == wanted) {
            return true;
        }
    }
    return false;
}

bool strays_are_running(const IndexVec *known) {
    Arena *arena = arena_create();
    IndexVec children = find_children(arena, true);
    bool any_runs = false;
    vec_each(child, &children) {
        any_runs |= !is_listed(known, *child);
    }
    arena_destroy(arena);
    return any_runs;
}

// A child that is not yet reaped keeps its id, so the signal can reach no other process.
unsigned strays_end(Arena *arena, const IndexVec *known) {
    unsigned count = 0;
    bool has_ended_any = true;
    for (int generation = 0; has_ended_any && generation < MOST_GENERATIONS; generation++) {
        IndexVec children = find_children(arena, false);
        has_ended_any = false;
        vec_each(child, &children) {
            int status = 0;
            if (!is_listed(known, *child) && kill((pid_t)*child, SIGKILL) == 0) {
                waitpid((pid_t)*child, &status, 0);
                count += WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
                has_ended_any = true;
            }
        }
    }
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return count;
}
