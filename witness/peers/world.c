#include "witness/peers/world.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/process.h"
#include "core/installation.h"
#include "core/out_dir.h"

enum {
    LONGEST_LOG = 64 << 20,
    QUOTED_LOG = 400,
    DYING_SECONDS = 2,
};

static bool parse_remote(Arena *arena, const char *text, PeerAddress *address) {
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    unsigned long port = colon ? strtoul(colon + 1, &end, 10) : 0;
    if (!port || *end || port > UINT16_MAX) {
        return false;
    }
    bool is_six = text[0] == '[' && colon > text + 1;
    *address = peer_loopback(is_six ? AF_INET6 : AF_INET, (unsigned)port);
    return inet_pton(address->any.sa_family,
                     arena_strndup(arena, text + is_six, (size_t)(colon - text - 2 * is_six)),
                     is_six ? (void *)&address->six.sin6_addr : &address->four.sin_addr) == 1;
}

// The loader splits LD_PRELOAD at spaces, so the files are named by our descriptors.
static bool share_files(World *world, Error *error) {
    Arena *arena = world->arena;
    const char *library = installed_file(arena, "libheddle-peer.so");
    if ((world->library_file = open(library, O_RDONLY | O_CLOEXEC)) < 0) {
        return fail(error, "%s: cannot read: %s", library, strerror(errno));
    }
    world->page_file = memfd_create("heddle-peers", MFD_CLOEXEC);
    void *page = ftruncate(world->page_file, sizeof *world->page) == 0
                     ? mmap(NULL, sizeof *world->page, PROT_READ | PROT_WRITE, MAP_SHARED,
                            world->page_file, 0)
                     : MAP_FAILED;
    if (page == MAP_FAILED) {
        return fail(error, "cannot share memory with the peers: %s", strerror(errno));
    }
    world->page = page;
    vec_push(arena, &world->environment,
             arena_printf(arena, "LD_PRELOAD=/proc/%d/fd/%d", getpid(), world->library_file));
    vec_push(arena, &world->environment,
             arena_printf(arena, PEER_PAGE_VARIABLE "=/proc/%d/fd/%d", getpid(), world->page_file));
    return true;
}

static bool open_logs(World *world, Error *error) {
    Arena *arena = world->arena;
    const char *folder = out_dir_open(arena, world->options->out_dir, "peers", error);
    for (uint32_t i = 0; folder && i < world->options->peers.count; i++) {
        PeerProcess *process = &world->processes[i];
        process->log_path =
            arena_printf(arena, "%s/%u-%s.log", folder, i + 1,
                         path_base_name(world->options->peers.items[i].command.items[0]));
        process->log =
            open(process->log_path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
        if (process->log < 0) {
            return fail(error, "%s: cannot write: %s", process->log_path, strerror(errno));
        }
    }
    return folder != NULL;
}

bool world_open(Arena *arena, const PeerOptions *options, Report *notes, World *world,
                Error *error) {
    *world = (World){arena, options, notes,
                     .processes = arena_array(arena, PeerProcess, options->peers.count + 1),
                     .stillness = {arena}};
    if (options->peers.count + options->remotes.count > MOST_PEERS) {
        return fail(error, "there may be at most %d peers", MOST_PEERS);
    }
    vec_each(remote, &options->remotes) {
        PeerAddress address;
        if (!parse_remote(arena, *remote, &address)) {
            return fail(error, "--remote takes a numeric ADDRESS:PORT, not '%s'", *remote);
        }
        vec_push(arena, &world->remotes, address);
    }
    return share_files(world, error) && open_logs(world, error);
}

static void end_process(PeerProcess *process) {
    process_stop(&process->running);
    process->has_ended = process->has_failed_at_start = false;
}

void world_stop(World *world) {
    for (uint32_t i = 0; i < world->options->peers.count; i++) {
        end_process(&world->processes[i]);
    }
    // Their children must let go of their ports too.
    for (double deadline = clock_seconds() + DYING_SECONDS;
         world->is_running && stillness_sees_life(&world->stillness) &&
         clock_seconds() < deadline;) {
        usleep(100);
    }
    for (int i = 0; world->is_running && i < world->page->binding_count && i < MOST_BINDINGS; i++) {
        const PeerAddress *address = &world->page->bindings[i].address;
        struct stat status;
        if (address->any.sa_family == AF_UNIX && lstat(address->local.sun_path, &status) == 0 &&
            S_ISSOCK(status.st_mode)) {
            unlink(address->local.sun_path);
        }
    }
    world->is_running = false;
}

// One that world_open did not get to is 0.
static void close_if_opened(int file) {
    if (file > 0) {
        close(file);
    }
}

void world_close(World *world) {
    world_stop(world);
    if (world->page) {
        munmap(world->page, sizeof *world->page);
    }
    close_if_opened(world->page_file);
    close_if_opened(world->library_file);
    for (uint32_t i = 0; i < world->options->peers.count; i++) {
        close_if_opened(world->processes[i].log);
    }
}

bool world_start_peer(World *world, unsigned peer, Error *error) {
    if (!world->is_running) {
        memset(world->page, 0, sizeof *world->page);
        stillness_reset(&world->stillness);
        world->is_running = true;
    }
    PeerProcess *process = &world->processes[peer - 1];
    end_process(process);
    Arena *scratch = arena_create();
    ProcessSpec spec = {world->options->peers.items[peer - 1].command,
                        .directory = world->options->directory, .fixed_addresses = true};
    vec_append(scratch, &spec.environment, &world->environment);
    vec_push(scratch, &spec.environment, arena_printf(scratch, PEER_NUMBER_VARIABLE "=%u", peer));
    bool has_started = process_start(scratch, &spec, process->log, &process->running, error);
    arena_destroy(scratch);
    if (!has_started) {
        return fail(error, "%s does not start: %s", world_name(world, peer),
                    arena_strdup(world->arena, error->message));
    }
    vec_push(world->arena, &world->stillness.groups, (uint32_t)process->running.pid);
    return true;
}

bool world_can_see(const World *world, unsigned peer) {
    return !world->stillness.is_blind && world->page->has_library[peer];
}

static void ring(_Atomic int *bell) {
    ++*bell;
    syscall(SYS_futex, bell, FUTEX_WAKE, INT_MAX);
}

void world_call_ticket(World *world) {
    ring(&world->page->called_ticket);
}

bool world_wake_sleeper(World *world, uint64_t horizon) {
    PeerPage *page = world->page;
    _Atomic uint64_t *first = NULL;
    for (_Atomic uint64_t *deadline = page->deadlines; deadline < page->deadlines + MOST_SLEEPERS;
         deadline++) {
        first =
            *deadline && *deadline < horizon && (!first || *deadline < *first) ? deadline : first;
    }
    if (first) {
        page->now = *first > page->now ? *first : page->now;
        *first = 0;
        ring(&page->clock_bell);
    }
    return first != NULL;
}

static const char *quote_log(const World *world, const PeerProcess *process) {
    off_t size = lseek(process->log, 0, SEEK_END);
    char text[QUOTED_LOG + 1];
    ssize_t length =
        pread(process->log, text, QUOTED_LOG, size > QUOTED_LOG ? size - QUOTED_LOG : 0);
    while (length > 0 && text[length - 1] == '\n') {
        length--;
    }
    return length > 0 ? arena_printf(world->arena, "; %s ends:\n%.*s", process->log_path,
                                     (int)length, text)
                      : "";
}

bool world_check_logs(World *world, Error *error) {
    for (unsigned peer = 1; peer <= world->options->peers.count; peer++) {
        const PeerProcess *process = &world->processes[peer - 1];
        if (lseek(process->log, 0, SEEK_END) > LONGEST_LOG) {
            return fail(error, "%s prints without end; see %s", world_name(world, peer),
                        process->log_path);
        }
    }
    return true;
}

static bool check_peer(World *world, unsigned peer, bool at_start, Error *error) {
    PeerProcess *process = &world->processes[peer - 1];
    siginfo_t end = {0};
    if (process->has_ended || !process->running.pid ||
        waitid(P_PID, (id_t)process->running.pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        !end.si_pid) {
        return true;
    }
    process->has_ended = true;
    process->has_failed_at_start = at_start && end.si_status;
    bool has_exited = end.si_code == CLD_EXITED;
    const char *how = process_describe_end(
        world->arena, has_exited ? PROCESS_EXITED : PROCESS_SIGNALLED, end.si_status);
    bool was_killed = !has_exited && end.si_status == SIGKILL;
    if (end.si_status && at_start && (was_killed || world_can_see(world, peer))) {
        return fail(error, "%s %s as it started%s", world_name(world, peer), how,
                    quote_log(world, process));
    }
    if (!end.si_status && at_start &&
        !stillness_sees_group(&world->stillness, (uint32_t)process->running.pid)) {
        report_notice(world->notes, NOTICE_NOTE, NULL,
                      "%s exited before it had talked to the program; its output is in %s",
                      world_name(world, peer), process->log_path);
    }
    if (end.si_status && !at_start) {
        bool has_died = !has_exited && end.si_status != SIGPIPE;
        report_notice(world->notes, has_died ? NOTICE_SKIPPED : NOTICE_NOTE, NULL,
                      "on some schedule, %s %s%s; its output is in %s", world_name(world, peer),
                      how, has_died ? ", so its answers may be cut short" : "", process->log_path);
    }
    return true;
}

bool world_check(World *world, bool at_start, Error *error) {
    for (unsigned peer = 1; peer <= world->options->peers.count; peer++) {
        if (!check_peer(world, peer, at_start, error)) {
            return false;
        }
    }
    return true;
}

static bool is_bound_to(const PeerAddress *bound, const PeerAddress *wanted) {
    if (wanted->any.sa_family == AF_UNIX) {
        return memcmp(&bound->local, &wanted->local, sizeof bound->local) == 0;
    }
    return bound->any.sa_family != AF_UNIX && peer_address_port(bound) == peer_address_port(wanted);
}

unsigned world_owner(const World *world, const PeerAddress *address, int type) {
    const PeerOptions *options = world->options;
    for (uint32_t i = 0; i < world->remotes.count; i++) {
        if (memcmp(&world->remotes.items[i], address, sizeof address->six) == 0) {
            return options->peers.count + 1 + i;
        }
    }
    if (!peer_address_is_local(address)) {
        return 0;
    }
    for (int i = 0; i < world->page->binding_count && i < MOST_BINDINGS; i++) {
        const PeerBinding *binding = &world->page->bindings[i];
        if (binding->type == type && is_bound_to(&binding->address, address)) {
            return (unsigned)binding->peer;
        }
    }
    // A peer that takes no library can only be on a port that was free before.
    unsigned port = peer_address_port(address);
    for (unsigned peer = 1; peer <= options->peers.count; peer++) {
        for (size_t i = 0; port && !world_can_see(world, peer) && i < PORT_NAMES; i++) {
            if (options->ports.numbers[i] == port && peer_port_is_taken(port, type)) {
                return peer;
            }
        }
    }
    return 0;
}

const char *world_name(const World *world, unsigned peer) {
    const PeerOptions *options = world->options;
    if (peer == 0 || peer > options->peers.count + options->remotes.count) {
        return "a peer";
    }
    return arena_printf(world->arena, "peer `%s`",
                        peer <= options->peers.count
                            ? options->peers.items[peer - 1].name
                            : options->remotes.items[peer - options->peers.count - 1]);
}
