// The classic detectors, and what silences them: annotations, fences and suppression files.
#include <stdlib.h>

#include "tests/support/programs.h"

SCRATCH_SUITE(detectors);

static bool flags(const char *detector, const char *variable) {
    Outcome live = run_heddle("record", "a.c", "-o", "t", "--detector", detector);
    assert_status(live, 0);
    Outcome offline = run_heddle("witness", "t", "--no-replay", "--detector", detector);
    const char *name = arena_printf(test_arena(), "`%s`", variable);
    bool is_flagged = strstr(live.errors, name) != NULL;
    cr_assert_eq(is_flagged, strstr(offline.output, name) != NULL, "%s on %s:\n%s%s", detector,
                 variable, live.errors, offline.output);
    return is_flagged;
}

Test(detectors, each_has_its_own_blind_spot_and_false_alarm) {
    write_program("a.c", "int plain, hidden, joined, guarded;\n"
                         "void *first(void *a) { plain++;\n"
                         "  hidden++;\n"
                         "  LOCK(&m); guarded++; UNLOCK(&m);\n"
                         "  joined++; return a; }\n"
                         "void *second(void *a) { plain++;\n"
                         "  LOCK(&m); guarded++; UNLOCK(&m);\n"
                         "  hidden++; return a; }\n"
                         "int main() { GO(t, first, 0); GO(u, second, 0); JOIN(t); JOIN(u);\n"
                         "  joined++; }");
    static const struct {
        const char *detector;
        bool hidden, joined;
    } rows[] = {{"hb", false, false}, {"eraser", true, true}, {"hybrid", true, false}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        cr_assert(flags(rows[i].detector, "plain"));
        cr_assert(!flags(rows[i].detector, "guarded"));
        cr_assert_eq(flags(rows[i].detector, "hidden"), rows[i].hidden, "%s", rows[i].detector);
        cr_assert_eq(flags(rows[i].detector, "joined"), rows[i].joined, "%s", rows[i].detector);
    }
}

Test(detectors, relaxed_atomics_order_only_between_fences) {
    write_program("a.c", "#include <stdatomic.h>\n"
                         "int fenced, unfenced; _Atomic int stage;\n"
                         "#define SET(n) atomic_store_explicit(&stage, n, memory_order_relaxed)\n"
                         "#define AWAIT(n) while (atomic_load_explicit(&stage, "
                         "memory_order_relaxed) < n) sched_yield()\n"
                         "void *give(void *a) {\n"
                         "  fenced = 1; atomic_thread_fence(memory_order_release); SET(1);\n"
                         "  unfenced = 1; SET(2); return a; }\n"
                         "int main() { GO(t, give, 0);\n"
                         "  AWAIT(1); atomic_thread_fence(memory_order_acquire); fenced++;\n"
                         "  AWAIT(2); unfenced++; JOIN(t); }");
    cr_assert(!flags("hb", "fenced"));
    cr_assert(flags("hb", "unfenced"));
}

Test(detectors, annotations_order_what_assembly_hands_over) {
    static const char *const pairs[][2] = {
        {"", ""},
        {"HEDDLE_HAPPENS_BEFORE(&flag)", "HEDDLE_HAPPENS_AFTER(&flag)"},
        {"__tsan_release(&flag)", "__tsan_acquire(&flag)"},
        {"AnnotateHappensBefore(0, 0, &flag)", "AnnotateHappensAfter(0, 0, &flag)"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        write_program("a.c",
                      arena_printf(test_arena(),
                                   "void __tsan_release(void *), __tsan_acquire(void *);\n"
                                   "void AnnotateHappensBefore(), AnnotateHappensAfter();\n"
                                   "int data, flag;\n"
                                   "#define UNSEEN __attribute__((no_sanitize_thread))\n"
                                   "UNSEEN void raise_flag(void) { flag = 1; }\n"
                                   "UNSEEN int is_raised(void) { return flag; }\n"
                                   "void *give(void *a) { data = 1; %s; raise_flag(); return a; }\n"
                                   "int main() { GO(t, give, 0); while (!is_raised()) usleep(1);\n"
                                   "  %s; data++; JOIN(t); }",
                                   pairs[i][0], pairs[i][1]));
        cr_assert_eq(flags("hybrid", "data"), !i, "%s", pairs[i][0]);
        assert_status(run_heddle("witness", "t", "--no-replay"), !i);
    }
}

Test(detectors, a_suppression_file_hides_by_function_and_by_variable) {
    write_program("a.c",
                  "int logged, counted, kept;\n"
                  "void bump(int *count) { ++*count; } void log_line(void) { bump(&logged); }\n"
                  "void *work(void *a) { log_line();\n"
                  "  counted++;\n"
                  "  bump(&kept); return a; }\n"
                  "int main() { GO(t, work, 0); work(0); JOIN(t); }");
    write_file("known.supp",
               "# Known.\nrace:app::log_line\nrace:other_*\nrace:^counted$\ndeadlock:work\n");
    Outcome outcome = run_heddle_on("confirm a.c --format=sarif --suppressions known.supp");
    cr_assert_str_eq(confirmed_subjects(outcome), "kept");
    cr_assert_eq(json_length(json_at(parse_json(outcome.output), "runs.0.results")), 1, "%s",
                 run_heddle_on("confirm a.c --suppressions known.supp").output);
    setenv("TSAN_OPTIONS", "halt_on_error=1 suppressions=known.supp", true);
    cr_assert_str_eq(confirmed_subjects(run_heddle_on("confirm a.c --format=sarif")), "kept");

    write_file("bad.supp", "race:a\nrase:b\n");
    outcome = run_heddle_on("confirm a.c --suppressions bad.supp");
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "bad.supp:2");
}

// The race is on a new object, which has the address of one that was called benign.
static void assert_benign_mark_is_dropped(const char *reuse) {
    write_program(
        "a.c",
        arena_printf(test_arena(),
                     "#include <sys/mman.h>\n"
                     "#define MAP(at) mmap(at, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)\n"
                     "void AnnotateBenignRaceSized(const char *, int, void *, size_t);\n"
                     "#define BENIGN(at) AnnotateBenignRaceSized(\"\", 0, at, sizeof(int))\n"
                     "void *count(void *hits) { ++*(int *)hits; return 0; }\n"
                     "void race(int *hits) { GO(t, count, hits); count(hits); JOIN(t); }\n"
                     "void *on_stack(void *races) {\n"
                     "    int hits = 0;\n"
                     "    if (races) race(&hits); else BENIGN(&hits);\n"
                     "    return 0;\n"
                     "}\n"
                     "int main(void) { %s return 0; }",
                     reuse));
    assert_status(run_heddle_on("record a.c -o t"), 0);
    assert_contains(run_heddle_on("witness t").output, "[data-race, confirmed]");
}

Test(detectors, a_benign_mark_ends_with_its_memory) {
    assert_benign_mark_is_dropped("int *old = malloc(40), *next = malloc(40); BENIGN(old);"
                                  "old = realloc(old, 4000); race(malloc(40));");
    assert_benign_mark_is_dropped("int *old = MAP(0); BENIGN(old); munmap(old, 4096);"
                                  "race(MAP(old));");
    assert_benign_mark_is_dropped("GO(s, on_stack, 0); JOIN(s); GO(t, on_stack, &s); JOIN(t);");
}
