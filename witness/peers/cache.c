#include "witness/peers/cache.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>

#include "witness/peers/tree.h"

enum {
    MOST_CLIENTS = 300
};

struct PeerCache {
    Arena *arena;
    pthread_mutex_t lock; // Of the arena, and all that is in it.
    Report notes;
    World world;
    Tree tree;
    const char *variable;
    struct pollfd watched[MOST_CLIENTS]; // The order to stop, the listener, and then the clients.
    nfds_t watched_count;
    pthread_t thread; // Peers are its children.
    bool has_thread, has_failed;
    Error failure;
};

static bool serve_client(PeerCache *cache, int client) {
    uint32_t size = 0;
    if (!net_move_all(client, &size, sizeof size, false) || size > 2 * NET_LONGEST_DATA) {
        return false;
    }
    Arena *scratch = arena_create();
    char *question = arena_alloc(scratch, size + 1);
    Text answer = {.arena = scratch};
    bool is_open = net_move_all(client, question, size, false);
    pthread_mutex_lock(&cache->lock);
    if (is_open && !cache->has_failed) {
        cache->has_failed = !tree_answer(&cache->tree, question, size, &answer, &cache->failure);
    }
    if (cache->has_failed) {
        add_record(&answer, (NetRecord){TOLD_FAILURE}, NULL, NULL);
    }
    pthread_mutex_unlock(&cache->lock);
    size = (uint32_t)answer.length;
    is_open = is_open && net_move_all(client, &size, sizeof size, true) &&
              net_move_all(client, answer.data, size, true);
    arena_destroy(scratch);
    return is_open;
}

// Anyone can reach an abstract socket, so the client must be the same user.
static void admit_client(PeerCache *cache) {
    struct ucred owner = {0};
    int client = accept4(cache->watched[1].fd, NULL, NULL, SOCK_CLOEXEC);
    if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &owner, &(socklen_t){sizeof owner}) == 0 &&
        owner.uid == geteuid() && cache->watched_count < MOST_CLIENTS) {
        cache->watched[cache->watched_count++] = (struct pollfd){client, POLLIN};
    } else if (client >= 0) {
        close(client);
    }
}

static void *serve(void *context) {
    PeerCache *cache = context;
    while (poll(cache->watched, cache->watched_count, -1) < 0 || !cache->watched[0].revents) {
        for (nfds_t i = cache->watched_count; i-- > 2;) {
            if (cache->watched[i].revents && !serve_client(cache, cache->watched[i].fd)) {
                close(cache->watched[i].fd);
                cache->watched[i] = cache->watched[--cache->watched_count];
            }
        }
        if (cache->watched[1].revents) {
            admit_client(cache);
        }
    }
    session_end(&cache->tree.session);
    return NULL;
}

static bool start_service(PeerCache *cache, Error *error) {
    struct sockaddr_un name = {AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "heddle-peers-%d-%d", getpid(),
             cache->world.page_file);
    cache->variable = arena_printf(cache->arena, NET_SERVICE_VARIABLE "=%s", name.sun_path + 1);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cache->watched[cache->watched_count++] = (struct pollfd){eventfd(0, EFD_CLOEXEC), POLLIN};
    cache->watched[cache->watched_count++] = (struct pollfd){listener, POLLIN};
    cache->has_thread = cache->watched[0].fd >= 0 && listener >= 0 &&
                        bind(listener, (struct sockaddr *)&name, sizeof name) == 0 &&
                        listen(listener, MOST_CLIENTS) == 0 &&
                        (errno = pthread_create(&cache->thread, NULL, serve, cache)) == 0;
    return cache->has_thread || fail(error, "cannot start the peer cache: %s", strerror(errno));
}

PeerCache *peer_cache_open(const PeerOptions *options, Error *error) {
    Arena *arena = arena_create();
    PeerCache *cache = arena_new(arena, PeerCache);
    *cache = (PeerCache){arena, PTHREAD_MUTEX_INITIALIZER, {arena}};
    bool is_open = world_open(arena, options, &cache->notes, &cache->world, error);
    tree_start(arena, &cache->world, &cache->tree);
    if (!is_open || !start_service(cache, error)) {
        peer_cache_close(cache);
        return NULL;
    }
    return cache;
}

void peer_cache_close(PeerCache *cache) {
    if (cache->has_thread) {
        eventfd_write(cache->watched[0].fd, 1);
        pthread_join(cache->thread, NULL);
    }
    for (nfds_t i = 0; i < cache->watched_count; i++) {
        close(cache->watched[i].fd);
    }
    world_close(&cache->world);
    arena_destroy(cache->arena);
}

const char *peer_cache_variable(const PeerCache *cache) {
    return cache->variable;
}

bool peer_cache_check(PeerCache *cache, Error *error) {
    pthread_mutex_lock(&cache->lock);
    bool is_well = !cache->has_failed || fail(error, "%s", cache->failure.message);
    pthread_mutex_unlock(&cache->lock);
    return is_well;
}

unsigned peer_cache_revision(PeerCache *cache) {
    pthread_mutex_lock(&cache->lock);
    unsigned revision = cache->tree.revision;
    pthread_mutex_unlock(&cache->lock);
    return revision;
}

const char *peer_cache_refusal(PeerCache *cache, Arena *arena) {
    pthread_mutex_lock(&cache->lock);
    const char *refusal = cache->tree.refusal ? arena_strdup(arena, cache->tree.refusal) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return refusal;
}

bool peer_cache_audit(PeerCache *cache, const IndexVec *path, bool *holds, Error *error) {
    Tree *tree = &cache->tree;
    unsigned roots = 0;
    pthread_mutex_lock(&cache->lock);
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        roots += tree->nodes.items[i].root == i;
    }
    *holds = true;
    bool done = tree->options->is_shared || roots < 2 || tree_audit(tree, path, holds, error);
    pthread_mutex_unlock(&cache->lock);
    return done;
}

FileContents peer_cache_save(PeerCache *cache, Arena *arena) {
    const Tree *tree = &cache->tree;
    pthread_mutex_lock(&cache->lock);
    NetCacheHeader header = {.version = NET_CACHE_VERSION, .count = tree->question_nodes.count};
    Text file = {.arena = arena};
    Text answer = {.arena = arena};
    text_add_bytes(&file, &header, sizeof header);
    for (uint32_t i = 0; i < header.count; i++) {
        answer.length = 0;
        tree_known_answer(tree, i, &answer);
        uint32_t sizes[] = {(uint32_t)tree->questions.strings[i].length, (uint32_t)answer.length};
        text_add_bytes(&file, sizes, sizeof sizes);
        text_add_bytes(&file, interned_text(&tree->questions, i), sizes[0]);
        text_add_bytes(&file, answer.data, sizes[1]);
    }
    pthread_mutex_unlock(&cache->lock);
    memcpy(header.magic, NET_CACHE_MAGIC, sizeof header.magic);
    header.checksum =
        net_checksum((const uint8_t *)file.data + sizeof header, file.length - sizeof header);
    memcpy(file.data, &header, sizeof header);
    return (FileContents){file.data, file.length};
}

void peer_cache_report(PeerCache *cache, uint64_t hits, Report *report) {
    pthread_mutex_lock(&cache->lock);
    // They take the place of the figures for the cache of parsed files.
    report_count(report, "cacheHits",
                 hits + cache->tree.hits - report_statistic(report, "cacheHits"));
    report_count(report, "cacheMisses",
                 cache->tree.misses - report_statistic(report, "cacheMisses"));
    report_count(report, "peerRestarts", cache->tree.restarts);
    vec_each(note, &cache->notes.notices) {
        report_notice(report, note->level, NULL, "%s", note->message);
    }
    pthread_mutex_unlock(&cache->lock);
}

Graph peer_cache_draw(PeerCache *cache, Arena *arena) {
    pthread_mutex_lock(&cache->lock);
    Graph graph = tree_draw(arena, &cache->tree);
    pthread_mutex_unlock(&cache->lock);
    return graph;
}
