// `make bench`: heddle beside a peer, on the same work in the same run. docs/figures.md says
// how to add outside programs.
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tests/bench/editing.h"
#include "tests/bench/explore.h"
#include "tests/bench/tables.h"

static void print_editing(const Bench *bench) {
    bench_editing_heading();
    vec_each(subject, &bench->subjects) {
        if (subject->project.units.count > 1) {
            bench_editing(bench->arena, bench->heddle, subject->name, subject->directory,
                          &subject->sources, &subject->project);
        }
    }
}

static void print_explore(const Bench *bench) {
    bench_explore_speed(bench->arena, bench->heddle, bench->scratch);
}

static void print_strategies(const Bench *bench) {
    bench_strategies(bench->arena, bench->heddle, bench->scratch, bench->corpora);
}

static const struct {
    const char *name;
    void (*print)(const Bench *bench);
} tables[] = {
    {"check", print_check},       {"lsp", print_editing},     {"record", print_record},
    {"witness", print_witness},   {"syncp", print_syncp},     {"verify", print_verify},
    {"pushdown", print_pushdown}, {"explore", print_explore}, {"strategies", print_strategies}};

int main(int count, char **words) {
    if (count < 2) {
        fputs("usage: heddle-bench HEDDLE [CORPORA]\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    Arena *arena = arena_create();
    Bench bench = {arena, path_resolve(arena, words[1]), .corpora = words[2]};
    Error error;
    bench.scratch = directory_create_scratch(arena, path_directory(arena, bench.heddle), &error);
    if (!bench.scratch) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    subjects_find(&bench);
    const char *only = getenv("ONLY");
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (!only || !only[0] || same_string(only, tables[i].name)) {
            tables[i].print(&bench);
        }
    }
    directory_remove(bench.scratch);
    arena_destroy(arena);
    return 0;
}
