// `witness` on ever longer traces, and beside RAPID's sync-preserving predictor.
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "tests/bench/tables.h"
#include "witness/trace/events.h"
#include "witness/trace/trace_file.h"

enum {
    THREADS = 4,
    LOCKS = 8,
    VARIABLES = 64,
    SECTIONS = 150, // In each thread's loop.
    SLIPS = 40,     // One section in so many has an access that its lock does not guard.
    EVENTS_OF_A_ROUND = 2400,
    MOST_LINES = 1 << 14,
};

static unsigned draw(uint64_t *state, unsigned bound) {
    *state = hash_combine(*state, 1);
    return (unsigned)(*state >> 33) % bound;
}

static void add_access(Text *source, uint64_t *state, unsigned variable) {
    text_printf(source, draw(state, 3) ? "        seen += v%u;\n" : "        v%u = seen;\n",
                variable);
}

static void add_worker(Text *source, uint64_t *state, unsigned thread) {
    text_printf(source,
                "static void *work%u(void *unused) {\n"
                "    for (long round = 0, seen = %u; round < ROUNDS; round++) {\n",
                thread, thread + 1);
    for (unsigned section = 0; section < SECTIONS; section++) {
        unsigned lock = draw(state, LOCKS);
        text_printf(source, "        pthread_mutex_lock(&m%u);\n", lock);
        for (int i = 0; i < 2; i++) {
            add_access(source, state, lock + LOCKS * draw(state, VARIABLES / LOCKS));
        }
        text_printf(source, "        pthread_mutex_unlock(&m%u);\n", lock);
        if (!draw(state, SLIPS)) {
            add_access(source, state, draw(state, VARIABLES));
        }
    }
    text_add(source, "    }\n    return unused;\n}\n");
}

static const char *generate(Arena *arena, uint64_t seed) {
    Text source = {.arena = arena};
    text_add(&source, "#include <pthread.h>\n");
    for (unsigned i = 0; i < VARIABLES; i++) {
        text_printf(&source, "static long v%u;\n", i);
    }
    for (unsigned i = 0; i < LOCKS; i++) {
        text_printf(&source, "static pthread_mutex_t m%u = PTHREAD_MUTEX_INITIALIZER;\n", i);
    }
    for (unsigned i = 0; i < THREADS; i++) {
        add_worker(&source, &seed, i);
    }
    text_add(&source, "int main(void) {\n");
    for (unsigned i = 0; i < THREADS; i++) {
        text_printf(&source, "    pthread_t t%u;\n    pthread_create(&t%u, 0, work%u, 0);\n", i, i,
                    i);
    }
    for (unsigned i = 0; i < THREADS; i++) {
        text_printf(&source, "    pthread_join(t%u, 0);\n", i);
    }
    text_add(&source, "}\n");
    return text_string(&source);
}

// Leaves `locks.trace` in the scratch folder.
static bool record(const Bench *bench, Arena *arena, unsigned seed, unsigned events, Trace *trace) {
    const char *source = generate(arena, seed);
    StringVec command = words_of(arena, bench->heddle,
                                 arena_printf(arena,
                                              "record locks.c -o locks.trace --seed %u "
                                              "-DROUNDS=%u",
                                              seed, events / EVENTS_OF_A_ROUND + 1));
    Error error = {"the recording failed"};
    bool done =
        file_write(path_join(arena, bench->scratch, "locks.c"), source, strlen(source), &error) &&
        measure(arena, &command, bench->scratch).status == 0 &&
        trace_load(arena, path_join(arena, bench->scratch, "locks.trace"), trace, &(Target){0},
                   &error);
    if (!done) {
        printf("failed: %s\n", error.message);
    }
    return done;
}

static Cost time_witness(const Bench *bench) {
    StringVec command = words_of(bench->arena, bench->heddle,
                                 "witness locks.trace --no-replay --no-trim --sarif locks.sarif");
    return measure_best(bench->arena, &command, bench->scratch);
}

void print_witness(const Bench *bench) {
    printf("\n`witness` on longer and longer runs of one program, in processor time\n"
           "%12s %8s %12s %12s %8s\n",
           "events", "seconds", "events grew", "time grew", "MB");
    double last_events = 0;
    double last_seconds = 0;
    static const unsigned sizes[] = {100000, 1000000, 10000000, 30000000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Arena *arena = arena_create();
        Trace trace;
        double events = record(bench, arena, 1, sizes[i], &trace) ? (double)trace.event_count : 0;
        arena_destroy(arena);
        Cost cost = events > 0 ? time_witness(bench) : (Cost){.status = -1};
        if (cost.status != 1) {
            printf("failed: heddle exits with %d\n", cost.status);
            return;
        }
        printf("%12.0f %8.2f %11.1fx %11.1fx %8.0f\n", events, cost.processor,
               i ? events / last_events : 1, i ? cost.processor / last_seconds : 1, cost.megabytes);
        last_events = events;
        last_seconds = cost.processor;
    }
}

// In RAPID's standard format, with lines for locations.
static bool export_trace(Arena *arena, const Trace *trace, const char *path) {
    static const char *const operations[] = {
        [EVENT_READ] = "r(V",    [EVENT_WRITE] = "w(V",  [EVENT_CREATE] = "fork(T",
        [EVENT_JOIN] = "join(T", [EVENT_LOCK] = "acq(L", [EVENT_UNLOCK] = "rel(L",
    };
    Text text = {.arena = arena};
    EventCursor cursor = events_open(trace);
    for (Event event; events_next(&cursor, &event);) {
        if (event.kind < COUNT_OF(operations) && operations[event.kind]) {
            text_printf(&text, "T%u|%s%llu)|%u\n", event.thread, operations[event.kind],
                        (unsigned long long)event.object,
                        trace_site_location(trace, event.site).line);
        }
    }
    events_close(&cursor);
    return file_write(path, text.data, text.length, &(Error){0});
}

static const char *read_scratch(const Bench *bench, const char *name) {
    FileContents file = {""};
    file_read(bench->arena, path_join(bench->arena, bench->scratch, name), &file, &(Error){0});
    return file.data;
}

static void mark_line(bool *lines, json_object *location) {
    json_object *line = NULL;
    if (json_pointer_get(location, "/physicalLocation/region/startLine", &line) == 0) {
        lines[(unsigned)json_object_get_int(line) % MOST_LINES] = true;
    }
}

static const bool *predicted_lines(const Bench *bench) {
    bool *lines = arena_array(bench->arena, bool, MOST_LINES);
    json_object *log = json_tokener_parse(read_scratch(bench, "locks.sarif"));
    json_object *results = NULL;
    json_pointer_get(log, "/runs/0/results", &results);
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_object_array_get_idx(results, i);
        json_object *related = json_object_object_get(result, "relatedLocations");
        mark_line(lines, json_object_array_get_idx(json_object_object_get(result, "locations"), 0));
        for (size_t j = 0; j < json_length(related); j++) {
            mark_line(lines, json_object_array_get_idx(related, j));
        }
    }
    json_object_put(log);
    return lines;
}

static void compare_with_rapid(const Bench *bench, const char *rapid, unsigned seed) {
    Arena *arena = bench->arena;
    Trace trace;
    if (!record(bench, arena, seed, 100000, &trace) ||
        !export_trace(arena, &trace, path_join(arena, bench->scratch, "locks.std"))) {
        return;
    }
    Cost own = time_witness(bench);
    StringVec command =
        words_of(arena, "java", "-cp bin:lib/*:lib/jgrapht/* SyncPreserving -f std -p");
    vec_push(arena, &command, path_join(arena, bench->scratch, "locks.std"));
    Cost peer = measure_into(arena, &command, rapid, path_join(arena, bench->scratch, "rapid.txt"));
    if (own.status != 1 || peer.status) {
        printf("failed: heddle exits with %d, RAPID with %d\n", own.status, peer.status);
        return;
    }
    const bool *predicted = predicted_lines(bench);
    unsigned racy = 0;
    unsigned found = 0;
    // It prints each racy location on a line of its own.
    for (const char *line = read_scratch(bench, "rapid.txt"); *line;) {
        char *end = NULL;
        unsigned long location = strtoul(line, &end, 10);
        racy += end > line;
        found += end > line && predicted[location % MOST_LINES];
        line = strchrnul(end, '\n');
        line += *line != 0;
    }
    printf("%4u %8llu %8.2f %8.2f %6.0fx %7.0fx %8u %8u\n", seed,
           (unsigned long long)trace.event_count, own.processor, peer.processor,
           peer.processor / own.processor, peer.wall / own.wall, racy, found);
}

void print_syncp(const Bench *bench) {
    glob_t found;
    if (!bench->corpora ||
        glob(path_join(bench->arena, bench->corpora, "*rapid/bin"), 0, NULL, &found) != 0) {
        puts("\nskipped `witness` beside RAPID: CORPORA has no folder `rapid` with its classes");
        return;
    }
    printf("\n`witness` beside RAPID's SyncP, in processor time\n%4s %8s %8s %8s %7s %8s %8s %8s\n",
           "seed", "events", "heddle s", "RAPID s", "faster", "in wall", "its lines", "found");
    for (unsigned seed = 1; seed <= 3; seed++) {
        compare_with_rapid(bench, path_directory(bench->arena, found.gl_pathv[0]), seed);
    }
    globfree(&found);
}
