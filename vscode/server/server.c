#include "vscode/server/server.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "core/project/database.h"
#include "vscode/server/diagnostics.h"
#include "vscode/server/framing.h"
#include "vscode/server/methods.h"
#include "vscode/server/status.h"

// A signal that comes just before a wait is seen this late at worst.
#define LONGEST_WAIT_SECONDS 1.0

typedef struct {
    Session session;
    Framing framing;
    Published published;
    Said said;
    Vec(struct pollfd) watched; // Standard input, and then the worker of each codebase.
} Server;

static void wait_for_work(Server *server) {
    Workspace *workspace = &server->session.workspace;
    double seconds = LONGEST_WAIT_SECONDS;
    server->watched.count = 0;
    vec_push(workspace->arena, &server->watched, (struct pollfd){STDIN_FILENO, POLLIN});
    vec_each(item, &workspace->codebases) {
        const Codebase *codebase = *item;
        vec_push(workspace->arena, &server->watched,
                 (struct pollfd){codebase->is_running ? codebase->worker.results : -1, POLLIN});
        if (codebase->due_at && !codebase->is_running) {
            seconds = fmin(seconds, fmax(codebase->due_at - clock_seconds(), 0));
        }
    }
    poll(server->watched.items, server->watched.count, (int)ceil(seconds * 1000));
}

static void read_messages(Server *server) {
    Session *session = &server->session;
    char buffer[64 * 1024];
    ssize_t count = read(STDIN_FILENO, buffer, sizeof buffer);
    if (count <= 0) {
        session->has_exited = count == 0 || (errno != EINTR && errno != EAGAIN);
        return;
    }
    framing_add(&server->framing, buffer, (size_t)count);
    FileContents body;
    while (!session->has_exited && framing_next(&server->framing, &body)) {
        methods_receive(session, body);
    }
}

// Messages go first: an edit that is waiting makes a finished analysis stale.
static void take_turn(Server *server) {
    Session *session = &server->session;
    Workspace *workspace = &session->workspace;
    wait_for_work(server);
    if (server->watched.items[0].revents) {
        read_messages(server);
    } else {
        for (uint32_t i = 0; i < workspace->codebases.count; i++) {
            Codebase *codebase = workspace->codebases.items[i];
            session->has_news |=
                server->watched.items[i + 1].revents && codebase_read_worker(codebase);
            session->has_news |= codebase_start_if_due(codebase);
        }
    }
    if (!session->is_initialised || session->is_shut_down || session->has_exited) {
        return;
    }
    if (session->has_news) {
        session->has_news = false;
        diagnostics_publish(workspace, &server->published);
    }
    if (workspace->codebases.count || server->said.status) {
        status_tell(workspace, &server->said);
    }
}

// The user's cache folder, or NULL if there is none that can be written.
static const char *lasting_cache(Arena *arena) {
    const char *named = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const char *folder = named && named[0] == '/' ? path_join(arena, named, "heddle")
                         : home && home[0] == '/' ? path_join(arena, home, ".cache/heddle")
                                                  : NULL;
    return folder && directory_create(folder, &(Error){0}) && access(folder, W_OK) == 0 ? folder
                                                                                        : NULL;
}

// A worker runs in its project's folder, and the user's paths are relative to ours.
static void resolve_paths(Arena *arena, InspectOptions *options) {
    StringVec flags = {0};
    vec_each(flag, &options->sources.compile_flags) {
        bool is_path = flags.count && flag_takes_path(vec_last(&flags)) && file_exists(*flag);
        vec_push(arena, &flags, is_path ? path_resolve(arena, *flag) : *flag);
    }
    options->sources.compile_flags = flags;
    options->baseline = options->baseline ? path_resolve(arena, options->baseline) : NULL;
}

bool server_run(const InspectOptions *options, bool keeps_cache, int *status, Error *error) {
    Arena *arena = arena_create();
    Server server = {{{arena, {STDOUT_FILENO}, *options, .documents.arena = arena}}, {{arena}}};
    Workspace *workspace = &server.session.workspace;
    resolve_paths(arena, &workspace->options);
    interrupt_hold();
    const char *lasting = keeps_cache ? lasting_cache(arena) : NULL;
    const char *scratch = lasting ? NULL : directory_create_scratch(arena, path_temporary(), error);
    workspace->options.cache_dir = scratch ? path_resolve(arena, scratch) : lasting;
    bool can_serve = lasting || scratch;
    while (can_serve && !server.session.has_exited && !workspace->client.is_gone &&
           !interrupt_pending()) {
        take_turn(&server);
    }
    *status = !server.session.is_shut_down;
    workspace_close(workspace);
    if (scratch) {
        directory_remove(scratch);
    }
    arena_destroy(server.published.arena);
    arena_destroy(arena);
    interrupt_release();
    interrupt_deliver();
    return can_serve;
}
