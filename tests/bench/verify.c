// `verify` with SPIN, beside an empty model.
#include "tests/bench/verify.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "tests/bench/tables.h"

static double time_empty_model(const Bench *bench) {
    static const char model[] = "init { skip }\n";
    static const char *const commands[] = {"spin -a empty.pml", "gcc -w -o pan pan.c", "./pan"};
    double seconds = 0;
    file_write(path_join(bench->arena, bench->scratch, "empty.pml"), model, strlen(model),
               &(Error){0});
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        StringVec command = {0};
        words_split(bench->arena, commands[i], &command);
        seconds += measure_best(bench->arena, &command, bench->scratch).wall;
    }
    return seconds;
}

static double statistic(const char *sarif, const char *name) {
    const char *stats = strstr(sarif, "\"stats\"");
    const char *found = stats ? strstr(stats, name) : NULL;
    return found ? strtod(strchr(found, ':') + 1, NULL) : 0;
}

Search verify_measure(const Bench *bench, const char *words, const char *flags) {
    Arena *arena = bench->arena;
    const char *folder = directory_create_scratch(arena, bench->scratch, &(Error){0});
    const char *log = path_join(arena, folder, "log.sarif");
    StringVec command = {0};
    const char *first[] = {bench->heddle, "verify", "--sarif", log, "--out-dir", folder};
    for (size_t i = 0; i < COUNT_OF(first); i++) {
        vec_push(arena, &command, first[i]);
    }
    words_split(arena, arena_printf(arena, "--timeout 120 --memory 4000 %s %s", flags, words),
                &command);
    Search search = {measure(arena, &command, "tests")};
    FileContents sarif;
    if (file_read(arena, log, &sarif, &(Error){0})) {
        search.states = statistic(sarif.data, "\"states\"");
        search.hits = statistic(sarif.data, "\"cacheHits\"");
        search.misses = statistic(sarif.data, "\"cacheMisses\"");
        search.tuples = statistic(sarif.data, "\"viewTuples\"");
        search.bytes = statistic(sarif.data, "\"searchBytes\"");
    }
    return search;
}

bool search_has_verdict(const Search *search, const char *name) {
    bool is_decided = search->cost.status == 0 || search->cost.status == 1;
    if (!is_decided) {
        printf("%-28s failed: heddle exits with %d\n", name, search->cost.status);
    }
    return is_decided;
}

static void bench_case(const Bench *bench, double empty_seconds, const char *words) {
    const char *name = path_base_name(words);
    Search reduced = verify_measure(bench, words, "");
    Search plain = verify_measure(bench, words, "--no-reduce");
    if (search_has_verdict(&reduced, name) && search_has_verdict(&plain, name)) {
        printf("%-28s %8.2f %6.1fx %8.0f %10.0f %7.1fx\n", name, reduced.cost.wall,
               reduced.cost.wall / empty_seconds, reduced.states, plain.states,
               plain.states / reduced.states);
    }
}

static void bench_rate(const Bench *bench, const char *name, const char *words) {
    Search search = verify_measure(bench, words, "");
    if (search_has_verdict(&search, name)) {
        printf("%-28s %8.2f %10.0f %10.0f %10.0f\n", name, search.cost.wall, search.states,
               search.states / search.cost.wall, search.bytes / search.states);
    }
}

static void bench_network(const Bench *bench, double empty_seconds, const char *name,
                          const char *program, const char *peer) {
    const char *words =
        arena_printf(bench->arena, "cases/network/%s --peer 'cases/network/%s -- {port}' -- {port}",
                     program, peer);
    Search search = verify_measure(bench, words, "");
    if (search_has_verdict(&search, name)) {
        printf("%-28s %8.2f %6.1fx %8.0f %8.0f %8.0f\n", name, search.cost.wall,
               search.cost.wall / empty_seconds, search.states, search.hits, search.misses);
    }
}

void print_verify(const Bench *bench) {
    static const char *const cases[] = {
        "cases/threads/ok_pool_handoff.c",
        "cases/threads/conn_limit_fixed.c",
        "cases/threads/stripe_wrong_lock_fixed.c",
        "cases/papers/bank_fixed.c",
        "cases/papers/vector_fixed.c",
        "cases/papers/bluetooth_v3.c",
        "cases/verify/ok_primitives.c",
    };
    double empty_seconds = time_empty_model(bench);
    printf("\n`verify` beside generating, compiling and running an empty SPIN model (%.2f s)\n"
           "%-28s %8s %7s %8s %10s %8s\n",
           empty_seconds, "", "heddle s", "ratio", "states", "unreduced", "fewer");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bench_case(bench, empty_seconds, cases[i]);
    }
    printf("\nLong searches of bench/programs/ledger.c, all included\n%-28s %8s %10s %10s %10s\n",
           "", "heddle s", "states", "a second", "bytes each");
    bench_rate(bench, "4 threads", "bench/programs/ledger.c -DTHREADS=4");
    bench_rate(bench, "4 threads, unreduced", "bench/programs/ledger.c -DTHREADS=4 --no-reduce");
    bench_rate(bench, "7 threads", "bench/programs/ledger.c -DTHREADS=7");
    printf("\nThe alphabet programs against real peers, beside the empty model\n%-28s %8s %7s %8s "
           "%8s %8s\n",
           "", "heddle s", "ratio", "states", "hits", "misses");
    const char *server = "alphabet_server.c -DCONNECTIONS=0";
    bench_network(bench, empty_seconds, "client, 4 x 2",
                  "alphabet_client.c -DCONNECTIONS=4 -DCHARS=2", server);
    bench_network(bench, empty_seconds, "client, 20 x 2",
                  "alphabet_client.c -DCONNECTIONS=20 -DCHARS=2", server);
    bench_network(bench, empty_seconds, "server, 7 x 1", "alphabet_server.c -DCONNECTIONS=7",
                  "alphabet_client.c -DCONNECTIONS=7 -DCHARS=1");
}
