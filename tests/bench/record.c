#include <stdio.h>

#include "base/words.h"
#include "tests/bench/tables.h"

enum {
    SANITIZER_REPORTED = 66
};

static Cost time_plain(const Bench *bench, const Subject *subject, const char *compiler,
                       const char *flags) {
    StringVec command = subject_build(bench, subject, words_of(bench->arena, compiler, flags));
    Cost cost = command.count ? measure_best(bench->arena, &command, subject->directory)
                              : (Cost){.status = -1};
    cost.status = cost.status == SANITIZER_REPORTED ? 0 : cost.status;
    return cost;
}

static Cost time_recorded(const Bench *bench, const Subject *subject, const char *compiler) {
    Arena *arena = bench->arena;
    StringVec program =
        subject_build(bench, subject,
                      words_of(arena, bench->heddle, arena_printf(arena, "cc --cc=%s", compiler)));
    if (!program.count) {
        return (Cost){.status = -1};
    }
    StringVec command = words_of(arena, bench->heddle, "record --out-dir");
    vec_push(arena, &command, bench->scratch);
    vec_push(arena, &command, "--exec");
    vec_push(arena, &command, word_quote(arena, program.items[0]));
    vec_push(arena, &command, "--");
    vec_append(arena, &command, &subject->arguments);
    return measure_best(arena, &command, subject->directory);
}

static void bench_record(const Bench *bench, const Subject *subject, const char *compiler) {
    const char *name = arena_printf(bench->arena, "%s, %s", subject->name, compiler);
    Cost native = time_plain(bench, subject, compiler, "");
    Cost peer = time_plain(bench, subject, compiler, "-g -fsanitize=thread");
    Cost own = time_recorded(bench, subject, compiler);
    if (native.status || own.status || peer.status) {
        printf("%-28s failed: exits with %d alone, %d under ThreadSanitizer, %d under heddle\n",
               name, native.status, peer.status, own.status);
        return;
    }
    printf("%-28s %8.2f %8.2f %6.2fx %7.2fx %8.0f %8.0f %8.2f\n", name, own.processor,
           peer.processor, own.processor / peer.processor, own.wall / peer.wall, own.megabytes,
           peer.megabytes, native.processor);
}

void print_record(const Bench *bench) {
    printf("\n`record` beside ThreadSanitizer, in processor time\n"
           "%-28s %8s %8s %7s %8s %8s %8s %8s\n",
           "", "heddle s", "TSan s", "ratio", "of wall", "MB", "TSan MB", "native s");
    vec_each(subject, &bench->subjects) {
        if (subject->runs) {
            bench_record(bench, subject, "gcc");
            bench_record(bench, subject, "clang");
        }
    }
}
