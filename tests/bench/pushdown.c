// The pushdown engine, beside the table of Suwimonteerabuth, Esparza and Schwoon (SPIN 2008) and
// beside SPIN.
#include <stdio.h>

#include "base/text.h"
#include "tests/bench/tables.h"
#include "tests/bench/verify.h"

static Search run_split(const Bench *bench, const char *words, const char *split) {
    return verify_measure(bench, words,
                          arena_printf(bench->arena, "--no-replay --split %s", split));
}

static void print_bluetooth(const Bench *bench) {
    static const struct {
        int contexts, eager, lazy;
        double seconds;
    } published[] = {{3, 21, 4, 1.3}, {5, 1460, 154, 36.0}, {4, 234, 16, 6.0}};
    printf("\nThe Bluetooth drivers, beside what was published for jMoped (in brackets)\n"
           "%-8s %8s %14s %14s %8s %14s %7s\n",
           "version", "contexts", "eager tuples", "lazy tuples", "eager s", "lazy s", "ratio");
    for (size_t i = 0; i < COUNT_OF(published); i++) {
        const char *words =
            arena_printf(bench->arena, "cases/papers/bluetooth_v%zu.c --contexts %d", i + 1,
                         published[i].contexts);
        Search eager = run_split(bench, words, "eager");
        Search lazy = run_split(bench, words, "lazy");
        if (search_has_verdict(&eager, words) && search_has_verdict(&lazy, words)) {
            printf("%-8zu %8d %7.0f (%4d) %7.0f (%4d) %8.2f %7.2f (%4.1f) %6.3fx\n", i + 1,
                   published[i].contexts, eager.tuples, published[i].eager, lazy.tuples,
                   published[i].lazy, eager.cost.wall, lazy.cost.wall, published[i].seconds,
                   lazy.cost.wall / published[i].seconds);
        }
    }
}

static void print_vector(const Bench *bench) {
    static const int widths[] = {1, 2, 3, 4, 5, 6, 7, 8, 16};
    printf("\nvector_value.c in 3 contexts; jMoped had 48 to 5,126 eager tuples, and 3 lazy ones\n"
           "%-8s %12s %8s %12s %8s\n",
           "bits", "lazy tuples", "lazy s", "eager tuples", "eager s");
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const char *words = arena_printf(
            bench->arena, "cases/papers/vector_value.c --contexts 3 -DBITS=%d", widths[i]);
        Search lazy = run_split(bench, words, "lazy");
        if (!search_has_verdict(&lazy, words)) {
            continue;
        }
        printf("%-8d %12.0f %8.2f", widths[i], lazy.tuples, lazy.cost.wall);
        if (widths[i] <= 8) {
            Search eager = run_split(bench, words, "eager");
            printf(" %12.0f %8.2f", eager.tuples, eager.cost.wall);
        }
        puts("");
    }
}

static void print_wide_input(const Bench *bench) {
    static const char *const engines[] = {"pushdown", "spin"};
    static const char *const verdicts[] = {"proved", "a fault", "an error", "not decided"};
    printf("\nexamples/gray_code.c, which recurses on a 31-bit input\n");
    for (size_t i = 0; i < 2 * COUNT_OF(engines); i++) {
        const char *flags =
            arena_printf(bench->arena, "--engine %s%s", engines[i / 2], i % 2 ? " -DBROKEN" : "");
        Search search = verify_measure(bench, "../examples/gray_code.c", flags);
        printf("%-28s %8.2f s  %s\n", flags, search.cost.wall,
               (size_t)search.cost.status < COUNT_OF(verdicts) ? verdicts[search.cost.status]
                                                               : "killed");
    }
}

void print_pushdown(const Bench *bench) {
    print_bluetooth(bench);
    print_vector(bench);
    print_wide_input(bench);
}
