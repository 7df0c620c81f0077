#include "tests/bench/explore.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "tests/bench/measure.h"

enum {
    NATIVE_RUNS = 2000,
    EXPLORED_RUNS = 20000,
    FORKED_RUNS = 3000,
    SEEDS = 3,
    MISSED = 1000000, // In place of a count of schedules.
};

// One after another on one processor, as a test script would start it.
static double native_rate(const char *program) {
    cpu_set_t allowed;
    cpu_set_t one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    double start = clock_seconds();
    unsigned runs = 0;
    for (pid_t child;
         runs < NATIVE_RUNS && posix_spawn(&child, program, &quiet, NULL,
                                           (char *[]){(char *)program, NULL}, environ) == 0;
         runs++) {
        waitpid(child, NULL, 0);
    }
    double seconds = clock_seconds() - start;
    posix_spawn_file_actions_destroy(&quiet);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return runs / seconds;
}

static StringVec command_of(Arena *arena, const char *program, const char *words,
                            const char *last) {
    StringVec command = {0};
    vec_push(arena, &command, program);
    words_split(arena, words, &command);
    vec_push(arena, &command, last);
    return command;
}

// The time of a search of one run, which is mostly building, is taken off.
static double explored_rate(Arena *arena, const char *heddle, const char *scratch,
                            const char *source, unsigned runs, unsigned workers) {
    double seconds[2];
    for (int i = 0; i < 2; i++) {
        StringVec command = command_of(
            arena, heddle,
            arena_printf(arena, "explore --strategy=pos -j%u --runs=%u", workers, i ? runs + 1 : 1),
            source);
        Cost cost = measure_best(arena, &command, scratch);
        if (cost.status) {
            return 0;
        }
        seconds[i] = cost.wall;
    }
    return runs / (seconds[1] - seconds[0]);
}

void bench_explore_speed(Arena *arena, const char *heddle, const char *scratch) {
    static const struct {
        const char *source;
        unsigned runs;
    } rows[] = {{"papers/bluetooth_v1_fixed.c", EXPLORED_RUNS},
                {"papers/vector_fixed.c", EXPLORED_RUNS},
                {"threads/conn_limit_fixed.c", EXPLORED_RUNS},
                {"threads/stop_lost_wakeup_fixed.c", EXPLORED_RUNS},
                {"threads/ok_pool_handoff.c", EXPLORED_RUNS},
                {"threads/signal_log_fixed.c", EXPLORED_RUNS},
                {"../bench/programs/changes_folder.c", FORKED_RUNS}};
    printf("\n`explore` beside starting the native binary, in runs a second\n%-28s %8s %8s %7s %8s "
           "%7s\n",
           "", "one core", "native", "ratio", "two", "of one");
    const char *native = path_join(arena, scratch, "native");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *source = path_resolve(arena, path_join(arena, "tests/cases", rows[i].source));
        StringVec compile = command_of(arena, "gcc", "-O2 -pthread -o native", source);
        double plain = measure(arena, &compile, scratch).status ? 0 : native_rate(native);
        double one = explored_rate(arena, heddle, scratch, source, rows[i].runs, 1);
        double two = explored_rate(arena, heddle, scratch, source, rows[i].runs, 2);
        if (plain > 0 && one > 0 && two > 0) {
            printf("%-28s %8.0f %8.0f %6.1fx %8.0f %6.2fx\n", path_base_name(source), one, plain,
                   one / plain, two, two / one);
        } else {
            printf("%-28s failed\n", path_base_name(source));
        }
    }
}

static uint32_t schedules_to_fault(Arena *arena, const char *heddle, const char *scratch,
                                   const char *source, const char *strategy, unsigned seed) {
    StringVec command = command_of(
        arena, heddle,
        arena_printf(
            arena,
            "explore --until=assertion,deadlock,lost-wakeup --runs=10000 --sarif=found.sarif "
            "--strategy=%s --seed=%u",
            strategy, seed),
        source);
    const char *path = path_join(arena, scratch, "found.sarif");
    unlink(path);
    measure(arena, &command, scratch);
    json_object *log = json_parse_file(path, &(Error){0});
    json_object *results = NULL;
    json_object *schedules = NULL;
    json_pointer_get(log, "/runs/0/results", &results);
    json_pointer_get(log, "/runs/0/properties/stats/schedules", &schedules);
    uint32_t count = MISSED;
    for (size_t i = 0; i < json_length(results); i++) {
        json_object *result = json_object_array_get_idx(results, i);
        const char *rule = json_object_get_string(json_object_object_get(result, "ruleId"));
        if (json_has(json_object_object_get(result, "properties"), "schedule") &&
            (same_string(rule, "assertion") || same_string(rule, "deadlock") ||
             same_string(rule, "lost-wakeup"))) {
            count = (uint32_t)json_object_get_int(schedules);
        }
    }
    json_object_put(log);
    return count;
}

static void print_count(uint32_t count) {
    if (count == MISSED) {
        printf(" %9s", "-");
    } else {
        printf(" %9u", count);
    }
}

static uint32_t median(IndexVec *counts) {
    vec_sort(counts, compare_indexes);
    return counts->items[counts->count / 2];
}

// STRATEGY picks one column.
void bench_strategies(Arena *arena, const char *heddle, const char *scratch, const char *corpora) {
    glob_t found;
    if (!corpora ||
        glob(path_join(arena, corpora,
                       "*sctbench/benchmarks/concurrent-software-benchmarks/*_{bad,sat}.c"),
             GLOB_BRACE, NULL, &found) != 0) {
        puts("\nskipped the strategies of `explore`: CORPORA has no clone of mc-imperial/sctbench");
        return;
    }
    const char *only = getenv("STRATEGY");
    StringVec names = {0};
    words_split(arena, only ? only : "portfolio directed surw pos pct random chess dpor", &names);
    printf("\nSchedules up to the assertion or deadlock: the median of %d seeds, or - past "
           "10,000\n%-24s",
           SEEDS, "");
    vec_each(name, &names) {
        printf(" %9s", *name);
    }
    IndexVec *medians = arena_array(arena, IndexVec, names.count);
    unsigned *always = arena_array(arena, unsigned, names.count);
    for (size_t row = 0; row < found.gl_pathc; row++) {
        const char *source = path_resolve(arena, found.gl_pathv[row]);
        printf("\n%-24s", path_base_name(source));
        for (uint32_t column = 0; column < names.count; column++) {
            const char *name = names.items[column];
            bool has_seed = !same_string(name, "chess") && !same_string(name, "dpor");
            IndexVec counts = {0};
            for (unsigned seed = 1; seed <= (has_seed ? SEEDS : 1); seed++) {
                vec_push(arena, &counts,
                         schedules_to_fault(arena, heddle, scratch, source, name, seed));
            }
            vec_push(arena, &medians[column], median(&counts));
            always[column] += vec_last(&counts) != MISSED;
            print_count(vec_last(&medians[column]));
        }
    }
    printf("\n%-24s", "found with every seed");
    for (uint32_t column = 0; column < names.count; column++) {
        print_count(always[column]);
    }
    printf("\n%-24s", "median");
    for (uint32_t column = 0; column < names.count; column++) {
        print_count(median(&medians[column]));
    }
    putchar('\n');
    globfree(&found);
}
