#include "jobs/networking.h"

#include <ctype.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "witness/run/build.h"

static bool split(Arena *arena, Networking *networking, const char *option, const char *text,
                  StringVec *words, Error *error) {
    if (!words_split(arena, text, words) || !words->count) {
        return fail(error, "%s takes words with their quotations closed, not '%s'", option, text);
    }
    return ports_fill(arena, &networking->peer_options.ports, words, error);
}

static bool takes_next_word(const char *flag) {
    return (strlen(flag) == 2 && strchr("IDULlp", flag[1])) || same_string(flag, "-include") ||
           same_string(flag, "-isystem");
}

// `SOURCES -- ARGS`.
static bool load_process(const Target *target, const char *option, const StringVec *words,
                         TargetProcess *process, Report *report, Error *error) {
    Arena *arena = report->arena;
    ProjectRequest request = {.compiler = target->project.compiler};
    uint32_t next = 0;
    while (next < words->count && !same_string(words->items[next], "--")) {
        const char *word = words->items[next++];
        bool is_flag = word[0] == '-';
        StringVec *list = !is_flag                           ? &request.paths
                          : word[1] == 'l' || word[1] == 'L' ? &request.link_flags
                                                             : &request.compile_flags;
        const char *value =
            is_flag && takes_next_word(word) && next < words->count ? words->items[next++] : NULL;
        if (is_flag && (!word[1] || !strchr("IDULl", word[1])) && !value &&
            !starts_with(word, "-std=") && !same_string(word, "-pthread")) {
            return fail(error,
                        "%s: `%s` is no source flag; the program's own arguments go after `--`",
                        option, word);
        }
        if (!is_flag && !ends_with(word, ".c") && !file_exists(word)) {
            return fail(error, "%s: `%s` is no file; the program's own arguments go after `--`",
                        option, word);
        }
        if (same_string(word, "-p")) {
            request.database = value;
            continue;
        }
        vec_push(arena, list, word);
        if (value) {
            vec_push(arena, list, value);
        }
    }
    *process = (TargetProcess){0};
    while (++next < words->count) {
        vec_push(arena, &process->arguments, words->items[next]);
    }
    if (!request.paths.count && !request.database) {
        return fail(error, "%s takes 'SOURCES -- ARGS', but names no sources", option);
    }
    return project_load(&request, &process->project, report, error);
}

// After its first file, and numbered if that is taken.
static const char *name_process(Arena *arena, const Target *target, const Project *project) {
    char *stem = arena_strdup(arena, path_base_name(project->units.items[0].path));
    stem[strcspn(stem, ".")] = '\0';
    for (char *letter = stem; *letter; letter++) {
        *letter = isalnum((unsigned char)*letter) ? *letter : '_';
    }
    unsigned namesakes = 0;
    vec_each(other, &target->processes) {
        namesakes += strcspn(other->name, "-") == strlen(stem) && starts_with(other->name, stem);
    }
    return namesakes || !stem[0] ? arena_printf(arena, "%s-%u", stem, namesakes + 1) : stem;
}

static bool add_process(Networking *networking, const char *text, Report *report, Error *error) {
    Arena *arena = report->arena;
    Target *target = &networking->target;
    StringVec words = {0};
    TargetProcess process;
    if (target->processes.count + 1 == NET_PROCESSES) {
        return fail(error, "there may be at most %d of --process", NET_PROCESSES - 1);
    }
    if (!split(arena, networking, "--process", text, &words, error) ||
        !load_process(target, "--process", &words, &process, report, error)) {
        return false;
    }
    process.name = name_process(arena, target, &process.project);
    vec_push(arena, &target->processes, process);
    return true;
}

static bool add_peer(Networking *networking, const char *text, const RunOptions *run,
                     Report *report, Error *error) {
    Arena *arena = report->arena;
    Peer peer = {text};
    if (!split(arena, networking, "--peer", text, &peer.command, error)) {
        return false;
    }
    if (ends_with(peer.command.items[0], ".c")) {
        TargetProcess process;
        progress_update(run->progress, "building a peer");
        const char *program =
            load_process(&networking->target, "--peer", &peer.command, &process, report, error)
                ? build_natively(arena, &process.project, run->out_dir, run->workers, error)
                : NULL;
        if (!program) {
            return false;
        }
        peer.command = (StringVec){0};
        vec_push(arena, &peer.command, program);
        vec_append(arena, &peer.command, &process.arguments);
    } else if (!path_find_program(arena, peer.command.items[0])) {
        // Debian keeps servers where a user's PATH does not look.
        const char *daemon =
            path_find_program(arena, path_join(arena, "/usr/sbin", peer.command.items[0]));
        if (!daemon || strchr(peer.command.items[0], '/')) {
            return fail(error, "peer `%s` does not start: there is no program `%s`", text,
                        peer.command.items[0]);
        }
        peer.command.items[0] = daemon;
    }
    vec_push(arena, &networking->peer_options.peers, peer);
    return true;
}

static bool fill_own_ports(Arena *arena, Networking *networking, Error *error) {
    Target *target = &networking->target;
    Ports *ports = &networking->peer_options.ports;
    bool done = ports_fill(arena, ports, &target->arguments, error);
    vec_each(unit, &target->project.units) {
        done = done && ports_fill(arena, ports, &unit->flags, error);
    }
    return done;
}

static uint8_t fault_bits(const NetworkRequest *request) {
    return (uint8_t)(request->loses << WAY_LOSS | request->duplicates << WAY_DUP |
                     request->reorders << WAY_REORDER | request->resets << WAY_RESET);
}

bool networking_open(const Target *target, const VerifyOptions *options, Networking *networking,
                     Report *report, Error *error) {
    const NetworkRequest *request = &options->request.network;
    *networking = (Networking){*target, .peer_options = {.remotes = request->remotes,
                                                         .is_linear = request->is_linear,
                                                         .is_shared = request->is_shared,
                                                         .directory = target->directory,
                                                         .out_dir = options->run.out_dir}};
    bool done = fill_own_ports(report->arena, networking, error);
    vec_each(process, &request->processes) {
        done = done && add_process(networking, *process, report, error);
    }
    vec_each(peer, &request->peers) {
        done = done && add_peer(networking, *peer, &options->run, report, error);
    }
    TargetNetwork *network = &networking->target.network;
    vec_append(report->arena, &network->peers, &request->peers);
    vec_append(report->arena, &network->peers, &request->remotes);
    network->is_shared = request->is_shared;
    networking->settings =
        (NetSettings){fault_bits(request),           (uint8_t)request->most_faults,
                      (uint8_t)request->most_splits, (uint8_t)(request->processes.count + 1),
                      network->peers.count > 0,      request->is_shared};
    return done && (!network->peers.count ||
                    (networking->cache = peer_cache_open(&networking->peer_options, error)));
}

bool networking_share_state(Networking *networking, Report *report, Error *error) {
    report_notice(report, NOTICE_NOTE, NULL,
                  "what a peer answers on one connection depends on its others, so the search was "
                  "made again with --peer-state shared");
    networking_close(networking);
    networking->settings.is_shared = networking->peer_options.is_shared =
        networking->target.network.is_shared = true;
    networking->peer_options.is_linear = false;
    return (networking->cache = peer_cache_open(&networking->peer_options, error));
}

void networking_close(Networking *networking) {
    if (networking->cache) {
        peer_cache_close(networking->cache);
    }
    networking->cache = NULL;
}
